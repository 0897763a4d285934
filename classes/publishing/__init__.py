"""Stores a teacher's deck as it is at one moment. Pupils get their copies from these rows."""
