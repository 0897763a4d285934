"""Reads text files and spreadsheets that contain either notes or a review log, and writes such text files."""
