"""The rules for decks, notes and cards that both editing and importing follow."""
