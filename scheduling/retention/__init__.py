"""Desired retention: which value is in force, and how admins change it."""
