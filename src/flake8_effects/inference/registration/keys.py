"""The ways in which set-up code is run."""

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.interpreter import definitions
from flake8_effects.inference.interpreter.dispatch import run
from flake8_effects.inference.lookup import annotations, hierarchy
from flake8_effects.inference.objects import calls
from flake8_effects.inference.solver.arguments import ANY_ARGUMENTS, Args, open_args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.nodes import Key, Node
from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope, Located, Scope
from flake8_effects.syntax import forms

OPTIONAL_STEPS = 20_000  # for code that is run only on the chance that it registers something
_ANY_FUNCTION = (k.Wrapped(None, v.ANYTHING),)


class OneStatement(Key, frozen=True):
    located: Located

    def compute(self, node: Node) -> Value:
        scope, top, statement = self.located
        run(Frame(node, scope, top), [statement])
        return ()


class WholeFunction(Key, frozen=True):
    """Undecorated, for any arguments but those that are `given`."""

    scope: FunctionScope
    given: tuple[tuple[str, Value], ...] = ()

    def compute(self, node: Node) -> Value:
        frame, args = Frame(node, self.scope, 0), open_args(v.unknown(m.SHARED))
        args.keywords = dict(self.given)
        function = definitions.closure(definitions.defining_frame(frame, self.scope), self.scope)
        return calls.call(frame, function, args, self.scope.at)


class DottedName(Key, frozen=True):
    scope: Scope
    top: int
    dotted: str

    def compute(self, node: Node) -> Value:
        head, *rest = self.dotted.split(".")
        form: forms.Expression = forms.Name(head)
        for name in rest:
            form = forms.Attribute(form, name, 0)
        return Frame(node, self.scope, self.top).evaluate(form)


class DecoratorTrial(Key, frozen=True):
    """A decorator on any function, bare and with any arguments."""

    scope: Scope
    top: int
    decorator: Value

    def compute(self, node: Node) -> Value:
        frame = Frame(node, self.scope, self.top)
        configured = calls.call(frame, self.decorator, ANY_ARGUMENTS, 0)
        for each in filter(None, (self.decorator, configured)):
            calls.call(frame, each, Args((_ANY_FUNCTION,)), 0)
        return ()


class ConcreteClasses(Key, frozen=True):
    """Each class at the bottom of an annotation's hierarchy, with its ancestors up to that."""

    scope: FunctionScope
    annotation: forms.Expression

    def compute(self, node: Node) -> Value:
        frame = Frame(node, self.scope, 0)
        declared = annotations.declared(frame, self.annotation, self.scope, header=True)
        return tuple(
            _line(hierarchy.ancestors(frame, cls), each.scope)
            for each in v.of_kind(declared, k.Instance)
            for cls in hierarchy.project_classes(hierarchy.subclasses(frame, each.scope))
            if not hierarchy.subclasses(frame, cls)
        )


def _line(ancestors: hierarchy.Family, base: ClassScope) -> k.Sequence:
    below = ancestors[: ancestors.index(base)] if base in ancestors else ancestors
    return k.Sequence("tuple", tuple((k.Class(each),) for each in (*below, base)))
