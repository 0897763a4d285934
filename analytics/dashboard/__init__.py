"""The personal dashboard. Each chart is a function of `Facts`, and `tabs` lists them."""
