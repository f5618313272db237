"""Values of unknown type, and libraries with no model. A name may accuse; nothing acquits."""

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join, normalise
from flake8_effects.inference.domain.marks import Marks
from flake8_effects.inference.heuristics import unmodelled
from flake8_effects.inference.lookup import annotations
from flake8_effects.inference.lookup.search import files_that, load_module
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.objects import attributes, calls, container_methods
from flake8_effects.inference.solver.arguments import ANY_ARGUMENTS, Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope, ModuleScope
from flake8_effects.project.mentions import GROWERS
from flake8_effects.project.questions import UnitsMentioning
from flake8_effects.results import Behaviour, Qualifier
from flake8_effects.syntax.queries import describe, last_name
from flake8_effects.taxonomy import SideEffectClass

_CALLBACKS = (k.Function, k.BoundMethod, k.Partial, k.Wrapped, k.LibraryMethod)
_CHANGES_A_CONTAINER = frozenset(
    {"append", "extend", "setdefault", "sort", "popitem", "discard", "move_to_end"}
)
_MAX_LOOKALIKES = 4
_SHORT_CHAIN, _WHOLE_CHAIN = 4, 12


def note(frame: Frame, label: str, at: int) -> None:
    frame.note(unmodelled.UNKNOWN, label, at)


def note_broken(frame: Frame, atom: k.Broken, at: int) -> None:
    if frame.solver.program.tree.package_of(atom.path):  # as with no source
        note(frame, frame.solver.program.tree.module_name(atom.path), at or frame.scope.at)
        return
    broken = Behaviour((), SideEffectClass.INDETERMINATE, Qualifier.LIMIT, True, atom.cause)
    frame.note(broken, atom.path, at or frame.scope.at)


def _chain(head: str, name: str, longest: int) -> str:
    """A chain of names, kept short so that it cannot grow in a loop."""
    parts = f"{head}.{name}".split(".")
    return ".".join(parts if len(parts) <= longest else [parts[0], "*", *parts[-2:]])


def longest_chain(frame: Frame) -> int:
    return _WHOLE_CHAIN if frame.solver.program.tree.settings.is_drafting else _SHORT_CHAIN


@memoised
def member(owner: Atom, name: str, longest: int = _SHORT_CHAIN) -> Value:
    # A method changes the copy itself, and any other attribute is a part of it.
    own = owner.marks & m.INHERITED if name in GROWERS else m.of_parts(owner.marks)
    marks = own | owner.marks & (m.REMOTE | m.UNTYPED)
    is_a_holder = isinstance(owner, k.LibraryObject | k.Container) and name not in GROWERS
    marks |= m.only_if(is_a_holder and owner.inner & m.OWNED and not own & m.OWNED, m.MAYBE_SHARED)
    match owner:
        case k.Data() if owner.marks & m.RECORD:
            return (owner,)
        case k.Foreign() if not owner.marks & m.UNTYPED:
            return (k.Foreign(_chain(owner.chain, name, longest), marks),)
        case k.LibraryObject():
            return (k.Foreign(_chain(owner.type_name, name, longest), marks | m.REMOTE),)
    return (k.Foreign(name, marks | m.UNTYPED),)


def as_value(value: Value) -> Value:
    """An attribute that is not called at once keeps its name only if it may be a method."""
    for atom in value:
        if atom.marks & m.UNTYPED:
            return normalise([_as_value(each) for each in value])
    return value


def _as_value(atom: Atom) -> Atom:
    is_method = type(atom) is k.Foreign and unmodelled.says_it_mutates(atom.chain)
    return k.Unknown(atom.marks & m.INHERITED) if atom.marks & m.UNTYPED and not is_method else atom


@memoised
def part(atom: Atom) -> Value:
    """An element of a value that is not understood."""
    marks = m.of_parts(atom.marks)
    if type(atom) is k.Data and atom.marks & m.MAY_BORROW:
        return (k.Data(marks),)
    if isinstance(atom, k.Data | k.Broken):
        return (atom,)
    if type(atom) is k.Foreign and not atom.marks & m.UNTYPED:
        return (atom.with_marks(marks),)
    return v.unknown(marks | m.only_if(type(atom) is k.LibraryName, m.SHARED))


def call(frame: Frame, atom: Atom, args: Args, at: int) -> Value:
    if type(atom) is k.Broken:
        tree = frame.solver.program.tree
        if args.form and tree.package_of(atom.path):  # as with no source
            dotted = f"{tree.module_name(atom.path)}.{last_name(args.form.callee)}"
            return call(frame, k.Foreign(dotted, m.REMOTE), args, at)
        note_broken(frame, atom, at)
        return (atom,)
    chain = (
        atom.chain
        if type(atom) is k.Foreign
        else atom.dotted
        if type(atom) is k.LibraryName
        else ""
    )
    name = "" if chain.endswith(")") else chain.rpartition(".")[2]
    is_typed = bool(name) and not atom.marks & m.UNTYPED
    written = describe(args.form.callee) if args.form else name or "a callback"
    label = chain if is_typed else written
    if (registered := frame.solver.libraries.register_by_shape(frame, name, args, at)) is not None:
        return registered
    is_method = type(atom) is k.Foreign or chain.count(".") > 1
    if is_method and (result := _as_plain_method(frame, atom, name, args, at)):
        return result
    if not is_typed and (guessed := _call_lookalikes(frame, atom, name, args, at)):
        note(frame, label, at)
        return guessed
    frame.note(*unmodelled.suspicion(atom, name, label, args, frame.given.values()), at)
    call_callbacks(frame, args, at)
    if is_typed:
        return unmodelled.result_of(atom, chain, args)
    return v.unknown(args.derived() | atom.marks & m.DERIVED)


def call_callbacks(frame: Frame, args: Args, at: int) -> None:
    """What is handed to unknown code may well be called."""
    callbacks = tuple(atom for atom in args.everything() if isinstance(atom, _CALLBACKS))
    if callbacks and frame.solver.wants_effects:
        calls.call(frame, callbacks, ANY_ARGUMENTS, at)


def _as_plain_method(frame: Frame, atom: Atom, name: str, args: Args, at: int) -> Value:
    """The result of a method that only `str`, `list` or `dict` plausibly has."""
    if name in container_methods.ONLY_ON_TEXT or (name == "join" and _is_given_texts(args)):
        return container_methods.call(frame, v.any_text(atom.marks & m.DERIVED), name, args, at)
    if name in ("items", "keys", "values"):
        held = v.part_of(atom, annotations.any_container("dict"))
        return container_methods.call(frame, held, name, args, at)
    is_sure = name in _CHANGES_A_CONTAINER
    if atom.marks & m.UNTYPED and (is_sure or name in unmodelled.MAY_CHANGE_A_CONTAINER):
        container_methods.call(frame, (k.Data(atom.marks & m.INHERITED),), name, args, at)
        return v.unknown(atom.marks & m.INHERITED) if is_sure else ()
    return ()


def _is_given_texts(args: Args) -> bool:
    """A thread, a path or a table is not joined with one generator or list."""
    only = v.only(args.get(0), k.Sequence) if len(args.items) == 1 and not args.keywords else None
    return only is not None and (
        only.kind == "iterator" or not only.inner & (m.HOLDS_UNKNOWN | m.HOLDS_OBJECTS)
    )


def _call_lookalikes(frame: Frame, atom: Atom, name: str, args: Args, at: int) -> Value:
    """Follow a distinctive method name into the few project classes that define it."""
    if not unmodelled.is_distinctive(name) or frame.solver.purpose.runs_setup_code:
        return ()
    paths = files_that(frame, "defines", name, frame.scope)
    if len(paths) > _MAX_LOOKALIKES:
        return ()
    owners = []
    for path in paths:
        keys = [key for key in frame.ask(UnitsMentioning(path, "defines", name)) if "." in key]
        module = load_module(frame, path) if keys else None
        if isinstance(module, ModuleScope):
            owners += [module.stubs[key].scope for key in keys]
    found = [cls for cls in dict.fromkeys(owners) if isinstance(cls, ClassScope)]
    if not found or len(found) > _MAX_LOOKALIKES:
        return ()
    return join(call_on_each(frame, found, atom.marks & m.INHERITED, name, args, at), v.ANYTHING)


def call_on_each(
    frame: Frame, classes: list[ClassScope], marks: Marks, name: str, args: Args, at: int
) -> Value:
    instances = tuple(k.Instance(cls, marks | m.UNTRACKED) for cls in classes)
    return calls.call(frame, attributes.read(frame, instances, name, at), args, at)


def call_abstract(frame: Frame, function: FunctionScope, at: int) -> Value:
    """A method that nothing in the project implements."""
    frame.note(unmodelled.of_abstract_method(function.name), function.qualname, at)
    return annotations.as_result_of(frame, v.ANYTHING, function)
