"""The project's code that a call of a class goes through: its metaclass, and its decorators."""

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.lookup import hierarchy
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.nodes import Key, Node, Query
from flake8_effects.inference.symbols.scopes import ClassScope
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import decorator_head


def of(frame: Frame, cls: ClassScope) -> Value:
    if not cls.decorators and not any(each.keywords for each in hierarchy.ancestors(frame, cls)):
        return ()
    node = frame.looked_up(_Makers(cls), cls)
    return node.value if node.done else ()


def metaclass_member(frame: Frame, cls: ClassScope, name: str) -> Value:
    if not any(each.keywords for each in hierarchy.ancestors(frame, cls)):
        return ()
    metaclasses = frame.query(_Metaclasses(cls), cls) or ()
    definer = next((each for each in metaclasses if name in each.assigned), None)
    return hierarchy.own_member(frame, definer, name) if definer else ()


class _Metaclasses(Query[tuple[ClassScope, ...]], frozen=True):
    cls: ClassScope

    def answer(self, node: Node) -> tuple[ClassScope, ...]:
        return _metaclasses(Frame(node, self.cls), self.cls)


def _metaclasses(frame: Frame, cls: ClassScope) -> tuple[ClassScope, ...]:
    return tuple(
        meta
        for each in hierarchy.ancestors(frame, cls)
        for keyword in each.keywords
        if keyword.name == "metaclass"
        for own in hierarchy.project_classes(_defining(frame, each).evaluate(keyword.value))
        for meta in hierarchy.ancestors(frame, own)
    )


class _Makers(Key, frozen=True):
    cls: ClassScope

    def compute(self, node: Node) -> Value:
        frame = Frame(node, self.cls)
        return (*self._of_metaclasses(frame), *self._of_decorators(frame))

    def _of_metaclasses(self, frame: Frame) -> Value:
        return tuple(
            k.BoundMethod(
                hierarchy.own_member(frame, meta, "__call__"), v.any_instance(meta, m.SHARED)
            )
            for meta in _metaclasses(frame, self.cls)
            if "__call__" in meta.assigned
        )

    def _of_decorators(self, frame: Frame) -> Value:
        """The functions that they give in place of the class, as a singleton's decorator does."""
        cls = self.cls
        found: Value = ()
        for form in cls.decorators if not cls.is_in_a_function else ():
            defining = _defining(frame, cls)
            defining.env["$class"] = (k.Class(cls),)
            if v.of_kind(head := defining.evaluate(decorator_head(form)), k.Vague) != head:
                made = defining.evaluate(forms.Call(form, [forms.Name("$class")], [], cls.at))
                found += v.marked(v.of_kind(made, k.Routine), m.SHARED)
        return found


def _defining(frame: Frame, cls: ClassScope) -> Frame:
    return frame.lazy(cls.parent, cls.parent.index_of(cls.at))
