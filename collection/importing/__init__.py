"""Writes a file's records into a collection, in short chunks that can be repeated or taken back."""
