"""This package holds the template tags that show a learner's desired retention and daily limits."""
