"""Which changes to memory are housekeeping: by their shape, and only last by a name."""

from typing import Literal

from flake8_effects.catalog import housekeeping_names
from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.heuristics import lazy_init
from flake8_effects.inference.heuristics.excuses import Excuses, Ruling, excused, proven
from flake8_effects.inference.heuristics.stored_values import is_a_time
from flake8_effects.inference.solver.facts import Fact, MemoryChange
from flake8_effects.inference.symbols.dataflow import assigned_to, parameters_behind, sources_of
from flake8_effects.inference.symbols.scopes import FunctionScope
from flake8_effects.results import Behaviour, Housekeeping, Qualifier
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import forms_in, names_in, root_name

# A helper fills what it found unset, or reads the clock. Any function renews what is too old.
Role = Literal["", "loader", "timer", "refresher"]
_CACHES, _COUNTERS = Housekeeping.CACHES, Housekeeping.COUNTERS
_UNREPEATABLE = m.RANDOM | m.TALLY
_FILE_TIMES = ("st_mtime", "st_mtime_ns", "getmtime")
_ADDING_ONE = ("add", "append", "insert")
_ADDING_MANY = ("update", "extend")
_EVICTING = ("popitem", "pop", "del", "clear")


def judged(fact: Fact, change: MemoryChange, excuses: Excuses, role: Role) -> Behaviour:
    behaviour, unset = fact.behaviour, fact.circumstances.unset
    if ruling := _proof(change, unset, excuses):
        return proven(*ruling, behaviour)
    if not change.owner & m.SHARED:
        return behaviour
    if ruling := _telling_shape(change, unset):
        return excused(*ruling, behaviour, is_listed=True)
    named = _telling_name(behaviour, change, excuses)
    if not behaviour.qualifiers & Qualifier.CHOSEN_TARGET and (
        ruling := _telling_place(excuses, role)
    ):
        return excused(*ruling, behaviour, is_listed=bool(named) or ruling[0] == "set-up-once")
    return excused(*named, behaviour, is_listed=True) if named else behaviour


def filled_by(fact: Fact) -> str | None:
    """The state that a fact assigns, with none of the caller's own text."""
    change = fact.change
    if not isinstance(change, MemoryChange) or change.value is None:
        return None
    return None if _stores_input(change) else change.name or None


def notes_the_time(change: MemoryChange) -> bool:
    """In a place that the caller does not pick."""
    value = change.value
    is_plain = not change.how and not change.has_chosen_operand and change.owner & m.SHARED
    return bool(is_plain and value and is_a_time(value) and not v.marks_within(value) & m.INPUT)


def notes_a_moment(change: MemoryChange) -> bool:
    """The time now, or that at which a file last changed."""
    source, sources = assigned_to(change.scope, change.target), sources_of(change.scope)
    given = [source] if source else sources.get(change.name, [])
    behind = [*given, *(each for name in names_in(given) for each in sources.get(name, ()))]
    return notes_the_time(change) or any(
        each.name in _FILE_TIMES for each in forms_in(behind, forms.Attribute)
    )


def _proof(change: MemoryChange, unset: tuple[str, ...], excuses: Excuses) -> Ruling:
    value, is_shared = change.value, change.owner & m.SHARED
    if change.how == lazy_init.COUNTING and is_shared and not change.has_chosen_operand:
        return "counter", _COUNTERS
    if change.owner & m.SCRATCH:
        return "model", housekeeping_names.kind_of_state(change.type_name) or _CACHES
    is_unset = change.name in unset or change.name in excuses.filling
    if value and change.place != "entry" and is_unset and _is_lazy_value(change, value):
        return "lazy-singleton", _CACHES
    if not is_shared:
        return None
    if _is_a_token(change.added if change.how == "update" else value or ()):
        return "token-kept", Housekeeping.CREDENTIALS
    if value and not v.marks_within(value) & m.INPUT:
        if excuses.filling and is_a_time(value):
            return "lazy-singleton", _CACHES
        if excuses.filling.intersection(unset) and change.place != "entry" and _is_a_part(change):
            return "lazy-singleton", _CACHES
    return ("memo", _CACHES) if _is_memo(change, unset) else None


def _is_a_token(value: Value) -> bool:
    is_own = bool(value) and not v.marks_within(value) & m.INPUT
    return is_own and all(atom.inner & m.CREDENTIAL for atom in v.not_none(value) or value)


def _is_lazy_value(change: MemoryChange, value: Value) -> bool:
    """A flag that is raised once changes what happens next, so it is no singleton."""
    if change.how or all(v.is_constant(a) or type(a) is k.Bool or a is v.ABSENT for a in value):
        return False
    if not v.marks_within(value) & m.INPUT:
        return True
    # An argument's own field may be filled from the rest of that argument.
    source = assigned_to(change.scope, change.target)
    if source is None or change.owner & m.SHARED:
        return False
    return parameters_behind(change.scope, source) <= {root_name(change.target)}


def _is_a_part(change: MemoryChange) -> bool:
    """A client is kept with the event loop or the lock that it was made for."""
    return not change.how and all(
        type(atom) is k.LibraryObject and housekeeping_names.is_among(atom.type_name, "concurrency")
        for atom in change.value or v.NONE
    )


def _is_stamped(atom: Atom) -> bool:
    """A time and a result, as a cache keeps them to know their age."""
    if not c.is_tuple(atom) or len(atom.parts) != 2 or not any(map(is_a_time, atom.parts)):
        return False
    return not any(is_the_callers(each) for part in atom.parts for each in part)


def is_the_callers(atom: Atom) -> bool:
    """Whether it is the caller's own word or object, and not a result that came of one."""
    return bool(atom.marks & (m.INPUT if isinstance(atom, k.Scalar) else m.ARGUMENT))


def _is_memo(change: MemoryChange, unset: tuple[str, ...]) -> bool:
    scope, name, value = change.scope, change.name, change.value
    if change.how == "move_to_end":
        return True
    if name not in unset or not lazy_init.uses_entry(scope, name):
        return False
    if change.how in _EVICTING:  # making room in the cache that this function fills
        return lazy_init.fills(scope, name)
    if not value or change.how or not _follows_from_its_key(change, value):
        return False
    if _hands_out_a_name(change, value):
        return False
    # A record that is made from nothing is there to be filled, as a new account is.
    return change.is_private or not any(map(_is_blank, value))


def _hands_out_a_name(change: MemoryChange, value: Value) -> bool:
    """A serial number or a random name would not come out the same if it were dropped."""
    if any(isinstance(a, k.Scalar | k.LibraryObject) and a.marks & _UNREPEATABLE for a in value):
        return True
    source = assigned_to(change.scope, change.target)
    return source is not None and lazy_init.measures(change.scope, source, change.name)


def _follows_from_its_key(change: MemoryChange, value: Value) -> bool:
    scope, target = change.scope, change.target
    source = assigned_to(scope, target)
    if type(target) is not forms.Subscript or source is None or change.is_parameter:
        return False
    if not v.marks_within(value) & m.INPUT:
        return True
    receiver = scope.receiver or "" if isinstance(scope, FunctionScope) else ""
    return parameters_behind(scope, source, receiver) <= parameters_behind(scope, target.index)


def _is_blank(atom: Atom) -> bool:
    if isinstance(atom, k.Scalar):
        return v.is_constant(atom)
    is_record = c.is_mutable(atom) or (type(atom) is k.Instance and not atom.marks & m.UNTRACKED)
    return is_record and not _holds_a_result(atom)


def _holds_a_result(atom: Atom) -> bool:
    if isinstance(atom, k.Vague | k.LibraryObject | k.Run):
        return True
    return any(_holds_a_result(each) for part in atom.parts for each in part)


def _stores_input(change: MemoryChange) -> bool:
    """Whether the caller's own word is kept as it is. No cache or client needs that."""
    is_plain = (k.Scalar, k.Data, k.Unknown) if change.is_parameter else (k.Scalar,)
    return any(isinstance(a, is_plain) and a.marks & m.INPUT for a in change.value or change.added)


def _telling_shape(change: MemoryChange, unset: tuple[str, ...]) -> Ruling:
    value = change.value or change.added
    if change.how == lazy_init.COUNTING or (
        change.how == lazy_init.SUMMING and not v.marks_within(value) & m.INPUT
    ):
        return "tally", _COUNTERS
    if value and is_a_time(value) and not v.marks_within(value) & m.INPUT:
        return "timestamp", _COUNTERS
    if (
        change.value
        and all(map(_is_stamped, v.not_none(change.value) or v.NONE))
        and not change.is_parameter
    ):
        return "stamped", _CACHES
    if _fills_a_gap(change, unset):
        return "created-if-missing", _CACHES
    if change.name not in unset:
        return None
    if change.how in ("add", "append") and change.is_private:
        return "seen-set", _CACHES
    if change.how in _ADDING_ONE and not change.has_chosen_operand and _is_a_setting(change.added):
        return "created-if-missing", _CACHES
    if change.value and change.place == "entry" and _follows_from_its_key(change, change.value):
        return "created-if-missing", _CACHES
    return None


def _fills_a_gap(change: MemoryChange, unset: tuple[str, ...]) -> bool:
    """With an empty bucket, all at once, or for a batch of keys that were found missing."""
    if change.how == "setdefault":
        return bool(change.added) and all(c.is_mutable(a) and a.depth == 1 for a in change.added)
    if change.how in _ADDING_MANY:
        return change.name in unset and not change.has_chosen_operand
    is_a_result = change.value and not change.how and not change.is_parameter
    if not is_a_result or change.place != "entry" or any(map(is_the_callers, change.value or ())):
        return False
    is_fetched = all(map(_holds_a_result, change.value or ()))
    return is_fetched and change.name in lazy_init.sifted(change.scope)


def _is_a_setting(value: Value) -> bool:
    """As a folder for `sys.path` is. A number or a record may be the tool's work."""
    return bool(value) and all(type(a) is k.Text and not a.marks & _UNREPEATABLE for a in value)


def _telling_place(excuses: Excuses, role: Role) -> Ruling:
    if excuses.filling or role == "loader":
        return "set-up-once", _CACHES
    if excuses.is_on_error:
        return "error-path", _CACHES
    if excuses.is_constructing:
        return "constructor", _CACHES
    if role == "refresher":
        return "refresh", _CACHES
    return ("pacing", _COUNTERS) if role == "timer" else None


def _key_of(target: forms.Expression) -> str:
    """An entry with a fixed key is named by it, as a field is: `headers["Authorization"]`."""
    match target:
        case forms.Subscript(index=forms.Const(value=str(key))):
            return key
    return ""


def _telling_name(behaviour: Behaviour, change: MemoryChange, excuses: Excuses) -> Ruling:
    is_setting = _stores_input(change) and change.value is not None and change.place != "entry"
    names = (
        [change.name, *behaviour.targets[0].name.split(".")[:-3:-1]] if behaviour.targets else []
    )
    if key := _key_of(change.target):
        is_setting, names = _stores_input(change), [*names, key]
    if not is_setting and (
        kind := next(filter(None, map(housekeeping_names.kind_of_state, names)), None)
    ):
        return "target-name", kind
    return ("function-name", excuses.named) if excuses.named and not _stores_input(change) else None
