"""This package tests the scheduling app."""
