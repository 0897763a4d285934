"""Anki's packages and collection files, schemas 11 to 18."""
