"""Running the code that may register tools or make claims, and collecting what it registers."""

from collections.abc import Callable, Collection
from functools import cache, partial
from typing import NamedTuple

from flake8_effects.declarations.searching import Search
from flake8_effects.inference import annotations, classes
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Frame
from flake8_effects.inference.nodes import Node, Registration, reachable
from flake8_effects.inference.roots import OPTIONAL_STEPS, Evaluator
from flake8_effects.inference.scopes import FunctionScope, Scope
from flake8_effects.inference.seeds import (
    REGISTERING_CALLS,
    calls_by_name,
    seeds_in,
)
from flake8_effects.inference.values import Value
from flake8_effects.inference.walking import calls_in_header, forms_in, last_name
from flake8_effects.syntax.forms import Form

_OVERRIDES = ("tool", "add_tool", "__init__", "decorator", "from_function")
_MAX_CLIMB = 4
_STEPS = 40_000  # for a function that is run whole


class Found(NamedTuple):
    registration: Registration
    place: tuple[Scope, int]  # where the claim is reported
    start: Scope | None  # the function that was run for any arguments to find it
    through: frozenset[Scope]


class SetupRunner:
    def __init__(self, evaluator: Evaluator, search: Search) -> None:
        self._evaluator = evaluator
        self._tree = evaluator.world.tree
        self._search = search
        self._started: set[object] = set()
        self._decorated: set[FunctionScope | None] = set()
        self._shared_handlers: set[object] = set()  # of tools that are classes
        self.found: list[Found] = []
        self.abandoned: list[Scope] = []  # set-up code that passes the budget

    def run(self) -> None:
        for path, key in self._search.candidates():
            if outer := self._search.load(path, key):
                self._run_unit(outer)
        self.found = [
            each
            for each in _most_specific(self.found)
            if each.start is None or _handler(each) not in self._shared_handlers
        ]

    def _run_unit(self, outer: Scope) -> None:
        if isinstance(outer, FunctionScope) and outer.form["decorators"]:
            self._collect(
                self._evaluator.run_statement(*outer.module.stubs[outer.unit]), outer, None
            )
        for scope in outer.with_descendants():
            seeds = seeds_in(scope)
            if isinstance(scope, FunctionScope) and seeds:
                self._run_function(scope, 0)
            for index, statement in seeds:
                if not isinstance(scope, FunctionScope):
                    self._run_statement(scope, index, statement)
                elif statement[0] == "def" and scope.function(statement[2]) not in self._decorated:
                    self._collect(
                        self._evaluator.run_statement(scope, index, statement), scope, scope
                    )

    def _run_statement(self, scope: Scope, index: int, statement: Form) -> None:
        statement = _with_its_loop(scope, index, statement)
        if id(statement) not in self._started:
            self._started.add(id(statement))
            self._collect(self._evaluator.run_statement(scope, index, statement), scope, None)

    def _run_function(self, scope: FunctionScope, height: int) -> None:
        if scope in self._started:
            return
        self._started.add(scope)
        node = self._evaluator.run_function(scope, limit=OPTIONAL_STEPS if height else _STEPS)
        if node is None and height:
            return
        found = self._collect(node, scope, scope) if node else self._run_seeds(scope)
        takes_arguments = len(scope.parameters) > bool(scope.receiver)
        is_unsettled = any(map(_is_vague, found)) if found else _calls_a_registrar(scope)
        if takes_arguments and height < _MAX_CLIMB and is_unsettled:
            self._run_callers(scope, height + 1)
            self._run_for_each_subclass(scope, found)

    def _run_seeds(self, scope: FunctionScope) -> list[Found]:
        """For a function that does too much else: only the statements that may register."""
        seeds = {
            id(whole := _with_its_loop(scope, *seed)): (seed[0], whole) for seed in seeds_in(scope)
        }
        nodes = (self._evaluator.run_statement(scope, *seed) for seed in seeds.values())
        return [each for node in nodes for each in self._collect(node, scope, scope)]

    def _run_callers(self, callee: FunctionScope, height: int) -> None:
        """A function that registers what it is given is run again from where it is called."""
        is_constructor = callee.name == "__init__" and callee.parent is not None
        name = callee.parent.name if is_constructor and callee.parent else callee.name
        for path, key in self._search.units_calling(name):
            if self._tree.standing(path) not in ("", self._tree.standing(callee.module.path)):
                continue
            outer = self._search.load(path, key)
            for scope in outer.with_descendants() if outer else ():
                for index, statement in calls_by_name(scope).get(name, ()):
                    if isinstance(scope, FunctionScope):
                        self._run_function(scope, height)
                    else:
                        self._run_statement(scope, index, statement)

    def _run_for_each_subclass(self, scope: FunctionScope, found: list[Found]) -> None:
        """Where the tool is a parameter's class, each concrete subclass is one tool."""
        if not found or any(
            v.only_text(each.registration.name) or not each.registration.name for each in found
        ):
            return
        for name, _, annotation, _ in scope.form["params"]:
            if annotation is None:
                continue
            work = lambda frame, form=annotation: _concrete_instances(frame, scope, form)  # noqa: E731
            node = self._evaluator.discover(("concrete", scope, name), scope, 0, work)
            instances = node.value if node else ()
            for atom in instances:
                special = self._evaluator.run_function(scope, ((name, (atom,)),))
                cls = atom.tag[0]
                for each in _registrations_of(cls, special) if special else ():
                    self._shared_handlers.add(_handler(each))
                    self.found.append(each._replace(place=(cls, cls.at)))

    def _collect(self, node: Node | None, scope: Scope, start: Scope | None) -> list[Found]:
        if node is None:
            self.abandoned.append(scope)
            return []
        found = _registrations(node, start)
        self.found += found
        self._decorated.update(each.registration.setting.decorating for each in found)
        return found


def _with_its_loop(scope: Scope, index: int, statement: Form) -> Form:
    """A loop is run whole, so that each round keeps its own values."""
    top = scope.body[index]
    return top if any(True for _ in forms_in(top, "for")) else statement


def _concrete_instances(frame: Frame, scope: FunctionScope, annotation: Form) -> Value:
    declared = annotations.declared(frame, annotation, scope, header=True)
    below = [
        a
        for each in declared
        if each.kind == v.OBJECT
        for a in classes.subclasses(frame, each.tag[0])
    ]
    leaves = [a.tag for a in below if a.kind == v.CLASS and not classes.subclasses(frame, a.tag)]
    return tuple(v.make(v.OBJECT, (cls, ()), (), v.UNTRACKED | v.SHARED) for cls in leaves)


def _registrations_of(cls: Scope, root: Node) -> list[Found]:
    """A tool is asked for its name or function, and kept by its handler. A helper is not both."""
    is_asked = any(node.key[:2] == ("definers", cls) for node in reachable(root))
    found = _registrations(root, None) if is_asked else []
    return [each for each in found if _keeps(each.registration.handler, cls)]


def _keeps(value: Value, cls: Scope, depth: int = 4) -> bool:
    return any(
        (atom.kind == v.OBJECT and atom.tag[0] is cls)
        or (depth > 0 and any(_keeps(part, cls, depth - 1) for part in atom.parts))
        for atom in value
    )


def _calls_a_registrar(scope: Scope) -> bool:
    calls = (call for _, statement in seeds_in(scope) for call in calls_in_header(statement))
    return any(last_name(call[1]) in REGISTERING_CALLS and call[2] for call in calls)


def _has_unknown(value: Value, depth: int = 6) -> bool:
    return any(
        atom.kind in (v.UNKNOWN, v.FOREIGN)
        or atom.marks & v.UNTRACKED
        or (atom.kind == v.STR and not v.is_constant(atom))
        or (atom.kind == v.BOOL and atom.tag is None)
        or (depth > 0 and any(_has_unknown(part, depth - 1) for part in atom.parts))
        for atom in value
    )


def _is_vague(found: Found) -> bool:
    _, handler, name, hints, _, _ = found.registration
    return _has_unknown(handler) or _has_unknown(name) or _has_unknown(hints, 1)


def _registrations(root: Node, start: Scope | None) -> list[Found]:
    """Everything that a root registers, with where each claim stands."""
    if not root.registers:
        return []
    found, deferred = [], cache(partial(_deferred, root))
    pending: list[tuple[Node, FunctionScope | None, tuple[tuple[Scope, int], ...]]] = [
        (root, None, ())
    ]
    seen: set[tuple[Node, FunctionScope | None]] = set()
    for node, decorating, above in pending:
        for each in node.registrations:
            subject = decorating or each.setting.decorating
            calls = (*above, (node.scope, each.at))
            place = (subject, subject.at) if subject else _claiming_call(deferred, each, calls)
            each = each._replace(setting=each.setting._replace(decorating=subject))
            found.append(Found(each, place, start, frozenset(s for s, _ in calls)))
        for callee, at, setting in node.edges:
            key = (callee, decorating or setting.decorating)
            if callee.registers and key not in seen:
                seen.add(key)
                pending.append((*key, (*above, (node.scope, at))))
    return found


def _claiming_call(
    deferred: Callable[[], Collection[object]],
    registration: Registration,
    calls: tuple[tuple[Scope, int], ...],
) -> tuple[Scope, int]:
    function = classes.first_function(registration.handler)
    if function and function.form["decorators"] and function in deferred():
        return function, function.at
    outside = [
        (scope, at)
        for scope, at in calls
        if not (scope.name in _OVERRIDES and isinstance(scope, FunctionScope) and scope.owner)
    ]
    return (outside[1:] or calls)[-1]


def _deferred(root: Node) -> set[FunctionScope | None]:
    """The functions that a decorator put in a registry, or in an object, which this root reads."""
    nodes = reachable(root)
    uses = (node for node in nodes if node.key[0] == "registry use")
    stored = {edge.setting.decorating for use in uses for edge in use.edges if edge.node.registers}
    return stored | {a.tag[0] for node in nodes for a in node.value if classes.instance_behind(a)}


def _most_specific(found: list[Found]) -> list[Found]:
    """Drop what a function gave for any arguments, where its callers gave the real ones."""
    better: dict[Scope, set[object]] = {}
    for each in found:
        # A function also registers through the closure that it returns.
        closures = (s for s in each.through if isinstance(s, FunctionScope) and not s.is_outermost)
        for scope in {*each.through, *(s.parent for s in closures if s.parent)} - {each.start}:
            better.setdefault(scope, set()).add(_handler(each))
    kept = []
    for each in found:
        others = better.get(each.start) if each.start else None
        function = classes.first_function(each.registration.handler)
        wraps_unknown = function is not None and "wraps" in function.decorator_names
        is_named = not _has_unknown(each.registration.name) and not wraps_unknown
        if not others or (_handler(each) not in others and _handler(each) and is_named):
            kept.append(each)
    return kept


def _handler(found: Found) -> object:
    registration = found.registration
    if registration.kind == "definition":
        return v.only_text(registration.name)
    return classes.first_function(registration.handler)
