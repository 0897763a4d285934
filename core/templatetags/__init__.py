"""The template helpers that format values for display."""
