"""What the Today page shows, beside the counts of the queue."""
