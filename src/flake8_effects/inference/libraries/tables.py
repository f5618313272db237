"""The tables that a modelled call touches: by name, or by the class that an ORM maps to one."""

from flake8_effects.catalog.holes import TEXT
from flake8_effects.catalog.statements import target
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import elements_of
from flake8_effects.inference.domain.strings import texts_in
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.libraries.rows import OWNER
from flake8_effects.inference.lookup import hierarchy
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import ClassScope
from flake8_effects.results import MUTATING, Access, Behaviour, Qualifier, qualified
from flake8_effects.taxonomy import Effect


def touched(call: Invocation, behaviour: Behaviour) -> Behaviour:
    given = call.given("table")
    writes_a_file = "target" in call.entry.arguments and Effect.NETWORK not in behaviour.effects
    if given and not writes_a_file:
        behaviour = _on_tables(call.frame, given, behaviour)
    is_row = any(each.kind == "table" for each in behaviour.targets)
    if is_row and behaviour.qualifiers & Qualifier.OVERWRITES and call.args.derived() & m.RANDOM:
        # Under a fresh key, it is another row each time.
        return qualified(behaviour, Qualifier.ALTERS)
    return behaviour


def _on_tables(frame: Frame, given: Value, behaviour: Behaviour) -> Behaviour:
    access: Access = "write" if behaviour.side_effect_class in MUTATING else "read"
    access = "delete" if Effect.DESTRUCTIVE in behaviour.effects else access
    names = _names(frame, given) or [TEXT]
    targets = dict.fromkeys([target(name, access) for name in names])
    return behaviour._replace(targets=(*behaviour.targets, *targets))


def _names(frame: Frame, value: Value) -> list[str]:
    return [name for atom in value for name in _names_of(frame, atom)]


def _names_of(frame: Frame, atom: Atom) -> list[str]:
    match atom:
        case k.Instance() if OWNER in atom.names:
            return _names(frame, atom.field(OWNER))
        case k.Class() | k.Instance():
            return [_mapped_to(frame, atom.scope)]
        case k.Sequence():
            return _names(frame, v.part_of(atom, elements_of(atom.items)))
        case k.LibraryObject() if atom.held:  # text among it is a piece of SQL
            return _names(frame, tuple(each for each in atom.held if type(each) is not k.Text))
    return texts_in((atom,))


def _mapped_to(frame: Frame, cls: ClassScope) -> str:
    """Where the class does not say, its own name stands for the one that the ORM derives."""
    is_named = "__tablename__" in cls.assigned
    return (is_named and v.only_text(hierarchy.own_member(frame, cls, "__tablename__"))) or cls.name
