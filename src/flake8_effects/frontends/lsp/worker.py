"""The one thread that touches the engine, so that the protocol's own is always free to read."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from flake8_effects.engine.workspace import ConfigurationError
from flake8_effects.frontends.lsp.collector import Collector
from flake8_effects.frontends.lsp.disk import DiskPoll
from flake8_effects.frontends.lsp.session import Session, Snapshot

Result = TypeVar("Result")


class Worker:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._thread = ThreadPoolExecutor(1)
        self._collector = Collector()
        self._disk = DiskPoll()
        self._jobs = 0

    @property
    def is_busy(self) -> bool:
        return self._jobs > 0

    async def run(self, snapshot: Snapshot, job: Callable[[Session], Result]) -> Result:
        """Jobs run in the order of asking, each on the text that it was asked about."""
        self._jobs += 1
        try:
            return await asyncio.wrap_future(self._thread.submit(self._run, snapshot, job))
        finally:
            self._jobs -= 1

    def _run(self, snapshot: Snapshot, job: Callable[[Session], Result]) -> Result:
        try:
            self._session.move_to(snapshot)
            return job(self._session)
        except ConfigurationError:
            raise
        except Exception:
            self._session.start_again()
            raise
        finally:
            self._collector.note_work()

    async def disk_has_changed(self) -> bool:
        return await asyncio.wrap_future(self._thread.submit(self._disk.has_changed, self._session))

    def use_pause(self) -> None:
        self._thread.submit(self._collector.use_pause)
