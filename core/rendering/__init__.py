"""Renders cards from notes and note types with Anki's template language.

This package does not import Django.
"""
