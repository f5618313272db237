"""Running the code that may register tools or make claims."""

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.evaluator import Evaluator
from flake8_effects.inference.heuristics.registration_sites import (
    REGISTERING_CALLS,
    calls_by_name,
    registration_sites,
)
from flake8_effects.inference.registration.found import (
    Found,
    is_vague,
    most_specific,
    registrations,
    registrations_of,
)
from flake8_effects.inference.registration.keys import (
    OPTIONAL_STEPS,
    ConcreteInstances,
    OneStatement,
    WholeFunction,
)
from flake8_effects.inference.registration.search import Search
from flake8_effects.inference.solver.nodes import Node
from flake8_effects.inference.symbols.scopes import FunctionScope, Located, Position, Scope
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import calls_in_header, forms_in, last_name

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
            self._collect(self._one(outer.module.stubs[outer.unit]), outer, None)
        for scope in outer.with_descendants():
            sites = registration_sites(scope)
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
            self._collect(self._one(located), located.scope, None)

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
        is_unsettled = any(map(is_vague, found)) if found else _calls_a_registrar(scope)
        if takes_arguments and height < _MAX_CLIMB and is_unsettled:
            self._run_callers(scope, height + 1)
            self._run_for_each_subclass(scope, found)

    def _run_sites(self, scope: FunctionScope) -> list[Found]:
        """For a function that does too much else: only the statements that may register."""
        nodes = map(self._one, dict.fromkeys(map(_with_its_loop, registration_sites(scope))))
        return [each for node in nodes for each in self._collect(node, scope, scope)]

    def _run_callers(self, callee: FunctionScope, height: int) -> None:
        """A function that registers what it is given is run again from where it is called."""
        name = callee.parent.name if callee.name == "__init__" else callee.name
        for path, key in self._search.units_calling(name):
            if self._tree.standing(path) not in ("", self._tree.standing(callee.module.path)):
                continue
            outer = self._search.load(path, key)
            for scope in outer.with_descendants() if outer else ():
                for located in calls_by_name(scope).get(name, ()):
                    if isinstance(scope, FunctionScope):
                        self._run_function(scope, height)
                    else:
                        self._run_statement(located)

    def _run_for_each_subclass(self, scope: FunctionScope, found: list[Found]) -> None:
        """Where the tool is a parameter's class, each concrete subclass is one tool."""
        names = [each.registration.name for each in found]
        if not names or any(v.only_text(name) or not name for name in names):
            return
        for parameter in scope.form.parameters:
            if parameter.annotation is None:
                continue
            node = self._evaluator.discover(ConcreteInstances(scope, parameter.annotation), scope)
            for atom in v.of_kind(node.value, k.Instance) if node else ():
                key = WholeFunction(scope, ((parameter.name, (atom,)),))
                special = self._evaluator.discover(key, scope)
                for each in registrations_of(atom.scope, special) if special else ():
                    self._shared_handlers.add(each.subject)
                    self.found.append(each._replace(place=Position(atom.scope, atom.scope.at)))

    def _collect(self, node: Node | None, scope: Scope, start: Scope | None) -> list[Found]:
        if node is None:
            self.abandoned.append(scope)
            return []
        found = registrations(node, start)
        self.found += found
        self._decorated.update(each.registration.decorating for each in found)
        return found


def _with_its_loop(located: Located) -> Located:
    """A loop is run whole, so that each round keeps its own values."""
    top = located.scope.body[located.top]
    return located._replace(statement=top) if any(forms_in(top, forms.For)) else located


def _calls_a_registrar(scope: Scope) -> bool:
    calls = (call for site in registration_sites(scope) for call in calls_in_header(site.statement))
    return any(last_name(call.callee) in REGISTERING_CALLS and call.arguments for call in calls)
