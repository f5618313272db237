"""Tools and handlers that are classes, below a base that a framework's model names."""

from collections.abc import Iterator
from typing import NamedTuple

from flake8_effects.catalog.frameworks import ClassModel, Framework
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.lattice import join_all
from flake8_effects.inference.evaluator import Evaluator
from flake8_effects.inference.libraries.framework_options import flattened
from flake8_effects.inference.lookup import fields, hierarchy
from flake8_effects.inference.objects import attributes
from flake8_effects.inference.registration.search import Search
from flake8_effects.inference.roots import Entry
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.nodes import Key, Node
from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope, Located, Scope
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import calls_in_header, last_name

_ROOMY = 200_000  # steps, for a base with very many classes below it


class ToolClass(NamedTuple):
    cls: ClassScope
    framework: Framework
    model: ClassModel
    name: str
    methods: list[FunctionScope]  # in the model's order
    entries: tuple[Entry, ...]


def _frame_in(node: Node, cls: ClassScope) -> Frame:
    return Frame(node, cls, len(cls.body))


class _Lineage(Key, frozen=True):
    cls: ClassScope

    def compute(self, node: Node) -> Value:
        frame = _frame_in(node, self.cls)
        bases = map(k.LibraryName, hierarchy.library_bases(frame, self.cls))
        return (*hierarchy.lineage(frame, self.cls), *bases)


class _Below(Key, frozen=True):
    cls: ClassScope

    def compute(self, node: Node) -> Value:
        return hierarchy.subclasses(_frame_in(node, self.cls), self.cls)


class _Member(Key, frozen=True):
    """What the project's classes give an instance under a name, with what its methods assign."""

    cls: ClassScope
    name: str

    def compute(self, node: Node) -> Value:
        frame = _frame_in(node, self.cls)
        instance = k.Instance(self.cls, m.UNTRACKED | m.SHARED)
        definers = hierarchy.project_classes(hierarchy.definers(frame, instance, self.name))
        known = join_all(hierarchy.own_member(frame, each, self.name) for each in definers)
        if any((function := v.function_in(a)) and function.parent in definers for a in known):
            return attributes.read(frame, (instance,), self.name, self.cls.at)
        return fields.field(frame, instance, self.name, known)


class _Expression(Key, frozen=True):
    located: Located
    form: forms.Expression

    def compute(self, node: Node) -> Value:
        return Frame(node, self.located.scope, self.located.top).evaluate(self.form)


class ClassFinder:
    def __init__(self, evaluator: Evaluator, search: Search) -> None:
        self._evaluator = evaluator
        self._search = search
        self._tree = evaluator.program.tree
        self._catalog = evaluator.program.catalog
        self.abandoned: list[Scope] = []

    def _value(self, key: Key, scope: Scope) -> Value:
        node = self._evaluator.discover(key, scope, _ROOMY)
        if node is None:
            self.abandoned.append(scope)
        return node.value if node else ()

    def find(self) -> Iterator[ToolClass]:
        for framework in self._search.frameworks:
            for model in framework.classes:
                if self._search.wants_handlers or not model.safe:
                    for cls in self._below(framework, model):
                        yield from (t for t in self._tools_of(cls, framework, model) if t.methods)

    def _tools_of(
        self, cls: ClassScope, framework: Framework, model: ClassModel
    ) -> list[ToolClass]:
        if not model.listed_in:
            return [self._read(cls, framework, model)]
        listed = flattened(self._value(_Member(cls, model.listed_in), cls))
        return [
            self._read(cls, framework, model._replace(methods=(name,)))._replace(name=name)
            for name in filter(None, (v.only_text((atom,)) for atom in listed))
        ]

    def _below(self, framework: Framework, model: ClassModel) -> list[ClassScope]:
        names = {name for base in model.bases for name in framework.spellings[base]}
        found: dict[ClassScope, None] = {}
        for cls in self._search.classes_extending(names):
            if cls not in found and self._extends(cls, model):
                below = hierarchy.project_classes(self._value(_Below(cls), cls))
                found.update(dict.fromkeys((cls, *below)))
        return [cls for cls in found if self._search.is_own(cls.module.path)]

    def _extends(self, cls: ClassScope, model: ClassModel) -> bool:
        """The base may be the project's own, where that is the framework itself."""
        line = self._value(_Lineage(cls), cls)[1:]
        names = [atom.dotted for atom in v.of_kind(line, k.LibraryName)]
        for each in hierarchy.project_classes(line):
            names.append(f"{self._tree.module_name(each.module.path)}.{each.qualname}")
        return any(self._catalog.canonical(base) in names for base in model.bases)

    def _read(self, cls: ClassScope, framework: Framework, model: ClassModel) -> ToolClass:
        members = [self._value(_Member(cls, name), cls) for name in model.methods]
        methods = [(v.first_function(each), each) for each in members]
        found = {f: value for f, value in methods if f and not f.is_abstract}
        if model.safe or not found:
            entries = tuple(Entry(each, owns_receiver=True) for each in found)
            return ToolClass(cls, framework, model, cls.name, list(found), entries)
        hooks, schemas = (self._options(cls, names) for names in (model.hooks, model.schemas))
        first, *others = found
        entries = (
            Entry(first, found[first], is_served=True, hooks=hooks, schemas=schemas),
            *(Entry(each, found[each], is_served=True) for each in others),
        )
        name = v.only_text(self._options_of(cls, model.name)) if model.name else None
        return ToolClass(cls, framework, model, name or cls.name, list(found), entries)

    def _options(self, cls: ClassScope, names: tuple[str, ...]) -> Value:
        given = flattened(join_all(self._options_of(cls, name) for name in names))
        return tuple(atom for atom in given if not isinstance(atom, k.Scalar))

    def _options_of(self, cls: ClassScope, name: str) -> Value:
        """An attribute, with what any call of the constructor gives under that keyword."""
        values = [self._value(_Member(cls, name), cls)]
        for located in self._search.calls_with_keyword(cls, name):
            for call in calls_in_header(located.statement):
                if last_name(call.callee) in (cls.name, "__init__"):
                    given = (each.value for each in call.keywords if each.name == name)
                    values += [self._value(_Expression(located, f), located.scope) for f in given]
        return join_all(values)
