"""Holds the models of the standard library against the Python that runs the tests."""

import ast
import configparser
import contextlib
import csv
import datetime
import decimal
import email
import hashlib
import http
import importlib
import inspect
import io
import ipaddress
import logging
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import urllib.parse
import uuid
import warnings
import xml.etree.ElementTree as ET
import zlib
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from flake8_effects.catalog import builtin
from flake8_effects.catalog.library import Catalog

FILES = sorted(Path(builtin.FOLDER).glob("std_*.toml"))
CATALOG = Catalog()
MISSING = object()

each_file = pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)

# A model's type that is invented, or that stands for several classes, with the real ones.
STANDS_FOR = {
    "argparse.ArgumentParser": "argparse._SubParsersAction",
    "asyncio.subprocess.Input": "asyncio.StreamWriter",
    "codecs.Converter": "types.BuiltinFunctionType",
    "codecs.IncrementalDecoder": "codecs.IncrementalEncoder",
    "codecs.IncrementalFactory": "builtins.type",
    "codecs.StreamFactory": "builtins.type",
    "ctypes.ArrayType": "ctypes.c_char",
    "ctypes.c_*": "ctypes.c_char",
    "dbm.Database": "dbm.dumb._Database",
    "email.parser.Parser": "email.parser.BytesParser",
    "email.message.Message": "email.message.EmailMessage",
    "ftplib.FTP": "ftplib.FTP_TLS",
    "importlib.abc.Loader": "importlib.machinery.SourceFileLoader",
    "io.Buffer": "io.BytesIO",
    "io.IOBase": "io.TextIOWrapper io.BufferedRandom io.FileIO io.BytesIO codecs.StreamRecoder",
    "logging.Handler": "logging.handlers.RotatingFileHandler",
    "multiprocessing.context.BaseContext": "multiprocessing.context.SpawnContext",
    "pprint.StreamPrinter": "pprint.PrettyPrinter",
    "selectors.BaseSelector": "select.epoll",
    "shutil.IgnorePatterns": "types.FunctionType",
    "socket.Stream": "io.BufferedRWPair",
    "sqlite3.Connection": "sqlite3.Cursor",
    "subprocess.Pipe": "io.BufferedWriter",
    "tempfile.TemporaryFileHandle": "tempfile._TemporaryFileWrapper tempfile.SpooledTemporaryFile",
    "threading.Lock": "_thread.LockType",
    "threading.TargetThread": "threading.Thread",
    "urllib.request.BaseHandler": "urllib.request.HTTPPasswordMgr",
    "wave.Wave": "wave.Wave_read wave.Wave_write",
    "xml.dom.minidom.Node": "xml.dom.minidom.Document xml.dom.minidom.Element xml.dom.minidom.Text",
    "zlib.Stream": "bz2.BZ2Compressor",
}

# Excused in the Pythons before 3.14.
NEWER = """
    asyncio.Queue.shutdown asyncio.QueueShutDown base64.z85* builtins.PythonFinalizationError
    compression.zstd.* datetime.*.strptime dbm.sqlite3.open decimal.Decimal.from_number
    fnmatch.filterfalse fractions.Fraction.is_integer glob.translate heapq.*_max
    inspect.markcoroutinefunction itertools.batched logging.getHandlerByName logging.getHandlerNames
    mimetypes.guess_file_type operator.is_none operator.is_not_none os.*junction os.path.isdevdrive
    os.path.splitroot os.process_cpu_count os.reload_environ pathlib.Path.copy*
    pathlib.Path.from_uri pathlib.Path.info pathlib.Path.is_junction pathlib.Path.move*
    pathlib.Path.walk pathlib.PurePath.full_match pathlib.PurePath.with_segments pathlib.types.*
    queue.Queue.shutdown queue.ShutDown random.*binomialvariate types.get_original_bases uuid.MAX
    uuid.NIL uuid.uuid[678] warnings.deprecated http.HTTPStatus.is_* builtins.bytearray.resize
    logging.Logger.getChildren pathlib.UnsupportedOperation platform.android_ver platform.ios_ver
    sqlite3.Connection.?etconfig math.sumprod
"""
# Only on some platforms, in some builds or in older Pythons.
ELSEWHERE = """
    dbm.gnu.open dbm.ndbm.open msvcrt.* os.O_BINARY os.O_NOINHERIT os.O_TEMPORARY os.O_TEXT
    os.chflags os.lchmod os.listdrives os.listmounts os.listvolumes os.path.isreserved os.startfile
    os.stat_result.st_birthtime pathlib.Path.link_to signal.pidfd_send_signal
    sqlite3.*load_extension subprocess.DETACHED_PROCESS subprocess.STARTUPINFO sys.getwindowsversion
    sqlite_vec.* winreg.* ctypes.windll.* importlib.abc.Loader.load_module
    pathlib.PurePath.is_reserved ctypes.FormatError ctypes.GetLastError ctypes.WinError
    ctypes.get_last_error platform.linux_distribution os.O_EVTONLY os.O_EXEC os.O_EXLOCK
    os.O_NOFOLLOW_ANY os.O_RANDOM os.O_SEARCH os.O_SEQUENTIAL os.O_SHLOCK os.O_SHORT_LIVED
    os.O_SYMLINK
"""
EXCUSED = ELSEWHERE.split() + (NEWER.split() if sys.version_info < (3, 14) else [])

# A model of a special method also covers these forms of it.
OTHER_FORM = {"__enter__": "__aenter__", "__iter__": "__aiter__"} | {
    f"__i{operation}__": f"__{operation}__" for operation in ("add", "sub", "mul", "truediv")
}


def noted_error():
    error = ValueError("bad")
    error.add_note("really")
    return error


def exhausted_scandir():
    with os.scandir(Path(__file__).parent) as entries:
        return entries


def every_syntax_field():
    nodes = [
        cls for cls in vars(ast).values() if isinstance(cls, type) and issubclass(cls, ast.AST)
    ]
    return SimpleNamespace(**{name: 0 for cls in nodes for name in cls._fields + cls._attributes})


def parsed_section():
    parser = configparser.ConfigParser()
    parser.read_string("[section]\nkey = 1")
    return parser["section"]


# Live objects, whose attributes and methods show what a model's types should be.
SAMPLES = {
    "builtins.BaseException": noted_error,
    "builtins.OSError": lambda: OSError(2, "missing", "name"),
    "configparser.SectionProxy": parsed_section,
    "csv.Reader": lambda: csv.reader(["a,b"]),
    "datetime.IsoCalendarDate": lambda: datetime.date(2020, 1, 2).isocalendar(),
    "datetime.date": lambda: datetime.date(2020, 1, 2),
    "datetime.datetime": lambda: datetime.datetime.now(datetime.UTC),
    "datetime.time": lambda: datetime.time(1, 2),
    "datetime.timedelta": lambda: datetime.timedelta(1),
    "decimal.Decimal": lambda: decimal.Decimal("1.5"),
    "email.message.Message": lambda: email.message_from_string("To: a\n\nbody"),
    "hashlib.Hash": hashlib.sha256,
    "http.HTTPStatus": lambda: http.HTTPStatus.OK,
    "io.BytesIO": lambda: io.BytesIO(b"a\nb"),
    "io.StringIO": lambda: io.StringIO("a\nb"),
    "ipaddress.IPv4Network": lambda: ipaddress.ip_network("192.0.2.0/30"),
    "logging.LogRecord": lambda: logging.LogRecord("a", 10, "a.py", 1, "text", (), None, "f"),
    "os.ScandirIterator": exhausted_scandir,
    "os.stat_result": lambda: os.stat(__file__),
    "pathlib.Path": lambda: Path(__file__),
    "pathlib.PurePath": lambda: Path(__file__),
    "re.Match": lambda: re.match("(?P<a>a)(b)?", "a"),
    "re.Pattern": lambda: re.compile("(?P<a>a)"),
    "re.error": lambda: re.error("bad", "(", 0),
    "shutil.DiskUsage": lambda: shutil.disk_usage(__file__),
    "signal.Signals": lambda: signal.SIGINT,
    "subprocess.CompletedProcess": lambda: subprocess.CompletedProcess(["a"], 0, "out"),
    "sys.Implementation": lambda: sys.implementation,
    "sys.VersionInfo": lambda: sys.version_info,
    "time.struct_time": time.gmtime,
    "urllib.parse.ParseResult": lambda: urllib.parse.urlparse("https://u:p@example.com:1/a?b#c"),
    "uuid.UUID": uuid.uuid4,
    "xml.etree.ElementTree.Element": lambda: ET.fromstring("<a b='c'>d</a>"),
    "zlib.Stream": zlib.decompressobj,
}
PLAIN = {"str": str, "bytes": bytes, "int": int, "float": float, "bool": bool, "None": type(None)}


@cache
def real(dotted):
    """The object of that name in this Python."""
    parent, _, name = dotted.rpartition(".")
    found = getattr(real(parent), name, MISSING) if parent else MISSING
    if found is not MISSING:
        return found
    try:
        with warnings.catch_warnings(action="ignore"):
            return importlib.import_module(dotted)
    except ImportError:
        return MISSING


def real_owners(owner):
    found = [real(name) for name in (owner, *STANDS_FOR.get(owner, "").split())]
    if owner == "ast.AST":
        found.append(every_syntax_field())
    if owner in SAMPLES:
        found.append(SAMPLES[owner]())
    return [each for each in found if each is not MISSING]


@cache
def assigned_attributes(cls):
    """Attributes that only instances have, from the source of the class."""
    try:
        return set(re.findall(r"\bself\.(\w+)", inspect.getsource(cls)))
    except (OSError, TypeError):
        return set()


def has(owner, name):
    with warnings.catch_warnings(action="ignore"):
        if hasattr(owner, name) or hasattr(owner, OTHER_FORM.get(name, name)):
            return True
    return any(name in assigned_attributes(cls) for cls in getattr(owner, "__mro__", ()))


def members(entries):
    for entry in entries:
        for owner in entry.owners:
            yield from ((owner, name, entry.model()) for name in entry.names if "*" not in name)


def is_said_to_be_missing(model):
    return getattr(model, "options", {}).get("intrinsic") == "lacks"


@pytest.mark.skipif(sys.platform != "linux", reason="the excused names are those that Linux lacks")
@each_file
def test_every_modelled_name_exists(path):
    missing = {
        f"{owner}.{name}"
        for owner, name, model in members(builtin.load(str(path)).entries)
        if not is_said_to_be_missing(model)
        if not any(has(each, name) for each in real_owners(owner))
    }
    # An element is iterated through `__getitem__`.
    missing.discard("xml.etree.ElementTree.Element.__iter__")
    missing.discard("threading.local.__getattr__")  # it has `__getattribute__`
    assert not [name for name in sorted(missing) if not any(fnmatchcase(name, x) for x in EXCUSED)]


@each_file
def test_what_is_said_to_be_missing_is(path):
    assert not [
        f"{owner}.{name}"
        for owner, name, model in members(builtin.load(str(path)).entries)
        if is_said_to_be_missing(model) and any(has(each, name) for each in real_owners(owner))
    ]


def arguments_of(call):
    conditions = [condition.argument for condition in call.when]
    return [*call.arguments.values(), *call.changes, *call.stores, *call.calls, *conditions]


def parameters(owner, name):
    """What a caller passes to it, or nothing where Python cannot tell."""
    try:
        found = list(inspect.signature(getattr(real(owner), name)).parameters.values())
    except (AttributeError, TypeError, ValueError):
        return []
    return found[1:] if found and found[0].name == "self" else found


def disagrees(argument, found):
    """Whether a call by keyword and a call by position would be read differently."""
    for position, parameter in enumerate(found):
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            named = parameter.name in argument.keywords
            if named != (position == argument.position):
                return True
    return False


@each_file
def test_positions_and_keywords_agree_with_the_signature(path):
    wrong = {
        f"{owner}.{name}: {argument}"
        for owner, name, call in members(builtin.load(str(path)).calls)
        for argument in arguments_of(call)
        if disagrees(argument, parameters(owner, name))
    }
    assert not wrong, "\n".join(sorted(wrong))


def fits(value, shape):
    if shape.name == "|":
        return any(fits(value, part) for part in shape.parts)
    if shape.name in PLAIN:
        return isinstance(value, PLAIN[shape.name])
    if shape.name in ("list", "set"):
        is_collection = isinstance(value, Iterable) and not isinstance(value, str | bytes)
        return is_collection and all(fits(item, shape.parts[0]) for item in value)
    if shape.name == "tuple":
        return len(value) == len(shape.parts) and all(map(fits, value, shape.parts))
    if shape.name == "dict":
        key, item = shape.parts
        return all(fits(k, key) and fits(v, item) for k, v in value.items())
    if shape.name in SAMPLES:
        return isinstance(value, type(SAMPLES[shape.name]()))
    return not isinstance(real(shape.name), type) or isinstance(value, real(shape.name))


def observed(owner, name):
    """The attribute's value or the reading method's result, with the shape that its model gives."""
    attribute, calls = CATALOG.attribute(owner, name), CATALOG.calls(owner, name)
    if attribute:
        yield getattr(SAMPLES[owner](), name), attribute.type
    elif calls and calls[-1].does in (("pure",), ("read",), ("read-file",)):
        # Most need arguments, or a link or a folder in place of the sample.
        with contextlib.suppress(TypeError, OSError, KeyError, ArithmeticError):
            result = getattr(SAMPLES[owner](), name)()
            yield list(result) if isinstance(result, Iterator) else result, calls[-1].returns


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("owner", SAMPLES)
def test_results_have_the_modelled_type(owner):
    names = [name for name in dir(SAMPLES[owner]()) if not name.startswith("_")]
    seen = [(name, *pair) for name in names for pair in observed(owner, name)]
    assert seen
    assert not [(name, value) for name, value, shape in seen if not fits(value, shape)]
