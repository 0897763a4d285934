"""This package records answers and their side effects, which are burying siblings and marking leeches."""
