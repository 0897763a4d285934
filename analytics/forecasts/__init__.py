"""The learner's pages that look ahead: the cost of retention, and plans."""
