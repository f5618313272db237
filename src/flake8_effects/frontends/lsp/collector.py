"""Moves garbage collection into the pauses in typing.

The engine keeps a large graph alive, and a full collection walks all of it. So what survives a
pause is frozen, which later collections skip, and only a long pause looks at everything again.
"""

import gc
import time

from flake8_effects.engine.garbage import collect_rarely

_SHORT_PAUSE_S = 0.5
_LONG_PAUSE_S = 20.0


class Collector:
    def __init__(self) -> None:
        gc.freeze()
        collect_rarely()
        self._last_work = time.monotonic()
        self._has_new_objects = self._has_frozen_garbage = False

    def note_work(self) -> None:
        self._last_work = time.monotonic()
        self._has_new_objects = self._has_frozen_garbage = True

    def use_pause(self) -> None:
        pause = time.monotonic() - self._last_work
        if pause >= _LONG_PAUSE_S and self._has_frozen_garbage:
            gc.unfreeze()
            self._has_frozen_garbage = False
        elif pause < _SHORT_PAUSE_S or not self._has_new_objects:
            return
        gc.collect()
        gc.freeze()
        self._has_new_objects = False
