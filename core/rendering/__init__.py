"""Anki's template language: a note and its note type in, the HTML of a card out. No Django."""
