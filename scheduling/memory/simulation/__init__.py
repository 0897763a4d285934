"""Simulates a learner’s coming days under a memory model that is taken to be true."""
