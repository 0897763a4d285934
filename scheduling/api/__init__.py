"""This package holds the REST API for studying, plans, reading decks, retention and memory models."""
