"""Edits, browses, imports and exports a learner's decks, notes and cards."""
