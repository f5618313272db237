"""The last few texts that were split. An editor sends each more than once, with small changes."""

import threading
from typing import Generic, TypeVar

_Value = TypeVar("_Value")


class Recent(Generic[_Value]):
    """Keeps the values of the most recently used texts. Threads may share it."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: dict[str, _Value] = {}
        self._lock = threading.Lock()

    def get(self, text: str) -> _Value | None:
        with self._lock:
            if text in self._values:
                self._values[text] = self._values.pop(text)
            return self._values.get(text)

    def put(self, text: str, value: _Value) -> None:
        with self._lock:
            self._values[text] = value
            if len(self._values) > self._size:
                del self._values[next(iter(self._values))]
