"""From the dotted name in a conditional claim to the variable or attribute that it stands for."""

import re

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.evaluator import Evaluator
from flake8_effects.inference.registration.keys import DottedName
from flake8_effects.inference.solver.modes import Pin
from flake8_effects.inference.symbols.scopes import ModuleScope, Scope
from flake8_effects.syntax.source import SourceError


def pin_in(evaluator: Evaluator, scope: Scope, dotted: str) -> Pin | None:
    """The flag that a name leads to from a module, if that has the name's first part."""
    module, (owner, _, name) = scope.module, dotted.rpartition(".")
    if dotted.partition(".")[0] not in module.bindings:
        return None
    if not owner:
        return Pin("variable", name, module.path)
    node = evaluator.discover(DottedName(module, len(module.body), owner), module)
    return _pin_on(node.value if node else (), name)


def _pin_on(owner: Value, name: str) -> Pin:
    atoms = v.not_none(owner)
    if (module := v.only(atoms, k.Module)) and module.path:
        return Pin("variable", name, module.path)
    if len(atoms) == 1 and isinstance(atom := atoms[0], k.Instance | k.Class):
        return Pin("attribute", name, atom.scope.module.path, atom.scope.qualname)
    return Pin("guess", name)


def pin_named(evaluator: Evaluator, files: list[str], dotted: str) -> Pin | None:
    """The name may start with a module, or the end of its path, or with a class or a variable."""
    tree, parts = evaluator.program.tree, dotted.split(".")
    if parts[0] == "self" and len(parts) == 2:
        return Pin("any", parts[1])
    used = re.compile(rf"\b{parts[-1]}\b")
    own = [p for p in files if not tree.standing(p) and used.search(tree.source(p).searchable_text)]
    for length in range(len(parts) - 1, -1, -1):
        ending, rest = "/".join(["", *parts[:length]]), ".".join(parts[length:])
        for path in files if length else own:
            stem = "/" + tree.relative(path).removesuffix(".py").removesuffix("/__init__")
            if (not length or stem.endswith(ending)) and not tree.standing(path):
                module = _module(evaluator, path)
                if module and (pin := pin_in(evaluator, module, rest)):
                    return pin
    is_read = any(".".join(parts[-2:]) in tree.source(path).searchable_text for path in own)
    return Pin("guess", parts[-1]) if is_read else None


def _module(evaluator: Evaluator, path: str) -> ModuleScope | None:
    try:
        return evaluator.program.module(path)
    except SourceError:
        return None
