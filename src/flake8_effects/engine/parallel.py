"""Sharing files out among worker processes."""

import multiprocessing
import os
import signal
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, NamedTuple, TypeVar

from flake8_effects.syntax.limits import run_deep

_T = TypeVar("_T")
_SAVING_S = 30  # how long a worker may take to write to the cache at the end


class _Worker(NamedTuple):
    process: BaseProcess
    line: Connection
    batch: deque[str]  # what it has not been given yet


def share(
    files: Sequence[str],
    work: Callable[[str], _T],
    finish: Callable[[], None],
    count: int,
    show_path: Callable[[str], str],
) -> Iterator[tuple[str, _T]]:
    """Yields results as they come. Each worker calls `finish` last.

    A file is left out if its work raises or no worker starts: the caller does it, and so meets
    the same error as it would alone. Raises ChildProcessError if a worker dies.
    """
    with ExitStack() as stack:
        workers: dict[Any, _Worker] = {}
        with suppress(OSError), _starting():
            for _ in range(count):
                worker = _start(work, finish, list(workers), stack)
                workers[worker.line] = worker
        if not workers:
            return
        # Neighbouring files reach the same helpers, and a process evaluates those once.
        batches = [worker.batch for worker in workers.values()]
        for index, path in enumerate(files):
            batches[index * len(batches) // len(files)].append(path)
        busy = {line: first for line, each in workers.items() if (first := _assign(each, batches))}
        while busy:
            for line in wait(list(busy)):
                worker, path = workers[line], busy.pop(line)
                results = _receive(worker, show_path(path))
                if following := _assign(worker, batches):
                    busy[line] = following
                yield from ((path, result) for result in results)
        for worker in workers.values():
            worker.process.join(_SAVING_S)


def _assign(worker: _Worker, batches: list[deque[str]]) -> str | None:
    """A worker that has run out takes over the far half of the longest batch."""
    if not worker.batch:
        longest = max(batches, key=len)
        worker.batch.extendleft([longest.pop() for _ in range((len(longest) + 1) // 2)])
    path = worker.batch.popleft() if worker.batch else None
    with suppress(OSError):  # a death is noticed when the answer is awaited
        worker.line.send(path)
    return path


def _receive(worker: _Worker, shown: str) -> list[Any]:
    try:
        return list(worker.line.recv())
    except (EOFError, OSError):
        worker.process.join(1)
        status = worker.process.exitcode or 0
        how = f"signal {-status}" if status < 0 else f"exit status {status}"
        raise ChildProcessError(
            f"a worker process ended with {how} while analysing {shown}; "
            "if memory is short, try --jobs=1"
        ) from None


@contextmanager
def _starting() -> Iterator[None]:
    """A new interpreter would import a checked `pickle.py` from the working folder, and run it."""
    usual = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        # Only the progress line's thread is running, and `_serve` keeps off its stream.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            yield
    finally:
        if usual is None:
            del os.environ["PYTHONSAFEPATH"]
        else:
            os.environ["PYTHONSAFEPATH"] = usual


def _start(
    work: Callable[[str], object],
    finish: Callable[[], None],
    lines: list[Connection],
    stack: ExitStack,
) -> _Worker:
    # A fork inherits all that has been evaluated, but only Linux's libraries are safe under it.
    preferred = "fork" if sys.platform == "linux" else "spawn"
    method = multiprocessing.get_start_method(allow_none=True) or preferred
    context: Any = multiprocessing.get_context(method)
    ours, theirs = context.Pipe()
    stack.enter_context(ours)
    inherited = [*lines, ours] if method == "fork" else []
    process = context.Process(target=_serve, args=(theirs, inherited, work, finish), daemon=True)
    with theirs:
        process.start()
    stack.callback(process.join)
    stack.callback(process.kill)
    return _Worker(process, ours, deque())


def _serve(
    line: Connection,
    inherited: list[Connection],
    work: Callable[[str], object],
    finish: Callable[[], None],
) -> None:
    def answer() -> None:
        while (path := line.recv()) is not None:
            try:
                results = [work(path)]
            except Exception:
                results = []
            line.send(results)
        finish()

    status = 1
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
        for each in inherited:  # or the parent's death would go unnoticed
            each.close()
        run_deep(answer)
        status = 0
    finally:
        # No flushing: another thread may have held a stream's lock at the fork.
        os._exit(status)
