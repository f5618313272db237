"""Import statements, and the members of project modules."""

import os
import sys

from flake8_effects.inference import library, names
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Frame
from flake8_effects.inference.joins import elements_of, join_all
from flake8_effects.inference.scopes import FunctionScope, ModuleScope
from flake8_effects.inference.values import Atom, Value
from flake8_effects.project.questions import Submodule, TopLevelModule, UnitDigest
from flake8_effects.project.sources import OUTLINE
from flake8_effects.project.tree import VENDOR_FOLDERS
from flake8_effects.syntax.source import SourceError

_OWN_PACKAGES = ("flake8_effects", "spine_lite")


def load_module(frame: Frame, path: str) -> ModuleScope | Value:
    """A module's scope, or the BROKEN value that stands for anything in it."""
    frame.ask(UnitDigest(path, OUTLINE))
    try:
        return frame.solver.world.module(path)
    except SourceError as error:
        return v.one(v.BROKEN, (path, error.cause))


def load_function(frame: Frame, module: ModuleScope, key: str) -> FunctionScope | Value:
    frame.ask(UnitDigest(module.path, key))
    try:
        return frame.solver.world.function(module, key)
    except SourceError as error:
        return v.one(v.BROKEN, (module.path, error.cause))


def _module_at(places: list[str]) -> Value:
    if not places:
        return ()
    return v.one(v.MODULE, places[0] if places[0].endswith(".py") else tuple(places))


def _folders(module: Atom) -> tuple[str, ...]:
    if isinstance(module.tag, tuple):
        return module.tag
    folder, name = os.path.split(module.tag)
    return (folder,) if name == "__init__.py" else ()


def _submodule(frame: Frame, module: Atom, name: str) -> Value:
    folders = _folders(module)
    vendored = any(os.path.basename(folder) in VENDOR_FOLDERS for folder in folders)
    if vendored and frame.solver.catalog.covers(name):
        return v.one(v.REF, name)
    found = [path for folder in folders if (path := frame.ask(Submodule(folder, name)))]
    return _module_at([path for path in found if path.endswith(".py")] or found)


def import_module(frame: Frame, dotted: str, level: int = 0) -> Value:
    importer = frame.scope.module.path
    parts = dotted.split(".") if dotted else []
    if level:
        folder = importer
        for _ in range(level):
            folder = os.path.dirname(folder)
        value = _module_at([frame.ask(Submodule(folder, ""))])
    else:
        top = parts.pop(0)
        known = top in sys.stdlib_module_names or top in _OWN_PACKAGES
        found = frame.ask(TopLevelModule(importer, top, known or frame.solver.catalog.covers(top)))
        value = _module_at(found) or v.one(v.REF, top)
    for part in parts:
        if value[0].kind == v.REF:
            value = v.one(v.REF, f"{value[0].tag}.{part}")
        else:
            value = _submodule(frame, value[0], part) or v.one(v.REF, dotted)
    return value


def member(frame: Frame, module: Atom, name: str, importing: bool = False) -> Value:
    """A variable or a submodule of a project module. Empty where there is neither."""
    if isinstance(module.tag, tuple):
        return _submodule(frame, module, name)
    scope = load_module(frame, module.tag)
    if not isinstance(scope, ModuleScope):
        return _submodule(frame, module, name) or scope
    # `from . import x` in a package's own __init__.py means the submodule.
    is_own = importing and scope is frame.scope.module
    if (is_own or name not in scope.bindings) and (found := _submodule(frame, module, name)):
        return found
    return names.global_value(frame, scope, name)


def from_stars(frame: Frame, module: ModuleScope, name: str, after: int) -> Value:
    """What the star imports below statement `after` bind `name` to."""
    holders: list[ModuleScope] = []
    found: list[Value] = []
    guesses: list[Value] = []
    pending, seen = [(module, after)], {module}
    for importer, start in pending:  # no recursion, since star imports often form cycles
        for _, statement in (each for each in importer.star_imports if each[0] > start):
            (source,) = import_module(frame.lazy(importer, 0), statement[3], statement[2])
            scope = (
                load_module(frame, source.tag)
                if isinstance(source.tag, str) and source.kind == v.MODULE
                else ()
            )
            if source.kind == v.REF and library.is_modelled(frame, source.tag, name):
                found.append(library.member_of_module(frame, source, name, 0))
            elif not isinstance(scope, ModuleScope):
                is_open = after < 0 and name not in names.BUILTINS and source.kind == v.REF
                guesses.append(
                    v.one(v.REF, f"{source.tag}.{name}")
                    if is_open
                    else scope
                    if name not in names.BUILTINS
                    else ()
                )
            elif scope not in seen and _exports(frame, scope, name):
                seen.add(scope)
                if name in scope.bindings:
                    holders.append(scope)
                else:
                    pending.append((scope, -1))
                    found.append(
                        _submodule(frame, source, name) if "__all__" in scope.bindings else ()
                    )
    # Those that only import the name most often got it from here.
    definers = [scope for scope in holders if not is_only_imported(scope, name)]
    found += [names.global_value(frame, scope, name) for scope in definers or holders]
    return join_all(found) or join_all(guesses)


def is_only_imported(module: ModuleScope, name: str) -> bool:
    return all(module.body[index][0] == "from" for index in module.bindings.get(name, ()))


def _exports(frame: Frame, scope: ModuleScope, name: str) -> bool:
    if "__all__" not in scope.bindings or name == "__all__":
        return not name.startswith("_")
    listed = names.global_value(frame, scope, "__all__")
    exported = join_all(elements_of(a.parts) if a.kind == v.SEQ else (a,) for a in listed)
    return any(not v.is_constant(atom) or atom.tag == name for atom in exported)
