"""Kernels on a machine where no folder can hold their cache."""

import numpy as np
from numba.core.caching import CacheImpl

from engine.index.compiled import kernel


def test_a_kernel_compiles_where_no_cache_can_be_written(monkeypatch):
    monkeypatch.setattr(CacheImpl, "_locator_classes", [])  # as when each has found its folder read-only

    @kernel
    def first(values):
        return values[0]

    assert first(np.array([7])) == 7
    assert first.stats.cache_path is None
