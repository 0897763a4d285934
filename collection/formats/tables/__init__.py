"""Text files and spreadsheets, which hold either notes or a review log."""
