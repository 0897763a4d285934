"""Writes a file's records into a collection, in short transactions that can be resumed or undone."""
