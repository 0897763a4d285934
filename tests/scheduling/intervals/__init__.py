"""This package tests learning steps, fuzz and load balancing."""
