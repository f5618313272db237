"""Unpacks a wheel or an sdist that nobody has vetted. Nothing in it is installed or run."""

import gzip
import os
import re
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

from flake8_effects.frontends.errors import UsageError
from flake8_effects.rules.messages import one_line

MOST_BYTES = 500_000_000
MOST_ENTRIES = 50_000
MOST_DEPTH = 100
_CHUNK = 65_536
_ZIPS = (".whl", ".zip")
_TARS = (".tar.gz", ".tgz")
_TOO_LARGE = f"it unpacks to more than {MOST_BYTES:,} bytes"
_ESCAPES = re.compile(r"^/|^[A-Za-z]:|\\|(^|/)\.\.(/|$)")
# An installer puts these beside the wheel's other packages.
_WHEEL_LIBRARY = re.compile(r"^[^/]+\.data/(purelib|platlib)/")
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, ValueError)


class _Refused(Exception):
    """The text is the cause."""


class _Entry(NamedTuple):
    name: str
    size: int
    is_plain: bool  # a file or a folder


class _Inspection:
    def __init__(self) -> None:
        self._entries = self._bytes = 0

    def admit(self, entry: _Entry) -> None:
        self._entries += 1
        self._bytes += entry.size
        shown = f"`{entry.name[:200]}`"
        if _ESCAPES.search(entry.name) or (os.name == "nt" and ":" in entry.name):
            raise _Refused(f"{shown} would lie outside its folder")
        if not entry.is_plain:
            raise _Refused(f"{shown} is a link or a special file")
        if entry.name.count("/") > MOST_DEPTH:
            raise _Refused(f"{shown} lies more than {MOST_DEPTH} folders deep")
        if self._entries > MOST_ENTRIES:
            raise _Refused(f"it has more than {MOST_ENTRIES:,} entries")
        if self._bytes > MOST_BYTES:
            raise _Refused(_TOO_LARGE)


class _BoundedGzip(gzip.GzipFile):
    """A tar's extended headers are read whole, and count in no entry's size."""

    def read(self, size: int | None = -1) -> bytes:
        if self.tell() + (size or 0) > MOST_BYTES:
            raise _Refused(_TOO_LARGE)
        return super().read(size)


def is_archive(path: str) -> bool:
    return path.lower().endswith((*_ZIPS, *_TARS)) and not os.path.isdir(path)


@contextmanager
def unpacked(path: str, shown: str) -> Iterator[str]:
    """Gives the root of the project in an archive, for as long as it is needed."""
    with TemporaryDirectory(prefix="flake8-effects-") as temporary:
        folder = os.path.realpath(temporary)
        try:
            (_unzip if path.lower().endswith(_ZIPS) else _untar)(path, folder)
        except _Refused as error:
            raise UsageError(one_line(f"{shown}: refused: {error}")) from None
        except (OSError, RuntimeError, *_DAMAGE) as error:  # zipfile: encrypted, or unknown method
            cause = getattr(error, "strerror", None) or error
            raise UsageError(one_line(f"{shown}: cannot be unpacked: {cause}")) from None
        yield folder if path.lower().endswith(".whl") else _sole_folder(folder)


def _sole_folder(folder: str) -> str:
    """An sdist holds one folder, named for its version."""
    inside = [os.path.join(folder, name) for name in os.listdir(folder)]
    is_sole = len(inside) == 1 and os.path.isdir(inside[0])
    return inside[0] if is_sole and "__init__.py" not in os.listdir(inside[0]) else folder


def _unzip(path: str, folder: str) -> None:
    with zipfile.ZipFile(path) as archive:
        inspection = _Inspection()
        for info in archive.infolist():
            is_plain = stat.S_IFMT(info.external_attr >> 16) in (0, stat.S_IFREG, stat.S_IFDIR)
            inspection.admit(_Entry(info.filename, info.file_size, is_plain))
            # The others are decompressed with no bound, whatever size an entry states.
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise _Refused(f"`{info.filename[:200]}` is compressed, and not by deflate")
        for info in archive.infolist():
            if not info.is_dir():
                with archive.open(info) as content:
                    _write(folder, _WHEEL_LIBRARY.sub("", info.filename), content)


def _untar(path: str, folder: str) -> None:
    with _BoundedGzip(path) as stream, tarfile.open(fileobj=stream, mode="r:") as archive:
        inspection = _Inspection()
        for info in archive:
            inspection.admit(_Entry(info.name, abs(info.size), info.isfile() or info.isdir()))
            if content := archive.extractfile(info):
                _write(folder, info.name, content)
        # tarfile takes a damaged header for the end, where another reader may go on.
        while rest := stream.read(_CHUNK):
            if rest.strip(b"\0"):
                raise _Refused("there is more after the last entry that can be read")


def _write(folder: str, name: str, content: IO[bytes]) -> None:
    place = os.path.join(folder, *name.split("/"))
    try:
        os.makedirs(os.path.dirname(place), exist_ok=True)
        with open(place, "xb") as file:
            shutil.copyfileobj(content, file)
    except (FileExistsError, NotADirectoryError):
        # Installers differ on which one wins, so what is reviewed might not be what runs.
        raise _Refused(f"`{name[:200]}` clashes with another entry") from None
