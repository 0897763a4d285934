"""Compares the speed of srsweb with the `anki` library on a large simulated collection.

Run it with `python -m benchmarks.collection`.
"""
