"""Evaluates predicted recall against the actual outcomes. This package does not import Django."""
