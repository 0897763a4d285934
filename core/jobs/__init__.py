"""Queues and runs background jobs, and tracks which background processes are running."""
