"""This package tests reading decks."""
