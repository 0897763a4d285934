"""What admins and managers see of learners: totals, never cards."""
