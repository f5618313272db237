"""Runs LibCST's native parser without its Python package, which is slow to import and to build.

The parser makes each node by calling the class of that name in `sys.modules["libcst"]`. For the
length of one parse that entry is a module of plain records; before and after, it is untouched.
"""

import os
import sys
import threading
from collections.abc import Callable
from importlib import import_module
from types import FunctionType, ModuleType
from typing import Any, NoReturn

# The releases whose nodes and checks `records` describes. Any other gets the real package.
_KNOWN_VERSION = "__version__ = version = '1.10."

_Parse = Callable[[str], Any]
_Native = Callable[[str, str], Any]  # takes the code and the name of its encoding
_enabled = False
_lock = threading.RLock()


def enable() -> None:
    """Use the stand-in in this process, unless libcst is imported before the first parse.

    Costs nothing until then. libcst may be imported and used afterwards, but not by one thread
    while another is parsing.
    """
    global _enabled
    _enabled = True


def package() -> ModuleType:
    """The stand-in if it is enabled and works, or else libcst."""
    if _enabled and "libcst" not in sys.modules and (stand_in := _stand_in()):
        return stand_in
    return import_module("libcst")


def _stand_in() -> ModuleType | None:
    try:
        native = _native_parser()
        if native is None:
            return None
        module = _Parser(_without_imports(native)).module
        works = type(module.parse_module("a\n").body[0].body[0].value) is module.Name
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # A panic in LibCST's Rust code is no Exception.
        return None
    return module if works else None


def _native_parser() -> _Native | None:
    """Load the extension alone: importing it by name would run the package's `__init__`."""
    from importlib.machinery import ExtensionFileLoader, PathFinder
    from importlib.util import find_spec, module_from_spec

    spec = find_spec("libcst")
    if not spec or not spec.origin:
        return None
    folder = os.path.dirname(spec.origin)
    with open(os.path.join(folder, "_version.py"), encoding="utf-8") as file:
        if _KNOWN_VERSION not in file.read():
            return None
    spec = PathFinder.find_spec("libcst.native", [folder])
    if not spec or not isinstance(spec.loader, ExtensionFileLoader):
        return None
    native = module_from_spec(spec)
    spec.loader.exec_module(native)
    # Left there, it would keep a later `import libcst.native` from binding the attribute.
    sys.modules.pop(spec.name, None)
    parse: _Native = native.parse_module
    return parse


def _without_imports(native: _Native) -> _Parse:
    """Before each look in `sys.modules` the parser calls its caller's `__import__`: skip that."""

    def call(code: str) -> Any:
        return native(code, "utf-8")

    ignore = "".format  # Takes any arguments, and runs no Python code.
    scope = {"__builtins__": {"__import__": ignore}}
    return FunctionType(call.__code__, scope, closure=call.__closure__)


class _Members(dict[str, Any]):
    def __missing__(self, name: str) -> NoReturn:
        raise AttributeError(name)


def _without_inheritance(module: ModuleType) -> ModuleType:
    """The parser asks with a new string each time, which no cache of the module's type can hold."""
    look_up = _Members(vars(module)).__getitem__
    direct: ModuleType = type("Direct", (ModuleType,), {"__getattribute__": look_up})("libcst")
    return direct


class _Parser:
    """Gives the stand-in a `parse_module` that raises what the real one does."""

    def __init__(self, native: _Parse) -> None:
        from flake8_effects.syntax.records import doubtful_text, record_module

        self.is_doubtful = doubtful_text
        self.native = native
        self.in_doubt = False
        self.module = record_module(self.doubt)
        vars(self.module)["parse_module"] = self.parse_module
        self._for_the_parser = _without_inheritance(self.module)

    def doubt(self) -> None:
        self.in_doubt = True

    def parse_module(self, code: str) -> Any:
        with _lock:
            self.in_doubt = False
            tree = self._build(code)
            if self.in_doubt or self.is_doubtful(code):
                import_module("libcst").parse_module(code)
            return tree

    def _build(self, code: str) -> Any:
        real = sys.modules.get("libcst")
        sys.modules["libcst"] = self._for_the_parser
        try:
            return self.native(code)
        finally:
            if real is None:
                del sys.modules["libcst"]
            else:
                sys.modules["libcst"] = real
