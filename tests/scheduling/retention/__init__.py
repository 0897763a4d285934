"""This package tests the admins' settings for desired retention."""
