"""The database migrations of the core app."""
