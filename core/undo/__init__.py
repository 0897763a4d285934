"""Records the values that a change overwrites, and puts them back."""
