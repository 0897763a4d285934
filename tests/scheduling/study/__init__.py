"""This package tests answering cards and undoing answers."""
