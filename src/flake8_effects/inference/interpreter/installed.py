"""Giving dependencies' names their source, in what set-up code has left for a tool.

Tools are found with no dependency read, so that what is installed cannot change which there are.
"""

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join_all
from flake8_effects.inference.interpreter import definitions
from flake8_effects.inference.lookup import hierarchy, imports
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.nodes import Key, Node
from flake8_effects.inference.symbols.scopes import FunctionScope
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import last_name

# A chain of names does not tell an object from what these give.
_HIDDEN_STEPS = ("__iter__", "__aiter__", "__getitem__", "__await__")


def with_source(frame: Frame, value: Value) -> Value:
    known: dict[Atom, Value] = {}

    def of_atom(atom: Atom) -> Value:
        if atom not in known:
            if type(atom) is k.LibraryName:
                known[atom] = _named(frame, atom.dotted) or (atom,)
            elif type(atom) is k.Foreign:
                known[atom] = _instance(frame, atom) or (atom,)
            elif type(atom) is k.Wrapped and (position := _installed_decorator(frame, atom)) >= 0:
                assert atom.origin
                key = _Redecorated(atom.origin, position, of_value(atom.callee))
                known[atom] = frame.look_up(key, atom.origin)
            else:
                parts = tuple(map(of_value, atom.parts))
                known[atom] = (atom if parts == atom.parts else atom.with_parts(parts),)
        return known[atom]

    def of_value(value: Value) -> Value:
        each = [of_atom(atom) for atom in value]
        return value if each == [(atom,) for atom in value] else join_all(each)

    return of_value(value)


class _Redecorated(Key, frozen=True):
    scope: FunctionScope
    position: int  # among its decorators
    inner: Value

    def compute(self, node: Node) -> Value:
        frame = definitions.defining_frame(Frame(node, self.scope), self.scope)
        form = self.scope.form.decorators[self.position]
        return definitions.decorated_by(frame, self.scope, form, self.inner)


def _installed_decorator(frame: Frame, wrapped: k.Wrapped) -> int:
    """The position of the dependency's decorator that gave `wrapped`, or -1."""
    if wrapped.origin is None or wrapped.attributes or len(wrapped.additions) != 1:
        return -1
    ((does, label),) = wrapped.additions
    dotted = label.replace("()", "")
    if does != "unknown" or not imports.installed_package(frame, dotted)[0]:
        return -1
    written = (f.callee if type(f) is forms.Call else f for f in wrapped.origin.form.decorators)
    positions = [n for n, each in enumerate(written) if dotted.endswith(f".{last_name(each)}")]
    return positions[0] if len(positions) == 1 else -1


def _named(frame: Frame, dotted: str) -> Value:
    module, rest = imports.installed_package(frame, dotted)
    value: Value = (module,) if module else ()
    for name in rest:
        owner = v.only(value, k.Module)
        value = imports.member(frame, owner, name) if owner else ()
    return value


def _instance(frame: Frame, atom: k.Foreign) -> Value:
    dotted, called, rest = atom.chain.partition("()")
    is_made = called and not rest and not atom.marks & m.UNTYPED and "*" not in dotted
    cls = v.only(_named(frame, dotted), k.Class) if is_made else None
    ancestors = hierarchy.ancestors(frame, cls.scope) if cls else ()
    if cls is None or any(name in each.bindings for each in ancestors for name in _HIDDEN_STEPS):
        return ()
    return v.any_instance(cls.scope, atom.marks & m.INHERITED)
