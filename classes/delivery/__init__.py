"""Brings each pupil's copy of a deck up to date with what the teacher has published."""
