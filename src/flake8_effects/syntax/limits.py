"""The limits on source text, and a stack deep enough for whatever stays within them."""

import sys
import threading
from collections.abc import Callable
from typing import NamedTuple, TypeVar, TypeVarTuple

from flake8_effects.syntax.errors import SourceError

_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")


class Limit(NamedTuple):
    value: int
    unit: str

    def check(self, amount: int, line: int = 1) -> None:
        if amount > self.value:
            raise self.error(line)

    def error(self, line: int = 1) -> SourceError:
        return SourceError(f"it passes the limit of {self.value:,} {self.unit}", line)


# A file is parsed in parts: each outermost function, and the rest.
_PART = "in one function, or in a module outside its functions"

FILE_SIZE = Limit(5_000_000, "bytes in one file")
FILE_TOKENS = Limit(600_000, "tokens in one file")  # A line end counts as one.
PART_TOKENS = Limit(250_000, f"tokens {_PART}")
STATEMENTS = Limit(30_000, f"statements {_PART}")
BRANCHES = Limit(10_000, f"`elif` branches {_PART}")
TERMS = Limit(20_000, "chained terms in one expression")
BRACKETS = Limit(200, "nested brackets")  # Python's own
INDENTS = Limit(100, "nested blocks")  # Python's own
CLAUSES = Limit(3_000, "`for` clauses in one comprehension")  # LibCST's own
# Of forms and their lists. From Python 3.12 a decoder written in C has a fixed depth limit.
NESTING = Limit(1_000, "levels of nested syntax")

_MEGABYTE = 1 << 20
# Stack sizes to try, each with the recursion limit that it can carry. A stack is only address
# space until it is used, but `ulimit -v` counts that too.
_STACKS = ((256 * _MEGABYTE, 200_000), (128 * _MEGABYTE, 100_000), (64 * _MEGABYTE, 50_000))


def _on_a_roomy_frame(work: Callable[[], None]) -> None:
    work()


# CPython maps and unmaps a 16 kB block of frames whenever calls cross the end of one, which costs
# deep recursion a tenth of its time. A frame of just over 2 MB gets a 4 MB block, and leaves half.
_on_a_roomy_frame.__code__ = _on_a_roomy_frame.__code__.replace(co_stacksize=(1 << 18) + 16)


class _DeepThread(threading.Thread):
    """A thread that holds the process-wide recursion limit up for as long as it runs."""

    lock = threading.Lock()
    running = 0
    usual_limit = 0

    def __init__(self, work: Callable[[], None], recursion_limit: int) -> None:
        super().__init__(name="flake8-effects", daemon=True)
        self.work = work
        self.recursion_limit = recursion_limit

    def run(self) -> None:
        with self.lock:
            if not _DeepThread.running:
                _DeepThread.usual_limit = sys.getrecursionlimit()
            _DeepThread.running += 1
            sys.setrecursionlimit(max(self.recursion_limit, sys.getrecursionlimit()))
        try:
            _on_a_roomy_frame(self.work)
        finally:
            with self.lock:
                _DeepThread.running -= 1
                if not _DeepThread.running:
                    sys.setrecursionlimit(self.usual_limit)


def run_deep(function: Callable[[*_Arguments], _Result], *args: *_Arguments) -> _Result:
    """Call a function on a big stack, with a raised recursion limit. Calls may nest.

    Raises MemoryError if the system will not give even the smallest such stack.
    """
    if isinstance(threading.current_thread(), _DeepThread):
        return function(*args)
    results: list[_Result] = []
    errors: list[BaseException] = []

    def work() -> None:
        try:
            results.append(function(*args))
        except BaseException as error:
            errors.append(error)

    thread = _start(work)
    while thread.is_alive():
        thread.join(0.2)  # On Windows, Ctrl-C does not interrupt a wait that has no timeout.
    if errors:
        raise errors.pop()
    return results[0]


def _start(work: Callable[[], None]) -> _DeepThread:
    with _DeepThread.lock:
        usual_size = threading.stack_size()
        try:
            for size, recursion_limit in _STACKS:
                thread = _DeepThread(work, recursion_limit)
                try:
                    threading.stack_size(size)
                    thread.start()
                except (RuntimeError, ValueError):
                    continue
                return thread
        finally:
            threading.stack_size(usual_size)
    raise MemoryError(f"cannot start a thread with a stack of {size // _MEGABYTE} MB")
