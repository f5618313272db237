"""What a library runs of the things that it is given: functions, and objects' special methods."""

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.model import Argument
from flake8_effects.catalog.protocols import using
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import elements_of, join, join_all
from flake8_effects.inference.libraries import results
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.lookup import hierarchy
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.objects import calls, consuming, implicit_calls
from flake8_effects.inference.solver.arguments import ANY_ARGUMENTS, Args
from flake8_effects.inference.solver.frame import Frame

_FUNCTIONS = (k.Function, k.Wrapped, k.BoundMethod, k.LibraryMethod, k.Partial)
_WALKING = frozenset({"any", "iterate", "mapping", "search"})
_HARMLESS = frozenset({"pure", "read", "read-file"})


def call_back(call: Invocation, argument: Argument) -> None:
    """Runs an argument that the model lists in `calls`."""
    frame, callee = call.frame, v.present(call.find(argument))
    if argument.keywords == ("*",):
        callee = v.of_kind(callee, k.Routine)
    if not callee:
        return
    passed = _passed_to(call, argument)
    seen, passing = len(frame.changes), call.entry.passing
    # One that is handed the rest of the arguments is run once.
    run = calls.call_if_given if passing and passing[-1].name == "rest" else calls.call_repeatedly
    result = run(frame, callee, passed, call.at)
    frame.postponed = tuple(dict.fromkeys([*frame.postponed, *frame.changes[seen:]]))
    # The library may keep the function, and call it once its objects have been filled.
    frame.defer(callee, passed, call.at, outlives=call.entry.options.get("waits") is False)
    package = call.label.partition(".")[0]
    for cls in hierarchy.project_classes(callee):
        if any(base.partition(".")[0] == package for base in hierarchy.library_bases(frame, cls)):
            for pattern in ("[!_]*", "__call__"):
                implicit_calls.run_overrides(frame, result, pattern, call.at)
    if any(_may_hide_a_function(frame, atom) for atom in callee):
        frame.note(BEHAVIOURS["probably-read"]._replace(effects=()), call.label, call.at)
    call.called = join(call.called, result)


def _may_hide_a_function(frame: Frame, atom: Atom, is_held: bool = False) -> bool:
    """Whether it is, or holds, what may be data and may be a function that cannot be followed."""
    match atom:
        case k.Sequence():
            return any(_may_hide_a_function(frame, a, True) for a in elements_of(atom.items))
        case k.Mapping():
            held = join_all([*atom.values, atom.other_values])
            return any(_may_hide_a_function(frame, each, True) for each in held)
        case k.LibraryObject():
            models = frame.solver.catalog.calls(atom.type_name, "__call__")
            return any(each.calls or not _HARMLESS.issuperset(each.does) for each in models)
    # A tool's arguments are JSON, and what else is passed in is the caller's to answer for.
    return is_held and type(atom) is k.Unknown and atom.marks & m.OWNED != m.ARGUMENT


def _passed_to(call: Invocation, callback: Argument) -> Args:
    passing = call.entry.passing
    if passing is None:
        return ANY_ARGUMENTS
    fixed = tuple(results.evaluate(call, s) or v.ANYTHING for s in passing if s.name != "rest")
    if len(fixed) == len(passing):
        return Args(fixed)
    rest = call.args.rest(0 if callback.position is None else callback.position + 1)
    keywords = {name: held for name, held in rest.keywords.items() if name not in callback.keywords}
    return Args(fixed + rest.items, keywords, rest.more)


def hand_over(call: Invocation) -> None:
    """A library may use what it is given in any way that the model's `uses` leaves open."""
    entry, args, frame = call.entry, call.args, call.frame
    if not entry.uses or not frame.solver.wants_effects:
        return
    is_passed_on = entry.stores or (entry.passing and entry.passing[-1].name == "rest")
    uses = tuple("special" if is_passed_on and each == "any" else each for each in entry.uses)
    walks = not _WALKING.isdisjoint(uses) and not _walks_nothing(call)
    for value in (*args.items, *args.keywords.values(), args.more):
        implicit_calls.may_run(frame, value, call.at, using(*uses))
        if walks:
            consuming.may_walk(frame, value, call.at)
    if walks and "iterate" in uses and len(args.items) == 1:  # `max(a, b)` walks neither
        consuming.walk_unknown(frame, args.items[0], call.at)
    if "any" in uses and "intrinsic" not in entry.options:
        implicit_calls.may_call(frame, other_functions(call), call.at)


def _walks_nothing(call: Invocation) -> bool:
    """`next` is judged as the one step that it takes."""
    intrinsic = call.entry.options.get("intrinsic")
    return intrinsic == "next" or (intrinsic == "iterator" and call.is_dropped)


def use_results(call: Invocation, result: Value) -> None:
    """Keys, and what an iterable yields, are compared and hashed as the arguments are."""
    uses = [each for each in call.entry.uses if each in ("compare", "hash")]
    if uses:
        implicit_calls.may_run(call.frame, call.called + result, call.at, using(*uses))


def other_functions(call: Invocation) -> Value:
    """The functions among the arguments, but for those that the model accounts for."""
    args, entry = call.args, call.entry
    given = [atom for value in (*args.items, *args.keywords.values(), args.more) for atom in value]
    if not any(atom.inner & m.HOLDS_OBJECTS for atom in given):
        return ()
    returned = [shape.argument for shape in (entry.returns, *entry.returns.parts) if shape.argument]
    named = {atom for argument in (*entry.calls, *returned) for atom in call.find(argument)}
    return functions_in(call.frame, tuple(atom for atom in given if atom not in named))


def functions_in(frame: Frame, value: Value) -> Value:
    found = dict.fromkeys([each for atom in value for each in _callables_in(atom)])
    return tuple(a for a in found if type(a) is not k.LibraryName or _acts(frame, a))


@memoised
def _callables_in(atom: Atom) -> Value:
    if isinstance(atom, (*_FUNCTIONS, k.LibraryName)):
        return (atom,)
    if type(atom) is k.LibraryObject:  # an expression that was built around a function
        return v.of_kind(atom.held, k.Function)
    if not isinstance(atom, k.Container | k.Run) or not atom.inner & m.HOLDS_OBJECTS:
        return ()
    return tuple(
        dict.fromkeys(each for part in atom.parts for a in part for each in _callables_in(a))
    )


def _acts(frame: Frame, function: k.LibraryName) -> bool:
    """Most names that are handed over are constants or types, such as `numpy.float32`."""
    catalog = frame.solver.catalog
    owner, _, name = catalog.canonical(function.dotted).rpartition(".")
    is_class = name[:1].isupper()
    return not is_class and any(set(each.does) - _HARMLESS for each in catalog.calls(owner, name))
