"""The memory models, one in each module. The benchmark lists them in its `catalogue` module."""
