"""Changes to the call's own objects: no effect, but a new value for whatever may hold them."""

from flake8_effects.catalog.behaviours import local_doubt
from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Items, Value, bloom
from flake8_effects.inference.domain.lattice import join, normalise, repeat
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Env, Frame
from flake8_effects.inference.solver.nodes import Node
from flake8_effects.inference.symbols.scopes import FunctionScope, Sites
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Expression
from flake8_effects.syntax.queries import describe, is_name, root_name

# Among a frame's changes: any fresh value of unknown shape may now hold others' objects.
BORROWING = k.Data(m.MAY_BORROW)
_CHANGED_AFTERWARDS = local_doubt("changed after it was put in shared state")


def replace(frame: Frame, before: Value, after: list[Atom], form: Expression | None) -> None:
    """The fresh objects that `form` gave have changed: for certain there, and maybe in aliases."""
    root = form.owner if type(form) is forms.Attribute else form
    name = root.id if type(root) is forms.Name and root.id in frame.env else ""
    holder = v.only(frame.env.get(name, ()), k.Instance)
    is_entry = type(form) is forms.Subscript and type(form.owner) is forms.Name
    outer = frame.env.get(root_name(form) or "", ()) if form and is_entry else ()
    for old, new in zip(before, after, strict=True):
        if new is not old and new.marks & m.PUBLISHED and new.inner & m.INPUT:
            frame.note(_CHANGED_AFTERWARDS, describe(form) if form else "an object", frame.at)
        # What is no news here may be news to an alias, which knew the object more exactly.
        if new is not old or (new.sites and not new.marks & m.OWNED):
            spread(frame, new, skip=name if root is form else "")
    if tuple(after) == before:
        return
    if name and root is form:
        frame.bind(name, normalise(after))
    elif (
        type(form) is forms.Subscript
        and type(form.owner) is forms.Name
        and type(form.index) is forms.Const
    ):
        key, table = v.constant(form.index.value), v.only(outer, k.Mapping)
        if (
            table
            and len(before) == 1
            and not table.marks & m.OWNED
            and c.look_up(table, key) == before
        ):
            now = v.only(frame.env[form.owner.id], k.Mapping)
            frame.bind(form.owner.id, (c.with_entry(now or table, key, normalise(after)),))
    elif (
        type(form) is forms.Attribute
        and holder
        and not holder.marks & m.OWNED
        and holder.field(form.name) == before
    ):
        frame.bind(name, (holder.with_field(form.name, normalise(after)),))
    catch_up_with_postponed(frame)


def catch_up_with_postponed(frame: Frame) -> None:
    """What a task or a callback does to the call's objects may undo what was done since."""
    for new in frame.postponed:
        spread(frame, new)


def publish(frame: Frame, value: Value) -> None:
    """A store is judged by what it stores, so the caller's input must not get in afterwards."""
    for atom in value:
        if atom.reach and not atom.marks & (m.OWNED | m.PUBLISHED):
            if atom.sites and (c.is_mutable(atom) or type(atom) is k.Instance):
                spread(frame, atom.with_marks(atom.marks | m.PUBLISHED))
            for part in atom.parts:
                publish(frame, part)


def spread(frame: Frame, new: Atom, skip: str = "") -> None:
    if new is BORROWING:
        frame.changes.append(new)
        frame.yielded = _borrowing(frame.yielded)
        for name, value in list(frame.env.items()):
            frame.bind(name, _borrowing(value))
        return
    if not new.sites:
        frame.node.changes_unseen = True
        return
    frame.changes.append(new)
    bits = bloom(new.sites)
    frame.yielded = _also(frame.yielded, new, bits) if frame.yielded else ()
    for name, value in list(frame.env.items()):
        for atom in value:
            if atom.reach & bits and name != skip:
                updated = _also(value, new, bits)
                if updated != value:
                    frame.bind(name, updated)
                break


def _also(value: Value, new: Atom, bits: int) -> Value:
    """`value`, where whatever was created at the same place may now be `new`."""
    for atom in value:
        if atom.reach & bits:
            return tuple([_also_atom(a, new, bits) if a.reach & bits else a for a in value])
    return value


@memoised
def _also_atom(atom: Atom, new: Atom, bits: int) -> Atom:
    updated = atom.with_parts(tuple([_also(part, new, bits) for part in atom.parts]))
    is_alias = type(atom) is type(new) and atom.sites & new.sites and not atom.marks & m.OWNED
    return join((updated,), (new,))[0] if is_alias else updated


@memoised
def _borrowing(value: Value) -> Value:
    return tuple(map(_borrowing_atom, value))


def _borrowing_atom(atom: Atom) -> Atom:
    if atom.marks & m.OWNED:
        return atom
    if isinstance(atom, k.Data | k.Unknown):
        return atom.with_marks(atom.marks | m.MAY_BORROW)
    return atom.with_parts(tuple(map(_borrowing, atom.parts))) if atom.parts else atom


def caught_up(frame: Frame, seen: int, value: Value) -> Value:
    """A value that no variable holds, after all but the first `seen` of the frame's changes."""
    for new in frame.changes[seen:]:
        value = _borrowing(value) if new is BORROWING else _also(value, new, bloom(new.sites))
    return value


def catch_up(frame: Frame, seen: int, envs: list[Env]) -> None:
    """The same for environments that were set aside."""
    for env in envs if len(frame.changes) > seen else ():
        env.update({name: caught_up(frame, seen, value) for name, value in env.items()})


def has_changed_a_list(frame: Frame, seen: int, value: Value) -> bool:
    """Whether any change past those that were `seen` is to a list that `value` may be."""
    lists = [atom.sites for atom in value if type(atom) is k.Sequence and atom.kind == "list"]
    return any([new.sites & sites for sites in lists for new in frame.changes[seen:]])


def hand_back(frame: Frame, scope: FunctionScope, inputs: Env, at_exit: Env) -> None:
    """Record what a function did to the fresh objects that it was given."""
    if not frame.changes:
        return
    node = frame.node
    given = tuple(atom for value in inputs.values() for atom in value if atom.reach)
    by_site: dict[Sites, Value] = {}
    for new in frame.changes if given else ():
        by_site[new.sites] = join(by_site.get(new.sites, ()), (new,))
    node.changes = tuple(
        new for value in by_site.values() for new in value if holds(given, new, set())
    )
    if BORROWING in frame.changes and any(_borrowing(each) != each for each in inputs.values()):
        node.changes += (BORROWING,)
    if not scope.form.is_generator:  # or it may have got only part of the way
        node.finals = tuple(
            (value, at_exit[name])
            for name, value in frame.given.items()
            if not scope.form.locals[name] and at_exit.get(name, value) != value
        )


def holds(value: Value, new: Atom, seen: set[Atom]) -> bool:
    bits = bloom(new.sites)
    for atom in value:
        if atom.reach & bits and atom not in seen:
            seen.add(atom)
            if atom.sites & new.sites or any([holds(part, new, seen) for part in atom.parts]):
                return True
    return False


def take_over(frame: Frame, callee: Node, args: Args) -> None:
    """Apply what a call did to this frame's objects."""
    exact = {}
    if args.form and callee.finals:
        receiver = args.receiver_form()
        passed = [receiver or args.form.callee, *args.form.arguments]
        passed += [keyword.value for keyword in args.form.keywords]
        names = [form.id for form in passed if type(form) is forms.Name]
        if type(receiver) is forms.Call and is_name(receiver.callee, "super"):
            names += frame.scope.parameters[:1]
        # Two objects may look the same, and then it is not known which of them was changed.
        given = [*args.items, *args.keywords.values()]
        finals = {before: after for before, after in callee.finals if given.count(before) <= 1}
        exact = {name: finals[frame.env[name]] for name in names if frame.env.get(name) in finals}
    for atom in callee.changes:
        spread(frame, atom)
    for name, value in exact.items():
        frame.bind(name, value)
    if exact:
        catch_up_with_postponed(frame)


def open_up(frame: Frame, owner: Value) -> None:
    """Through `vars` or `__dict__`, anyone's objects may be put in an instance."""
    forget_contents(frame, (owner,))
    for atom in v.of_kind(owner, k.Instance):
        if atom.sites and not atom.marks & m.OWNED:
            spread(frame, k.Instance(atom.scope, m.UNTRACKED | m.HID_OTHERS, atom.sites))


def forget_contents(frame: Frame, given: Items) -> None:
    anything = repeat(v.ANYTHING)
    for atom in (atom for value in given for atom in value):
        if atom.marks & m.OWNED or not atom.sites:
            continue
        if type(atom) is k.Instance:
            spread(frame, k.Instance(atom.scope, m.UNTRACKED, atom.sites))
        elif type(atom) is k.Mapping:
            spread(frame, c.with_entry(atom, v.ANY_TEXT, v.ANYTHING))
        elif c.is_mutable(atom) and atom.parts[-1:] != (anything,):
            spread(frame, atom.with_parts((*atom.parts, anything)))
