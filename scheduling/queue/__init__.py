"""This package decides which cards a learner studies today, and in which order."""
