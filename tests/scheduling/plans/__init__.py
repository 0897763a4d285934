"""This package tests the study plans for exams, holidays and backlogs."""
