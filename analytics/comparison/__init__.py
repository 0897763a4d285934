"""Runs the model benchmark inside the app, for one learner or for the whole site."""
