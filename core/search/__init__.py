"""Translates Anki's search syntax into database queries. docs/browsing.md lists the search terms."""
