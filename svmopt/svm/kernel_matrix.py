"""A kernel matrix that is computed a tile at a time, and never held whole unless asked."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from svmopt.arrays import Array, row_blocks
from svmopt.svm.threads import Map

_TILE_COLUMNS = 256
_TILE_ENTRIES = 1 << 16


@dataclass(frozen=True)
class KernelMatrix:
    """Entry (i, j) comes from row i of `left` and row j of `right`. `block` computes many at once."""

    left: Any
    right: Any
    block: Callable[[Any, Any], Array]

    def take(self, rows: Array | slice, columns: Array | slice) -> "KernelMatrix":
        return KernelMatrix(self.left[rows], self.right[columns], self.block)

    def computed(self) -> Array:
        return self.block(self.left, self.right)

    def times(self, coefficients: Array, parallel_map: Map = map) -> Array:
        """Each tile is used while it is still in the processor's cache."""
        count = len(coefficients)
        strips = [(self.right[columns], coefficients[columns]) for columns in row_blocks(count, 1, _TILE_COLUMNS)]

        def part(rows: slice) -> Any:
            left = self.left[rows]
            return sum(self.block(left, right) @ weights for right, weights in strips)

        blocks = row_blocks(self.left.shape[0], min(count, _TILE_COLUMNS), _TILE_ENTRIES)
        return np.concatenate(list(parallel_map(part, blocks)))
