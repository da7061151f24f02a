"""Made-up data sets: the course's gensvmdat, the swiss roll, and two sets in the plane."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from svmopt import limits
from svmopt.arrays import Array
from svmopt.errors import InputError

KINDS = ("gensvmdat", "gensvmdat-windows", "swiss-roll", "wide-margin", "narrow-margin")


class Sample(NamedTuple):
    """`flipped` marks the rows whose label gensvmdat changed on purpose."""

    A: Array
    y: Array
    flipped: Array

    def with_flips(self, rows: list[int]) -> "Sample":
        """With the labels of just these rows, counted from 1, flipped."""
        if not all(1 <= row <= len(self.y) for row in rows):
            raise InputError(f"the rows to flip must be from 1 to {len(self.y)}")
        flipped = np.isin(np.arange(1, len(self.y) + 1), rows)
        return Sample(self.A, np.where(flipped == self.flipped, self.y, -self.y), flipped)

    def raw_text(self) -> str:
        """As gensvmdat itself writes."""
        form = " ".join(["%.3f"] * self.A.shape[1]) + "   %.1f%s\n"
        rows = zip(self.A.tolist(), self.y.tolist(), self.flipped.tolist())
        return "".join(form % (*row, label, "*" * flipped) for row, label, flipped in rows)


def generate(kind: str, rows: int, seed: int = 0) -> Sample:
    if kind not in KINDS:
        raise InputError(f"there is no generator {kind!r}; there are {', '.join(KINDS)}")
    if not 2 <= rows <= limits.SET_MEMBERS or not 0 <= seed < 2**32:
        raise InputError(f"the rows must be from 2 to {limits.SET_MEMBERS:,}, and the seed from 0 to 2^32 - 1")
    if kind == "gensvmdat":
        return _gensvmdat(_glibc_rand(seed), 2**31 - 1, rows)
    if kind == "gensvmdat-windows":
        return _gensvmdat(_windows_rand(seed), 2**15 - 1, rows)
    random = np.random.default_rng(seed)
    A, y = _swiss_roll(rows, random) if kind == "swiss-roll" else _two_bands(rows, random, kind == "wide-margin")
    return Sample(A, y, np.zeros(rows, bool))


def _gensvmdat(rand: Iterator[int], rand_max: int, rows: int) -> Sample:
    draws = np.fromiter(islice(rand, 5 * rows), float, 5 * rows).reshape(rows, 5) / rand_max
    features, flipped = draws[:, :4], draws[:, 4] > 0.95
    return Sample(features.round(3), np.where((features.sum(axis=1) > 2) != flipped, 1.0, -1.0), flipped)


def _glibc_rand(seed: int) -> Iterator[int]:
    """An additive generator on a ring of 31 words, whose first 310 outputs are thrown away."""
    ring = [seed or 1]
    signed = ring[0] - 2**32 * (ring[0] >= 2**31)
    while len(ring) < 31:
        signed = 16807 * signed % (2**31 - 1)
        ring.append(signed)
    count = 34
    while True:
        word = ring[count % 31] = (ring[count % 31] + ring[(count - 3) % 31]) % 2**32
        if count >= 344:
            yield word >> 1
        count += 1


def _windows_rand(state: int) -> Iterator[int]:
    while True:
        state = (214013 * state + 2531011) % 2**32
        yield (state >> 16) & 32767


def _swiss_roll(rows: int, random: np.random.Generator) -> tuple[Array, Array]:
    """A sheet rolled up one and a half times. Its outer half is class +1, so no plane separates the two."""
    turn, height = random.uniform(1.5 * np.pi, 4.5 * np.pi, rows), random.uniform(0, 21, rows)
    A = np.column_stack([turn * np.cos(turn), height, turn * np.sin(turn)])
    return A.round(4), np.where(turn > 3 * np.pi, 1.0, -1.0)


def _two_bands(rows: int, random: np.random.Generator, is_wide: bool) -> tuple[Array, Array]:
    y = np.where(np.arange(rows) % 2, -1.0, 1.0)
    a, u = random.standard_normal(rows), random.random(rows)
    second = y + a + 2 * y * u if is_wide else np.where(y > 0, 0, -0.5) - a + 2 * y * u
    return np.column_stack([a, second]), y
