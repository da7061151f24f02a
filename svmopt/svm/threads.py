"""Using every core on work that numpy would do on one, such as exp over many kernel blocks; and the reverse."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from threading import current_thread, main_thread
from typing import Any

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def one_core(worthwhile: bool) -> AbstractContextManager[Any]:
    """On small matrices BLAS's threads cost more than they earn. The limit is global, so only one thread sets it."""
    return _blas().limit(limits=1) if worthwhile and current_thread() is main_thread() else nullcontext()


@contextmanager
def all_cores(worthwhile: bool = True) -> Iterator[Map]:
    """A parallel `map`. It takes the threads that BLAS was allowed, and BLAS keeps to one meanwhile."""
    threads = (
        min((pool.num_threads for pool in _blas().lib_controllers), default=os.cpu_count() or 1) if worthwhile else 1
    )
    if threads == 1:
        yield map
        return
    executor = ThreadPoolExecutor(threads)
    try:
        with _blas().limit(limits=1):
            yield executor.map
    finally:
        executor.shutdown(cancel_futures=True)
