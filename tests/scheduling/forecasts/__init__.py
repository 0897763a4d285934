"""This package tests the forecasts of what each desired retention costs."""
