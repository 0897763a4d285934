"""Reads Anki packages and collection files of schemas 11 to 18, and writes packages."""
