"""Reads cards in the syntax of hashcards, or of the Spaced Repetition plugin for Obsidian."""
