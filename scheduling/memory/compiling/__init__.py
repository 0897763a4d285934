"""Compiles a model's loss and its derivatives from the model's own Python formulas.

`expressions` runs the formulas on symbols, which records their operations. `derivatives` differentiates the
record, `machine_code` compiles it, and `objective` applies the result to a history. Compiling takes a
fraction of a second, so nothing is stored between runs.
"""
