"""This package holds the web pages for studying, plans, reading decks, retention and memory models."""
