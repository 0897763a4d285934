"""Classes: a teacher hands out a deck, publishes corrections, and sees how the pupils are doing."""
