"""This package undoes single reviews and recorded bulk changes."""
