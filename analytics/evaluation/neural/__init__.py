"""The neural memory models.

`recurrent`, `rwkv` and `pretraining` need the optional JAX package, so import them only where they are used.
"""

import os

# By default, JAX would reserve most of the GPU's memory for the first benchmark process that starts.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
