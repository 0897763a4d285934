"""The memory models, and the code that fits and scores them. This package does not import Django."""
