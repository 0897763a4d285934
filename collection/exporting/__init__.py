"""Exports a learner's collection or account data to a file."""
