"""This app decides when each card is due, and records the learner's answers."""
