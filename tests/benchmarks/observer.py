"""A pytest plugin that notes what a library's functions do while its own tests run.

`libraries.py trace` loads it, in the library's root. OBSERVED_FOLDER is the code to watch, and
OBSERVED_OUTPUT the JSON file to write. It refuses the network to the tests.
"""

import inspect
import io
import json
import os
import sys
from collections import Counter, deque
from contextlib import suppress
from itertools import chain
from pathlib import Path

import pytest

CODE = Path(os.environ["OBSERVED_FOLDER"]).resolve()
IN_CODE, IN_TESTS = f"{CODE}{os.sep}", f"{Path('tests').resolve()}{os.sep}"
AUDITED = {
    "os.chmod": "chmod",
    "os.link": "link",
    "os.mkdir": "mkdir",
    "os.posix_spawn": "process",
    "os.remove": "remove",
    "os.rename": "rename",
    "os.rmdir": "remove",
    "os.symlink": "link",
    "os.system": "process",
    "os.truncate": "write",
    "subprocess.Popen": "process",
}
NETWORK = {"socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"}
NETWORK_PROGRAMS = {"git", "hg", "xdg-open"}
SCALARS = (str, bytes, int, float, bool, type(None))
SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
CONSTRUCTORS = {"__init__", "__new__", "__setstate__"}
# Bounds on the cost. Past one, less is observed, and nothing that is observed becomes untrue.
CALLS_COMPARED = 12
OBJECTS_COMPARED = 150
STEPS_PER_TEST = 30_000


def parts_of(value):
    """What an object holds, without running any of its code."""
    kind, parts = type(value), []
    if issubclass(kind, dict):
        parts += chain.from_iterable(dict.items(value))
    for container in (list, tuple, set, deque):
        if issubclass(kind, container):
            parts += container.__iter__(value)
    if kind.__module__.partition(".")[0] == CODE.name and not issubclass(kind, type):
        with suppress(AttributeError):
            parts += chain.from_iterable(object.__getattribute__(value, "__dict__").items())
    return parts


def identities(parts):
    return [(type(part), repr(part)) if type(part) is float else _identity(part) for part in parts]


def _identity(part):
    return (type(part), part) if type(part) in SCALARS else id(part)


class Snapshot:
    """The objects that some values reach, as they are now."""

    def __init__(self, values):
        self.held = {}
        waiting = deque(values)
        while waiting and len(self.held) < OBJECTS_COMPARED:
            value = waiting.popleft()
            if type(value) not in SCALARS and id(value) not in self.held:
                parts = parts_of(value)
                self.held[id(value)] = value, parts
                waiting += parts[:100]

    def is_outdated(self):
        pairs = self.held.values()
        return any(identities(parts_of(value)) != identities(parts) for value, parts in pairs)


def is_named_file(stream):
    if type(stream) is io.TextIOWrapper:
        stream = stream.buffer
    if type(stream) in (io.BufferedWriter, io.BufferedRandom):
        stream = stream.raw
    return type(stream) is io.FileIO and not isinstance(stream.name, int)


class Observer:
    def __init__(self):
        self.events = set()
        self.compared = Counter()
        self.snapshots = {}
        self.steps = 0

    def note(self, code, event):
        if code.co_flags & inspect.CO_OPTIMIZED and code.co_name.isidentifier():
            self.events.add((code.co_filename, code.co_firstlineno, code.co_qualname, event))

    def note_stack(self, frame, event):
        suffix = ""
        # What an import does is not its importer's.
        while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
            if frame.f_code.co_filename.startswith(IN_CODE):
                self.note(frame.f_code, event + suffix)
            elif frame.f_code.co_filename.startswith(IN_TESTS):
                suffix = "+callback"
            frame = frame.f_back

    def audit(self, name, details):
        is_program = name == "subprocess.Popen"
        if name in NETWORK or (is_program and Path(str(details[0])).name in NETWORK_PROGRAMS):
            raise OSError("an observed test may not use the network")
        if name in AUDITED:
            self.note_stack(sys._getframe(1), AUDITED[name])
        elif name == "open" and details[2] & os.O_ACCMODE and details[0] != os.devnull:
            self.note_stack(sys._getframe(1), "open-for-writing")

    def profile(self, frame, step, subject):
        self.steps += 1
        code = frame.f_code
        if self.steps > STEPS_PER_TEST:
            sys.setprofile(None)
        elif not code.co_filename.startswith(IN_CODE):
            return
        elif step == "call":
            self.entered(frame)
        elif step == "return":
            self.note(code, f"exit@{frame.f_lineno}")
            if frame in self.snapshots and self.snapshots.pop(frame).is_outdated():
                self.note(code, "changes-argument")
        elif step == "c_call":
            is_writing = subject.__name__ in ("write", "writelines", "truncate")
            if is_writing and is_named_file(subject.__self__):
                self.note_stack(frame, "write")

    def entered(self, frame):
        code = frame.f_code
        if self.compared[code] < CALLS_COMPARED and not code.co_flags & SUSPENDS:
            self.compared[code] += 1
            names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
            given = names[1:] if code.co_name in CONSTRUCTORS else names
            self.snapshots[frame] = Snapshot(frame.f_locals[name] for name in given)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self):
        self.steps, self.snapshots = 0, {}
        sys.setprofile(self.profile)
        try:
            return (yield)
        finally:
            sys.setprofile(None)

    def pytest_unconfigure(self):
        rows = sorted([os.path.relpath(path), *rest] for path, *rest in self.events)
        Path(os.environ["OBSERVED_OUTPUT"]).write_text(json.dumps(rows))


def pytest_configure(config):
    observer = Observer()
    sys.addaudithook(observer.audit)
    config.pluginmanager.register(observer)
