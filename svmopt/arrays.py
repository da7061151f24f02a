"""Names for the array types, and the one way that large arrays are cut into blocks."""

from collections.abc import Iterator
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]


def row_blocks(rows: int, row_length: int, entries: int = 1 << 18) -> Iterator[slice]:
    """Slices of about `entries` numbers each, so that temporaries stay small and in cache."""
    step = max(1, entries // max(1, row_length))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))
