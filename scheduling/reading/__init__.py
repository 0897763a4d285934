"""Decks whose cards are opened but never graded. The formulas are in `memory.models.implicit`."""
