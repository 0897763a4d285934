"""Creates, changes and deletes decks, presets, note types, notes and cards, for both pages and the API."""
