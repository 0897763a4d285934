"""What Anki's scheduler cannot see, as a correction to FSRS-6 and 7. docs/models.md explains it.

`tally`, `layer` and `scene` run as plain Python for one live answer. `kernel` compiles the very same
functions to run through a history, so they keep to the part of Python that numba knows. Its cache
watches only `kernel.py`, so touch that file after changing them.
"""
