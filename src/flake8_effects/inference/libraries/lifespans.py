"""What a server's lifespan functions hand to its tools."""

from collections.abc import Iterator

from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.lattice import join_all
from flake8_effects.inference.lookup.search import files_that, scopes_that
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.nodes import Key, Node
from flake8_effects.inference.symbols.scopes import FunctionScope, ModuleScope
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import calls_in_header, forms_in, headers_of


class _LifespanState(Key, frozen=True):
    seen_from: ModuleScope

    def compute(self, node: Node) -> Value:
        frame = Frame(node, self.seen_from, 0)
        found = join_all(_yielded(frame, function) for function in _lifespans(frame))
        return v.marked(found or v.ANYTHING, m.SHARED)


def lifespan_state(frame: Frame) -> Value:
    return frame.look_up(_LifespanState(frame.scope.module), frame.scope.module)


def _lifespans(frame: Frame) -> Iterator[FunctionScope | None]:
    paths = files_that(frame, "passes", "lifespan", frame.scope)
    for outer in scopes_that(frame, "passes", "lifespan", paths):
        for scope in outer.with_descendants():
            for index, statement in scope.statements:
                keywords = (each for call in calls_in_header(statement) for each in call.keywords)
                for form in (each.value for each in keywords if each.name == "lifespan"):
                    yield from map(v.function_in, frame.lazy(scope, index).evaluate(form))


def _yielded(frame: Frame, function: FunctionScope | None) -> Value:
    if function is None:
        return v.ANYTHING
    return join_all(
        frame.lazy(function, index).evaluate(form.value) if form.value else v.NONE
        for index, statement in function.statements
        for form in forms_in(headers_of(statement), forms.Yield)
    )
