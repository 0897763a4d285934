"""This package tests how the context records are stored, updated and rebuilt."""
