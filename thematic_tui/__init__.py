"""The `thematic` command."""

import os

# Importing NumPy starts a BLAS thread for each core, and each spins for 2**26 cycles before it sleeps.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
