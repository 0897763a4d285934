"""Contains the management commands of the collection app."""
