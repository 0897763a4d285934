"""This package tests fitting, choosing and activating memory models."""
