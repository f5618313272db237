"""Replaces a file's content so that nobody ever sees half of it."""

import os
import re
import stat
from contextlib import suppress

# What a killed process may leave behind.
TEMPORARY_NAME = re.compile(r"\.flake8-effects-[0-9a-f]{16}\.tmp")


def write_atomically(path: str, data: bytes, *, disposable: bool = False) -> None:
    """Writes through symlinks and keeps the file's mode. Raises `OSError`.

    A `disposable` file, such as a cache entry, is replaced whatever it is, and is not synced.
    """
    old = None
    if not disposable:
        path = os.path.realpath(path)
        with suppress(FileNotFoundError):
            old = os.stat(path)
    temporary = os.path.join(os.path.dirname(path), f".flake8-effects-{os.urandom(8).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            if old is not None:
                _copy_access(old, temporary)
            file.write(data)
            if not disposable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise


def _copy_access(old: os.stat_result, path: str) -> None:
    if hasattr(os, "chown"):
        with suppress(OSError):  # only root may give a file away
            os.chown(path, old.st_uid, old.st_gid)
    os.chmod(path, stat.S_IMODE(old.st_mode))
