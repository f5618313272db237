"""Loading code, and finding the code that mentions a name."""

from collections.abc import Iterator

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import FunctionScope, ModuleScope, Scope
from flake8_effects.inference.symbols.spellings import renamings
from flake8_effects.project.mentions import Way
from flake8_effects.project.questions import (
    FilesMentioning,
    IsIndexed,
    PackageFilesMentioning,
    UnitDigest,
    UnitsMentioning,
)
from flake8_effects.project.sources import OUTLINE
from flake8_effects.syntax.source import SourceError

_STEPS_PER_FILE = 20


def load_module(frame: Frame, path: str) -> ModuleScope | k.Broken:
    frame.ask(UnitDigest(path, OUTLINE))
    try:
        return frame.solver.program.module(path)
    except SourceError as error:
        return k.Broken(path, error.cause)


def load_function(frame: Frame, module: ModuleScope, key: str) -> FunctionScope | k.Broken:
    frame.ask(UnitDigest(module.path, key))
    try:
        return frame.solver.program.function(module, key)
    except SourceError as error:
        return k.Broken(module.path, error.cause)


def files_that(frame: Frame, way: Way, name: str, home: Scope) -> list[str]:
    """Tests do not run in production, and vendored code knows nothing of the project."""
    tree, own = frame.solver.program.tree, home.module.path
    paths = files_mentioning(frame, way, name, home)
    return [path for path in paths if tree.standing(path) in ("", tree.standing(own))]


def files_mentioning(frame: Frame, way: Way, name: str, home: Scope) -> list[str]:
    """In the project, and in the dependency that `home` is part of."""
    paths, package = frame.ask(FilesMentioning(way, name)), home.module.package
    if not package:
        return paths
    installed = frame.ask(PackageFilesMentioning(package, way, name))
    frame.spend(_STEPS_PER_FILE * len(installed))  # before any of them is parsed
    return paths + installed


def among(frame: Frame, way: Way, name: str, paths: list[str]) -> list[str]:
    """Those of the files that may mention a name. Each question costs memory in every node."""
    mentioning = frame.ask(FilesMentioning(way, name))
    return [path for path in paths if path in mentioning or not frame.ask(IsIndexed(path))]


def spellings_of(frame: Frame, name: str, home: Scope) -> list[str]:
    """A class's or a function's name, and the others that modules give it."""
    spellings = [name]
    for spelling in spellings:
        for path in files_that(frame, "renames", spelling, home):
            module = load_module(frame, path)
            if isinstance(module, ModuleScope):
                spellings += [new for new in renamings(module, spelling) if new not in spellings]
    return spellings


def scopes_that(frame: Frame, way: Way, name: str, paths: list[str]) -> Iterator[Scope]:
    """The outlines and outermost functions of these files that mention a name in some way."""
    for path in paths:
        keys = frame.ask(UnitsMentioning(path, way, name))
        module = load_module(frame, path) if keys else None
        if isinstance(module, ModuleScope):
            for key in keys:
                scope = module if key == OUTLINE else load_function(frame, module, key)
                if isinstance(scope, Scope):
                    yield scope
