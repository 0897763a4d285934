"""This package makes study plans, which move due dates for an exam, a holiday or a backlog."""
