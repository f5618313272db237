"""Changes in place: an effect on shared objects, and a new value for fresh ones."""

from flake8_effects.catalog.names import is_housekeeping_name
from flake8_effects.inference import containers as c
from flake8_effects.inference import guards, instances
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Args, Env, Frame
from flake8_effects.inference.joins import join, normalise, repeat
from flake8_effects.inference.nodes import Node
from flake8_effects.inference.values import Atom, Value
from flake8_effects.inference.walking import describe, last_name
from flake8_effects.results import Behaviour, Qualifier
from flake8_effects.syntax.forms import Form
from flake8_effects.taxonomy import Effect, SideEffectClass

_REMOVING = frozenset({"pop", "remove", "discard", "del"})
_PERHAPS_SHARED = Behaviour(
    (), SideEffectClass.INDETERMINATE, Qualifier.PROBABLY_READS, True, "perhaps shared"
)
_GUESSED = Qualifier.HOUSEKEEPING | Qualifier.GUESSED


def marks_of(atom: Atom) -> int:
    named = atom.kind == v.OBJECT and is_housekeeping_name(atom.tag[0].name)
    if atom.kind == v.MAP and atom.parts[-1]:  # when each thing was last tried
        named = all(each.kind == v.NUMBER and each.marks & v.RANDOM for each in atom.parts[-1])
    # A tool gets its own copy of JSON, but not of a library's object.
    is_live = atom.kind == v.LIBRARY and atom.marks & v.ARGUMENT
    return atom.marks | (v.CACHE_NAMED if named else 0) | (v.SHARED if is_live else 0)


def note_change(
    frame: Frame,
    marks: int,
    target: Form,
    at: int,
    value: Value | None = None,
    how: str = "",
    given: Args | None = None,
) -> None:
    """Record a change to what outlives the call: an assignment of `value`, or the method `how`."""
    name = last_name(target)
    label = describe(target) + (f".{how}" if how.isidentifier() else f" {how or '='} ...")
    if marks & v.OWNED == v.UNSURE:
        frame.note(_PERHAPS_SHARED, label, at)
        return
    qualifiers, is_chosen = Qualifier.IN_MEMORY, bool(given and given.derived() & v.INPUT)
    if not marks & v.SHARED:
        qualifiers |= Qualifier.ARGUMENT
    if marks & v.SCRATCH or (marks & v.SHARED and guards.is_upkeep(frame, target, value, how)):
        qualifiers |= Qualifier.HOUSEKEEPING
    elif marks & v.SHARED and (
        is_housekeeping_name(name) or (marks & v.CACHE_NAMED and not _is_setting(target, value))
    ):
        qualifiers |= _GUESSED
    if v.marks_within(value or ()) & v.INPUT or (
        is_chosen and value is None and how not in _REMOVING
    ):
        qualifiers |= Qualifier.CHOSEN_TARGET
    elif is_chosen:
        qualifiers |= Qualifier.CHOSEN_KEY
    fills = value is not None and target[0] != "index" and not v.marks_within(value) & v.INPUT
    if fills and value and guards.mirrors_a_read(frame, name, value):
        qualifiers = qualifiers & ~Qualifier.GUESSED | Qualifier.HOUSEKEEPING
    behaviour = Behaviour((Effect.WRITE,), SideEffectClass.MUTATES_LOCAL, qualifiers)
    frame.note(behaviour, label, at, name if fills else "")


def _is_setting(target: Form, value: Value | None) -> bool:
    """Whether an attribute is set to the caller's own text, which no cache or client needs."""
    return target[0] == "attr" and any(a.kind <= v.STR and a.marks & v.INPUT for a in value or ())


def note_addition(frame: Frame, target: Form, addition: Atom) -> None:
    """Record what was put in a shared container, for those who read it elsewhere."""
    if frame.solver.is_setup:
        frame.node.stores += ((last_name(target), addition),)


def replace(frame: Frame, before: Value, after: list[Atom], form: Form | None) -> None:
    """The fresh objects that `form` gave have changed: for certain there, and maybe in aliases."""
    root = form[1] if form and form[0] == "attr" else form
    name = root[1] if root and root[0] == "name" and root[1] in frame.env else ""
    holder = frame.env.get(name, ())
    for old, new in zip(before, after, strict=True):
        # What is no news here may be news to an alias, which knew the object more exactly.
        if new is not old or (new.sites and not new.marks & v.OWNED):
            spread(frame, new, skip=name if root is form else "")
    if tuple(after) == before:
        return
    if name and root is form:
        frame.bind(name, normalise(after))
    elif (
        form
        and len(holder) == 1
        and holder[0].kind == v.OBJECT
        and not holder[0].marks & v.OWNED
        and instances.field_of(holder[0], form[2]) == before
    ):
        frame.bind(name, (instances.with_field(holder[0], form[2], normalise(after)),))


def spread(frame: Frame, new: Atom, skip: str = "") -> None:
    if not new.sites:
        frame.node.changes_unseen = True
        return
    frame.changes.append(new)
    bits = v.bloom(new.sites)
    done: dict[Atom, Atom] = {}
    frame.yielded = _also(frame.yielded, new, bits, done) if frame.yielded else ()
    for name, value in list(frame.env.items()):
        for atom in value:
            if atom.reach & bits and name != skip:
                updated = _also(value, new, bits, done)
                if updated != value:
                    frame.bind(name, updated)
                break


def _also(value: Value, new: Atom, bits: int, done: dict[Atom, Atom]) -> Value:
    """`value`, where whatever was created at the same place may now be `new`."""
    if not any([atom.reach & bits for atom in value]):
        return value
    result = []
    for atom in value:
        if atom.reach & bits and atom not in done:
            parts = tuple([_also(part, new, bits, done) for part in atom.parts])
            done[atom] = v.with_parts(atom, parts)
            if atom.kind == new.kind and atom.sites & new.sites and not atom.marks & v.OWNED:
                done[atom] = join((done[atom],), (new,))[0]
        result.append(done.get(atom, atom))
    return tuple(result)


def caught_up(frame: Frame, seen: int, value: Value) -> Value:
    """A value that no variable holds, after all but the first `seen` of the frame's changes."""
    for new in frame.changes[seen:]:
        value = _also(value, new, v.bloom(new.sites), {})
    return value


def has_changed_a_list(frame: Frame, seen: int, value: Value) -> bool:
    """Whether any change past those that were `seen` is to a list that `value` may be."""
    lists = [atom.sites for atom in value if atom.kind == v.SEQ and atom.tag == "list"]
    return any([new.sites & sites for sites in lists for new in frame.changes[seen:]])


def hand_back(frame: Frame, inputs: Env, at_exit: Env) -> None:
    """Record what a function did to the fresh objects that it was given."""
    if not frame.changes:
        return
    node = frame.node
    given = tuple(atom for value in inputs.values() for atom in value if atom.reach)
    by_site: dict[frozenset[v.Site], Value] = {}
    for new in frame.changes if given else ():
        by_site[new.sites] = join(by_site.get(new.sites, ()), (new,))
    node.changes = tuple(
        new for value in by_site.values() for new in value if _holds(given, new, set())
    )
    form = frame.scope.form  # type: ignore[attr-defined]
    if not form["is_generator"]:  # or it may have got only part of the way
        node.finals = tuple(
            (value, at_exit[name])
            for name, value in frame.given.items()
            if not form["locals"][name] and at_exit.get(name, value) != value
        )


def _holds(value: Value, new: Atom, seen: set[Atom]) -> bool:
    bits = v.bloom(new.sites)
    for atom in value:
        if atom.reach & bits and atom not in seen:
            seen.add(atom)
            if atom.sites & new.sites or any([_holds(part, new, seen) for part in atom.parts]):
                return True
    return False


def take_over(frame: Frame, callee: Node, args: Args) -> None:
    """Apply what a call did to this frame's objects."""
    exact = {}
    if args.form and callee.finals:
        _, function, positional, keywords, _ = args.form
        forms = [function[1] if function[0] == "attr" else function, *positional]
        forms += [form for _, form in keywords]
        names = [form[1] for form in forms if form[0] == "name"]
        names += (
            frame.scope.parameters[:1] if function[0] == "attr" and _is_super(function[1]) else []
        )
        finals = dict(callee.finals)
        exact = {name: finals[frame.env[name]] for name in names if frame.env.get(name) in finals}
    for atom in callee.changes:
        spread(frame, atom)
    for name, value in exact.items():
        frame.bind(name, value)


def _is_super(form: Form) -> bool:
    return form[:2] == ["call", ["name", "super"]]


def forget_contents(frame: Frame, given: tuple[Value, ...]) -> None:
    for value in given:
        for atom in value:
            if atom.marks & v.OWNED or not atom.sites:
                continue
            if atom.kind == v.OBJECT:
                spread(frame, v.make(v.OBJECT, (atom.tag[0], ()), (), v.UNTRACKED, atom.sites))
            elif atom.kind == v.MAP:
                spread(frame, c.with_entry(atom, v.ANY_TEXT, v.ANYTHING))
            elif (
                atom.kind == v.SEQ
                and atom.tag != "tuple"
                and atom.parts[-1:] != (repeat(v.ANYTHING),)
            ):
                spread(frame, v.with_parts(atom, (*atom.parts, repeat(v.ANYTHING))))
