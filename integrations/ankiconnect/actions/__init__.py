"""The actions. Each module has a table `ACTIONS`, and its functions only call the services."""
