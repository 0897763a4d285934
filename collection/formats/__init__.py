"""Readers and writers that convert between files and plain records. This package does not import Django."""
