"""The context models, which mix the `bases` and correct them with data that Anki's scheduler does not use.

docs/models.md explains the models.

`running_average`, `regression` and `formulas` run as plain Python when a learner answers a card. `kernel`
compiles the same functions to process a whole history, so those three modules may use only the part of Python
that numba supports. Numba's cache notices changes only in `kernel.py`, so touch that file after changing one
of the three. The simulator compiles some of them too, so touch `simulation/scheduling.py` and
`simulation/kernel.py` as well.
"""

# Raise this whenever the layout or meaning of the `records` changes, so that stored ones are rebuilt.
RECORDS_VERSION = 3
