"""Contains the management commands of the core app."""
