"""Running the code that may register tools or make claims."""

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.evaluator import Evaluator
from flake8_effects.inference.heuristics.registration_sites import (
    is_cued,
    registration_sites,
    sets_hints,
)
from flake8_effects.inference.lookup import hierarchy
from flake8_effects.inference.registration.found import (
    Found,
    is_vague,
    most_specific,
    registrations,
    registrations_of,
)
from flake8_effects.inference.registration.keys import (
    OPTIONAL_STEPS,
    ConcreteClasses,
    OneStatement,
    WholeFunction,
)
from flake8_effects.inference.registration.search import Search
from flake8_effects.inference.registration.templates import Line
from flake8_effects.inference.solver.nodes import Node
from flake8_effects.inference.symbols.scopes import FunctionScope, Located, Position, Scope
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import calls_in_header, forms_in

_MAX_CLIMB = 4
_STEPS = 40_000  # for a function that is run whole


class SetupRunner:
    def __init__(self, evaluator: Evaluator, search: Search) -> None:
        self._evaluator = evaluator
        self._tree = evaluator.program.tree
        self._search = search
        self._started: set[FunctionScope | forms.Statement] = set()
        self._decorated: set[FunctionScope | None] = set()
        self._shared_handlers: set[object] = set()  # of tools that are classes
        self.found: list[Found] = []
        self.lines: dict[Scope, Line] = {}  # of those classes, up to the base that is served
        self.abandoned: list[Scope] = []  # set-up code that passes the budget

    def run(self) -> None:
        for path, key in self._search.candidates():
            if outer := self._search.load(path, key):
                self._run_unit(outer)
        self.found = [
            each
            for each in most_specific(self.found)
            if each.start is None or each.subject not in self._shared_handlers
        ]

    def _one(self, located: Located) -> Node | None:
        return self._evaluator.discover(OneStatement(located), located.scope)

    def _run_unit(self, outer: Scope) -> None:
        if isinstance(outer, FunctionScope) and outer.form.decorators:
            stub = outer.module.stubs[outer.unit]
            self._collect(self._one(stub), outer, None, stub)
        for scope in outer.with_descendants():
            sites = registration_sites(scope, self._search.cues)
            if isinstance(scope, FunctionScope) and sites:
                self._run_function(scope, 0)
            for site in sites:
                if not isinstance(scope, FunctionScope):
                    self._run_statement(site)
                elif (
                    type(site.statement) is forms.Def
                    and scope.function(site.statement.function) not in self._decorated
                ):
                    self._collect(self._one(site), scope, scope)

    def _run_statement(self, located: Located) -> None:
        located = _with_its_loop(located)
        if located.statement not in self._started:
            self._started.add(located.statement)
            self._collect(self._one(located), located.scope, None, located)

    def _run_function(self, scope: FunctionScope, height: int) -> None:
        if scope in self._started:
            return
        self._started.add(scope)
        limit = OPTIONAL_STEPS if height else _STEPS
        node = self._evaluator.discover(WholeFunction(scope), scope, limit)
        if node is None and height:
            return
        found = self._collect(node, scope, scope) if node else self._run_sites(scope)
        takes_arguments = len(scope.parameters) > bool(scope.receiver)
        is_unsettled = any(map(is_vague, found)) if found else self._calls_a_registrar(scope)
        is_unsettled = is_unsettled or any(sets_hints(each) for _, each in scope.statements)
        if takes_arguments and height < _MAX_CLIMB and is_unsettled:
            self._run_callers(scope, height + 1)
            self._run_for_each_subclass(scope, found)

    def _run_sites(self, scope: FunctionScope) -> list[Found]:
        """For a function that does too much else: only the statements that may register."""
        nodes = map(
            self._one,
            dict.fromkeys(map(_with_its_loop, registration_sites(scope, self._search.cues))),
        )
        return [each for node in nodes for each in self._collect(node, scope, scope)]

    def _run_callers(self, callee: FunctionScope, height: int) -> None:
        """A function that registers what it is given is run again from where it is called."""
        for located in self._search.callers_of(callee):
            if isinstance(located.scope, FunctionScope):
                self._run_function(located.scope, height)
            else:
                self._run_statement(located)

    def _calls_a_registrar(self, scope: Scope) -> bool:
        cues = self._search.cues
        sites = registration_sites(scope, cues)
        calls = (call for site in sites for call in calls_in_header(site.statement))
        return any(is_cued(call, cues) and call.arguments for call in calls)

    def _run_for_each_subclass(self, scope: FunctionScope, found: list[Found]) -> None:
        """Where the tool is a parameter's class, each concrete subclass is one tool."""
        names = [each.registration.name for each in found if each.registration.kind != "policy"]
        if not names or any(v.only_text(name) or not name for name in names):
            return
        for parameter in scope.form.parameters:
            if parameter.annotation is None:
                continue
            node = self._evaluator.discover(ConcreteClasses(scope, parameter.annotation), scope)
            for line in map(hierarchy.project_classes, _lines_in(node.value) if node else ()):
                atom = k.Instance(line[0], m.UNTRACKED | m.SHARED)
                key = WholeFunction(scope, ((parameter.name, (atom,)),))
                special = self._evaluator.discover(key, scope)
                for each in registrations_of(atom.scope, special) if special else ():
                    self._shared_handlers.add(each.subject)
                    self.lines[atom.scope] = line
                    place = Position(atom.scope, atom.scope.at)
                    self.found.append(
                        each._replace(place=place, site=Located(scope, 0, scope.body[0]))
                    )

    def _collect(
        self, node: Node | None, scope: Scope, start: Scope | None, site: Located | None = None
    ) -> list[Found]:
        if node is None:
            self.abandoned.append(scope)
            return []
        found = [
            each._replace(site=site)
            for each in registrations(node, start)
            if self._search.wants_handlers or each.registration.kind != "handler"
        ]
        self.found += found
        self._decorated.update(each.registration.decorating for each in found)
        return found


def _with_its_loop(located: Located) -> Located:
    """A loop is run whole, so that each round keeps its own values."""
    top = located.scope.body[located.top]
    return located._replace(statement=top) if any(forms_in(top, forms.For)) else located


def _lines_in(value: Value) -> list[Value]:
    return [sum(each.items, ()) for each in v.of_kind(value, k.Sequence)]
