"""Remembering computed things until something that they were computed from changes."""

from collections.abc import Callable
from typing import Generic, TypeVar

Result = TypeVar("Result")


class Signal:
    """Something that can change. `computing` is the model's stack of computations in progress."""

    def __init__(self, computing: list["Cached"]) -> None:
        self._computing = computing
        self._readers: set[Cached] = set()

    def read(self) -> None:
        if self._computing:
            self._readers.add(self._computing[-1])

    def changed(self) -> None:
        waiting: list[Signal] = [self]
        while waiting:
            signal = waiting.pop()
            for reader in signal._readers:
                reader.result = None
            waiting += signal._readers
            signal._readers = set()


class Cached(Signal, Generic[Result]):
    """`result` is None while it is stale."""

    def __init__(self, computing: list["Cached"], compute: Callable[[], Result]) -> None:
        super().__init__(computing)
        self._compute = compute
        self.result: Result | None = None

    @property
    def is_computing(self) -> bool:
        return self in self._computing

    def get(self) -> Result:
        if self._computing:
            self._readers.add(self._computing[-1])
        if self.result is None:
            self._computing.append(self)
            try:
                self.result = self._compute()
            finally:
                self._computing.pop()
        return self.result

    def forget(self) -> None:
        self.result = None
        self.changed()
