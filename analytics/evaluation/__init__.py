"""Judging predictions against outcomes. No Django."""
