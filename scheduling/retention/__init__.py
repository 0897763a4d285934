"""This package decides which desired retention applies to a deck, and lets admins change it."""
