"""The API endpoints for decks, presets, notes, note types, cards, tags, media, imports and exports."""
