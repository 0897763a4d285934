"""The change feed: what has changed in a learner's data since a revision. `core.writes` fills it."""
