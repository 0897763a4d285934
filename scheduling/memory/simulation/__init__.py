"""Simulates a learner's future study, assuming that a given memory model is correct."""
