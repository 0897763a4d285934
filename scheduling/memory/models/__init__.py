"""One file for each memory model. `catalogue` lists them."""
