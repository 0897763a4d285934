"""Backups of the whole site. docs/backups.md describes the file."""
