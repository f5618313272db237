"""Keeping Python's collector off an analysis, which makes many objects and little garbage."""

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager

_THRESHOLDS = (1_000_000, 1, 10)
_LONG_WORK_S = 0.2
_MOST_SET_ASIDE = 3_000_000  # objects


def collect_rarely() -> None:
    """Collecting still runs, to bound memory."""
    gc.set_threshold(*_THRESHOLDS)


@contextmanager
def rare_collections() -> Iterator[None]:
    usual = gc.get_threshold()
    collect_rarely()
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@contextmanager
def set_aside_afterwards() -> Iterator[None]:
    """For a host that collects often: it would walk all that long work leaves, again and again."""
    started = time.process_time()
    with rare_collections():
        yield
        if time.process_time() - started >= _LONG_WORK_S:
            gc.freeze()
            if gc.get_freeze_count() > _MOST_SET_ASIDE:  # by now, some of it is garbage
                gc.unfreeze()
