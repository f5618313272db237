"""Import statements, and the members of project modules."""

import os
import sys

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import elements_of, join_all
from flake8_effects.inference.lookup import names
from flake8_effects.inference.lookup.search import load_module
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.modes import Purpose
from flake8_effects.inference.symbols.scopes import ModuleScope
from flake8_effects.project.questions import (
    InstalledPackage,
    IsInstalledNamespace,
    Submodule,
    TopLevelModule,
)
from flake8_effects.project.tree import VENDOR_FOLDERS
from flake8_effects.syntax import forms

Imported = k.Module | k.LibraryName
_OWN_PACKAGES = ("flake8_effects", "spine_lite")


def _module_at(places: list[str]) -> k.Module | None:
    if not places:
        return None
    if not places[0].endswith(".py"):
        return k.Module(None, tuple(places))
    folder, name = os.path.split(places[0])
    return k.Module(places[0], (folder,) if name == "__init__.py" else ())


def _submodule(frame: Frame, module: k.Module, name: str) -> Imported | None:
    vendored = any(os.path.basename(folder) in VENDOR_FOLDERS for folder in module.folders)
    if vendored and frame.solver.catalog.covers(name):
        return k.LibraryName(name)
    found = [path for folder in module.folders if (path := frame.ask(Submodule(folder, name)))]
    return _module_at([path for path in found if path.endswith(".py")] or found)


def _reads_installed(frame: Frame) -> bool:
    return frame.solver.main.purpose is not Purpose.DISCOVERY


def installed_package(frame: Frame, dotted: str) -> tuple[k.Module | None, list[str]]:
    """The installed package that a name is in, unless it has a model, and the rest of the name."""
    top, catalog = dotted.partition(".")[0], frame.solver.catalog
    if top in sys.stdlib_module_names or top in _OWN_PACKAGES or not _reads_installed(frame):
        return None, []
    if catalog.covers(top) and not frame.ask(IsInstalledNamespace(top)):
        return None, []
    found = frame.ask(InstalledPackage(dotted))
    if not found or catalog.covers(found[0]):
        return None, []
    return _module_at(found[1:]), dotted.split(".")[found[0].count(".") + 1 :]


def import_module(frame: Frame, dotted: str, level: int = 0) -> Imported:
    importer = frame.scope.module.path
    parts = dotted.split(".") if dotted else []
    if level:
        folder, top = importer, dotted
        for _ in range(level):
            folder = os.path.dirname(folder)
        places = [frame.ask(Submodule(folder, ""))]
    else:
        top = parts.pop(0)
        known = top in sys.stdlib_module_names or top in _OWN_PACKAGES
        is_library = known or frame.solver.catalog.covers(top)
        places = frame.ask(TopLevelModule(importer, top, is_library, _reads_installed(frame)))
        if parts and is_library and not known and not places:  # it may be a namespace
            if (own := _namesake(frame, top, parts[0])) and _submodule(frame, own, parts[0]):
                return _below(frame, own, parts, dotted)
            package, rest = installed_package(frame, dotted)
            places, parts = ([package.path], rest) if package and package.path else ([], parts)
    return _below(frame, _module_at(places) or k.LibraryName(top), parts, dotted)


def _namesake(frame: Frame, top: str, name: str) -> k.Module | None:
    """The project's own `agents` folder, for a name that the library of that name does not have."""
    solver, tree = frame.solver, frame.solver.program.tree
    if solver.catalog.covers(f"{top}.{name}") or solver.libraries.is_modelled(frame, top, name):
        return None
    own = _module_at(frame.ask(TopLevelModule(frame.scope.module.path, top, False, False)))
    if own is None or not own.folders or tree.standing(os.path.join(own.folders[0], "")):
        return None
    is_in_a_package = frame.ask(Submodule(os.path.dirname(own.folders[0]), "")).endswith(".py")
    return None if is_in_a_package else own


def _below(frame: Frame, module: Imported, parts: list[str], dotted: str) -> Imported:
    for part in parts:
        if isinstance(module, k.LibraryName):
            module = k.LibraryName(f"{module.dotted}.{part}")
        else:
            module = _submodule(frame, module, part) or k.LibraryName(dotted)
    return module


def scope_of(frame: Frame, module: Atom) -> ModuleScope | k.Broken | None:
    return load_module(frame, module.path) if type(module) is k.Module and module.path else None


def member(frame: Frame, module: k.Module, name: str, importing: bool = False) -> Value:
    """A variable or a submodule of a project module. Empty where there is neither."""
    scope = scope_of(frame, module)
    if not isinstance(scope, ModuleScope):
        found = _submodule(frame, module, name) or scope
        return (found,) if found else ()
    # `from . import x` in a package's own __init__.py means the submodule.
    is_own = importing and scope is frame.scope.module
    if (is_own or name not in scope.bindings) and (found := _submodule(frame, module, name)):
        return (found,)
    return names.global_value(frame, scope, name)


def imported_from(frame: Frame, module: Imported, name: str) -> Value:
    """What `from module import name` binds. Empty where the module's attribute is to be read."""
    if isinstance(module, k.Module):
        return member(frame, module, name, importing=True)
    top = module.dotted
    is_a_package = "." not in top and top not in sys.stdlib_module_names
    if is_a_package and frame.solver.catalog.covers(top) and (own := _namesake(frame, top, name)):
        return member(frame, own, name, importing=True)
    package, rest = installed_package(frame, f"{module.dotted}.{name}")
    return (package,) if package and not rest else ()


def from_stars(frame: Frame, module: ModuleScope, name: str, after: int) -> Value:
    """What the star imports below statement `after` bind `name` to."""
    libraries, is_builtin = frame.solver.libraries, name in names.BUILTINS
    holders: list[ModuleScope] = []
    found: list[Value] = []
    guesses: list[Value] = []
    pending, seen = [(module, after)], {module}
    for importer, start in pending:  # no recursion, since star imports often form cycles
        for statement in (each for index, each in importer.star_imports if index > start):
            source = import_module(frame.lazy(importer, 0), statement.dotted, statement.level)
            scope = scope_of(frame, source)
            if isinstance(source, k.LibraryName):
                if libraries.is_modelled(frame, source.dotted, name):
                    found.append(libraries.member_of_module(frame, source, name, 0))
                elif after < 0 and not is_builtin:
                    guesses.append((k.LibraryName(f"{source.dotted}.{name}"),))
                elif after >= 0 and _is_a_setting(frame, module, name, source):
                    found.append(v.ANYTHING)
            elif not isinstance(scope, ModuleScope):
                guesses.append((scope,) if scope and not is_builtin else ())
            elif scope not in seen and _exports(frame, scope, name):
                seen.add(scope)
                if name in scope.bindings:
                    if (
                        importer is module
                        and statement in module.body
                        and names.is_surely_bound(scope, name)
                        and ("__all__" not in scope.bindings or _surely_lists(frame, scope, name))
                    ):
                        holders, found, seen = [], [], {module, scope}  # the later import wins
                        del pending[1:]
                    holders.append(scope)
                    continue
                pending.append((scope, -1))
                if "__all__" in scope.bindings and (inner := _submodule(frame, source, name)):
                    found.append((inner,))
    # Those that only import the name most often got it from here.
    definers = [scope for scope in holders if not _is_passed_on(frame, scope, name, seen)]
    found += [names.global_value(frame, scope, name) for scope in definers or holders]
    return join_all(found) or join_all(guesses)


def _is_a_setting(frame: Frame, module: ModuleScope, name: str, source: k.LibraryName) -> bool:
    """A module that is not there, such as `local_settings`, is imported to override variables."""
    top = source.dotted.partition(".")[0]
    is_known = top in sys.stdlib_module_names or frame.solver.catalog.covers(top)
    return not is_known and any(type(module.body[n]) is forms.Assign for n in module.bindings[name])


def _is_passed_on(frame: Frame, module: ModuleScope, name: str, seen: set[ModuleScope]) -> bool:
    """Whether a module only imports the name, from those that were looked at."""
    inner = frame.lazy(module, 0)
    return all(
        type(each := module.body[n]) is forms.ImportFrom
        and scope_of(frame, import_module(inner, each.dotted, each.level)) in seen
        for n in module.bindings.get(name, ())
    )


def _surely_lists(frame: Frame, scope: ModuleScope, name: str) -> bool:
    listed = v.only(names.global_value(frame, scope, "__all__"), k.Sequence)
    items = (item[0] for item in listed.items if len(item) == 1) if listed else ()
    return any(v.is_constant(atom) and atom.literal == name for atom in items)


def _exports(frame: Frame, scope: ModuleScope, name: str) -> bool:
    if "__all__" not in scope.bindings or name == "__all__":
        return not name.startswith("_")
    listed = names.global_value(frame, scope, "__all__")
    exported = join_all(elements_of(a.items) if type(a) is k.Sequence else (a,) for a in listed)
    return any(not v.is_constant(atom) or atom.literal == name for atom in exported)
