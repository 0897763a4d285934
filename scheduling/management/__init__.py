"""This package holds the scheduling app's management commands."""
