"""Anki’s search syntax, from text to a query. docs/browsing.md lists the terms."""
