"""The disk cache. Whatever goes wrong with it costs only time."""

import json
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import blake2b
from typing import Any

from flake8_effects.project.atomic import TEMPORARY_NAME, write_atomically

_MAX_BYTES = 256 * 1024 * 1024
_BLOCK = 4096  # what the smallest file takes
_SWEEPS = 8  # a sweep follows each time this share of the limit has been written
_STALE_S = 3600  # the age of a temporary file that nobody is still writing
_TOUCH_S = 3600  # how exactly an entry's last use is recorded
_LOCK_WAIT_S = 60.0
_POLL_S = 0.01

_DIGEST_LENGTH = 32
_LEDGER = "written.sfx-ledger"
_OWN_NAME = re.compile(r"[0-9a-f]{32}\.sfx-(entry|lock)")
# A link or a pipe left in the folder must not redirect us or block us.
_CAREFULLY = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


def digest(*parts: bytes | str) -> str:
    """A short hash that depends on each part's type, and on where one ends and the next starts."""
    state = blake2b(digest_size=_DIGEST_LENGTH // 2)
    for part in parts:
        data = part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
        state.update(b"%d,%d:" % (isinstance(part, str), len(data)))
        state.update(data)
    return state.hexdigest()


def default_folder() -> str | None:
    """None for a user with no home."""
    if chosen := os.environ.get("FLAKE8_EFFECTS_CACHE_DIR"):
        return os.path.abspath(os.path.expanduser(chosen))
    from platformdirs import user_cache_dir

    try:
        folder = user_cache_dir("flake8-effects", appauthor=False)
    except (OSError, RuntimeError):
        return None
    return folder if os.path.isabs(folder) else None


class Store:
    """JSON values by key. With no folder it holds nothing."""

    def __init__(self, folder: str | None, *, max_bytes: int = _MAX_BYTES) -> None:
        self.folder = folder
        self._max_bytes = max_bytes
        self._sweep_bytes = max_bytes // _SWEEPS

    def get(self, key: str) -> Any | None:
        if self.folder is None:
            return None
        path = _path(self.folder, key, "entry")
        try:
            with open(path, "rb", opener=_open_carefully) as file:
                status = os.fstat(file.fileno())
                data = file.read(min(status.st_size, self._max_bytes)) or b""
        except OSError:
            return None
        checksum, payload = data[:_DIGEST_LENGTH], data[_DIGEST_LENGTH:]
        if checksum != digest(key, payload).encode():
            return None
        if time.time() - status.st_mtime > _TOUCH_S:
            with suppress(OSError):
                os.utime(path)  # what is in use is evicted last
        try:
            return json.loads(payload.decode("utf-8", "surrogatepass"))
        except (ValueError, RecursionError):
            return None

    def put(self, key: str, value: Any) -> None:
        if self.folder is None:
            return
        with suppress(OSError, RecursionError):
            text = json.dumps(
                value, separators=(",", ":"), ensure_ascii=False, check_circular=False
            )
            payload = text.encode("utf-8", "surrogatepass")
            data = digest(key, payload).encode() + payload
            self._make_room(self.folder, len(data))
            path = _path(self.folder, key, "entry")
            if len(data) <= self._sweep_bytes:
                write_atomically(path, data, disposable=True)
            else:
                os.unlink(path)  # too big to keep, and an older value must not stand in for it

    @contextmanager
    def lock(self, key: str, *, wait_s: float = _LOCK_WAIT_S) -> Iterator[bool]:
        """Keeps processes from repeating each other's work. Yields whether the lock is held.

        The body runs either way, so nothing but speed may depend on it.
        """
        with ExitStack() as stack:
            held = False
            if self.folder is not None:
                with suppress(OSError):
                    path = _path(self.folder, key, "lock")
                    if not os.path.exists(path):
                        self._make_room(self.folder, 0)
                    descriptor = _open_carefully(path, os.O_RDWR | os.O_CREAT)
                    stack.callback(os.close, descriptor)
                    held = _acquire(descriptor, wait_s)
            yield held

    def _make_room(self, folder: str, size: int) -> None:
        """The ledger grows by a byte for each block written, so all processes share one count."""
        os.makedirs(folder, mode=0o700, exist_ok=True)
        blocks = _blocks(min(size, self._sweep_bytes))
        with open(os.path.join(folder, _LEDGER), "ab", 0, opener=_open_carefully) as ledger:
            if (ledger.tell() + blocks) * _BLOCK > self._sweep_bytes:
                _sweep(folder, self._max_bytes - self._sweep_bytes)
                ledger.truncate(0)
            ledger.write(b"." * blocks)


def _path(folder: str, key: str, kind: str) -> str:
    return os.path.join(folder, f"{digest(key)}.sfx-{kind}")


def _open_carefully(path: str, flags: int) -> int:
    return os.open(path, flags | _CAREFULLY, 0o666)


def _blocks(size: int) -> int:
    return max(1, -(-size // _BLOCK))


def _acquire(descriptor: int, wait_s: float) -> bool:
    """The system releases the lock when the file is closed, however its process ends."""
    if sys.platform == "win32":
        return False
    import fcntl

    deadline = time.monotonic() + wait_s
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                return False
            time.sleep(_POLL_S)
        else:
            return True


def _sweep(folder: str, keep_bytes: int) -> None:
    """Deletes stale temporary files and the oldest entries, and nothing that is not ours."""
    own = []
    for name in os.listdir(folder):
        path = os.path.join(folder, name)
        with suppress(OSError):  # another process may be sweeping too
            if _OWN_NAME.fullmatch(name):
                status = os.lstat(path)
                own.append((status.st_mtime_ns, _blocks(status.st_size) * _BLOCK, path))
            elif TEMPORARY_NAME.fullmatch(name) and _age_s(path) > _STALE_S:
                os.unlink(path)
    for _, size, path in sorted(own, reverse=True):
        keep_bytes -= size
        if keep_bytes < 0:
            with suppress(OSError):
                os.unlink(path)


def _age_s(path: str) -> float:
    return time.time() - os.lstat(path).st_mtime
