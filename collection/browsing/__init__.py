"""Provides the sort orders, tags, card counts and saved searches of the card browser."""
