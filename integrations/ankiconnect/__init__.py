"""Speaks the protocol of the AnkiConnect add-on, with which other programs add and change cards."""
