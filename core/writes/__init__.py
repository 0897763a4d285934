"""The one path by which a learner's data is written. Start with `writer.py`."""
