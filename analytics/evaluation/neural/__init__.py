"""The neural memory models. `recurrent`, `rwkv` and `pretraining` need JAX, so import them only on use."""

import os

# Otherwise the first of a benchmark's processes takes most of a GPU's memory.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
