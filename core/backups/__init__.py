"""Writes and restores backups of the whole site. docs/backups.md describes the file format."""
