"""This package holds the `downscale` and `optimize` commands."""
