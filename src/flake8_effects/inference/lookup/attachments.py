"""Code that any part of the project may have attached to a library's object."""

from collections.abc import Iterator

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.lattice import join_all
from flake8_effects.inference.domain.widening import generalise
from flake8_effects.inference.lookup import reflective, settling
from flake8_effects.inference.lookup.search import files_that, scopes_that
from flake8_effects.inference.lookup.shared_state import writes_in
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.nodes import Node, Query
from flake8_effects.inference.symbols.scopes import ModuleScope, Scope, Write
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import calls_in_header


class Attached(Query[Value], frozen=True):
    """What is put in these attributes of any object of a type, or is given last to `method`."""

    home: ModuleScope
    type_name: str
    attributes: tuple[str, ...]
    method: str

    def answer(self, node: Node) -> Value:
        frame = Frame(node, self.home)
        writes = [
            write
            for name in self.attributes
            for write in writes_in(frame, "writes", name, self._files(frame, name))
        ]
        writes += _calls_of(frame, self.method, self.home) if self.method else ()
        return join_all(_given_by(frame, write) for write in writes if self._is_on(frame, write))

    def _files(self, frame: Frame, name: str) -> list[str]:
        return files_that(frame, "writes", name, self.home)

    def _is_on(self, frame: Frame, write: Write) -> bool:
        owners = settling.evaluate(frame, write, write.owner) if write.owner else ()
        return _may_be_of_type(owners, self.type_name)


def _may_be_of_type(owners: Value, type_name: str) -> bool:
    return any(
        type(owner) is k.Unknown
        or (type(owner) is k.LibraryObject and owner.type_name == type_name)
        for owner in owners
    )


def assigned(frame: Frame, owner: k.LibraryObject, name: str) -> Value:
    """An attribute that only the project's code sets. Objects of one type are not told apart."""
    home = frame.scope.module
    given = frame.query(Attached(home, owner.type_name, (name,), ""), home)
    if not given or _may_be_of_type(reflective.owners(frame, home), owner.type_name):
        return ()
    # Anything may have been added to a container since, and a constant may have been stepped.
    objects = (k.Null, k.Instance, k.LibraryObject, k.Foreign)
    if not all(isinstance(atom, objects) for atom in given):
        return ()
    return v.marked(generalise(given), m.SHARED)


def _given_by(frame: Frame, write: Write) -> Value:
    return settling.evaluate(frame, write, write.operands[-1]) if write.operands else v.ANYTHING


def _calls_of(frame: Frame, method: str, home: Scope) -> Iterator[Write]:
    for outer in scopes_that(frame, "calls", method, files_that(frame, "calls", method, home)):
        for scope in outer.with_descendants():
            for index, statement in scope.statements:
                for call in calls_in_header(statement):
                    if type(call.callee) is forms.Attribute and call.callee.name == method:
                        given = [*call.arguments, *(each.value for each in call.keywords)]
                        yield Write(method, call.callee.owner, [*given], scope, index)
