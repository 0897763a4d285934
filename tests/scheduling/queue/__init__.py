"""This package tests the daily queue and practice sessions."""
