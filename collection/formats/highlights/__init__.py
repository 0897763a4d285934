"""Reads the highlights that people have made in books and articles."""
