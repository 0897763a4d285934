"""This package handles reading decks, whose cards are opened but never graded.

The formulas are in `scheduling.memory.models.implicit`.
"""
