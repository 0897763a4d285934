"""Provides the sort orders and the tag list of the card browser."""
