"""The array type, and small operations on arrays that several packages need."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def row_blocks(rows: int, row_length: int, entries: int = 1 << 18) -> Iterator[slice]:
    """Slices of about `entries` numbers each, so that temporaries stay small and in cache."""
    step = max(1, entries // max(1, row_length))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def multiple(block: Array, pattern: Array) -> float | None:
    """The c for which block = c pattern, if there is one."""
    if block.shape != pattern.shape or not pattern.any():
        return None
    largest = np.argmax(np.abs(pattern))
    ratio = float(block.flat[largest] / pattern.flat[largest])
    return ratio if np.all(np.abs(block - ratio * pattern) <= 1e-12 * np.abs(block)) else None


def difference(a: Array, b: Array | float) -> Array:
    """a - b, and exactly 0 where only rounding tells them apart, as it does 0.3 and 0.1 + 0.2."""
    return np.where(np.abs(a - b) < 1e-15 * np.abs(b), 0.0, a - b)
