"""What the project passes for a data class's field, where the annotation says nothing.

That is all that it can hold only for a tool, whose caller sends JSON and builds no object.
"""

from collections.abc import Iterator

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.lattice import join
from flake8_effects.inference.lookup import hierarchy
from flake8_effects.inference.lookup.search import files_that, scopes_that
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.nodes import Key, Node
from flake8_effects.inference.symbols.occurrences import Occurrence, occurrences
from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope
from flake8_effects.project.mentions import Way
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import last_name


class _Passed(Key, frozen=True):
    cls: ClassScope
    name: str
    position: int | None

    def compute(self, node: Node) -> Value:
        frame, found = Frame(node, self.cls), v.MISSING
        for use in self._constructors(frame):
            call = use.outer()
            if type(call) is forms.Call and call.callee is use.form:
                found = join(found, self._argument(frame.lazy(use.scope, use.top), call))
            elif type(call) is not forms.Attribute and not _is_a_type_test(call):
                return v.ANYTHING
        return found

    def _constructors(self, frame: Frame) -> Iterator[Occurrence]:
        cls = self.cls
        yield from _uses(frame, "uses", cls.name, files_that(frame, "uses", cls.name, cls))
        for name in ("cls", "__class__"):
            uses = _uses(frame, "calls", name, [cls.module.path])
            yield from (
                u for u in uses if isinstance(u.scope, FunctionScope) and u.scope.owner is cls
            )
        # A changed copy names the field: `replace(options, login=...)`.
        mentioning = files_that(frame, "uses", self.name, cls)
        for use in _uses(frame, "calls", "replace", mentioning):
            call = use.outer()
            if type(call) is forms.Call and any(
                each.name in (None, self.name) for each in call.keywords
            ):
                yield use

    def _argument(self, frame: Frame, call: forms.Call) -> Value:
        written = [each.value for each in call.keywords if each.name == self.name]
        if forms.Star in map(type, call.arguments) or any(not each.name for each in call.keywords):
            return v.ANYTHING
        if last_name(call.callee) != "replace" and self.position is not None:
            written += call.arguments[self.position : self.position + 1]
        return frame.evaluate(written[0]) if written else ()


def _uses(frame: Frame, way: Way, name: str, paths: list[str]) -> Iterator[Occurrence]:
    for scope in scopes_that(frame, way, name, paths):
        yield from occurrences(scope, name)


def _is_a_type_test(form: object) -> bool:
    return type(form) is forms.Call and last_name(form.callee) == "isinstance"


def passed_for(frame: Frame, cls: ClassScope, name: str, position: int | None) -> Value | None:
    """None where some construction cannot be followed."""
    if cls.module.package or cls.is_in_a_function or hierarchy.subclasses(frame, cls):
        return None
    found = frame.look_up(_Passed(cls, name, position), cls)
    return None if v.of_kind(found, k.Vague) else v.present(found)
