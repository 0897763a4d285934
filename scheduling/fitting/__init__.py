"""Fitting a learner’s models, choosing among them, and putting weights to use."""
