"""This package fits a learner's memory models, chooses the best one, and activates its weights."""
