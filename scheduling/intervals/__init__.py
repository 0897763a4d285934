"""This package computes the interval that each answer button gives a card."""
