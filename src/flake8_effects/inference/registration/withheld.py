"""Which tools are not registered while a flag is true."""

import os
from collections.abc import Iterator
from functools import cache

from flake8_effects.catalog.model import Word
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.evaluator import Evaluator
from flake8_effects.inference.interpreter import narrowing
from flake8_effects.inference.registration.found import Found, registrations
from flake8_effects.inference.registration.keys import OneStatement, WholeFunction
from flake8_effects.inference.registration.search import Search
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.modes import Pin
from flake8_effects.inference.solver.nodes import Key, Node
from flake8_effects.inference.symbols.scopes import FunctionScope, Located, Scope
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import Block, blocks_of, leaf_statements, uncommented

_MAX_CLIMB = 5
_ENDINGS = (forms.Return, forms.Raise, forms.Continue, forms.Break)


class Withheld:
    """Set-up code is run with the flag true and without, and so is each way that leads to it."""

    def __init__(self, evaluator: Evaluator, search: Search, found: list[Found], pin: Pin) -> None:
        self._evaluator = evaluator
        self._search = search
        self._pin = pin
        self._run = cache(self._registered_by)
        self._is_ruled_out = cache(self._rules_out)
        self._importers = cache(self._imports_of)
        removing = (each for each in found if Word.WITHDRAWN in each.registration.terms.words)
        again = (new for each in removing for new in self._run(_root_of(each), pin))
        self._removals = [
            each.registration.terms
            for each in again
            if each.registration.kind == "policy" and _is_withdrawn(each)
        ]

    def includes(self, name: str, ways: list[Found]) -> bool:
        """`ways` are all those by which a tool was seen to be registered."""
        if any(terms.covers(name) for terms in self._removals):
            return True
        return bool(ways) and all(self._is_off(way, _root_of(way), 0) for way in ways)

    def _registered_by(self, root: FunctionScope | Located, pin: Pin | None) -> list[Found]:
        if isinstance(root, FunctionScope):
            node = self._evaluator.discover(WholeFunction(root), root, pin=pin)
        else:
            whole = root._replace(statement=root.scope.body[root.top])
            node = self._evaluator.discover(OneStatement(whole), root.scope, pin=pin)
        return registrations(node, None) if node else []

    def _sees(self, way: Found, root: FunctionScope | Located, pin: Pin | None) -> bool:
        return any(
            each.identity == way.identity and not _is_withdrawn(each)
            for each in self._run(root, pin)
        )

    def _is_off(self, way: Found, root: FunctionScope | Located, height: int) -> bool:
        if self._sees(way, root, None) and not self._sees(way, root, self._pin):
            return True
        if height == _MAX_CLIMB:
            return False
        if isinstance(root, FunctionScope):
            sites = list(self._search.callers_of(root))
            # Another function may have the same name.
            sites = [each for each in sites if self._sees(way, _root_at(each), None)] or sites
        else:
            sites = self._importers(root.scope.module)
        return bool(sites) and all(
            self._is_ruled_out(each) or self._is_off(way, _root_at(each), height + 1)
            for each in sites
        )

    def _rules_out(self, site: Located) -> bool:
        node = self._evaluator.discover(_IsReached(site), site.scope, pin=self._pin)
        return node is not None and node.value == v.FALSE

    def _imports_of(self, module: Scope) -> list[Located]:
        stem = module.module.path.removesuffix(".py").removesuffix(os.sep + "__init__")
        name = os.path.basename(stem)
        return [
            Located(scope, top, statement)
            for scope in self._search.scopes_mentioning(name)
            for top, statement in scope.statements
            if name in _imported_by(statement)
        ]


def _is_withdrawn(found: Found) -> bool:
    return Word.WITHDRAWN in found.registration.terms.words


def _root_of(found: Found) -> FunctionScope | Located:
    if isinstance(found.start, FunctionScope):
        return found.start
    assert found.site is not None
    return found.site


def _root_at(site: Located) -> FunctionScope | Located:
    return site.scope if isinstance(site.scope, FunctionScope) else site


def _imported_by(statement: forms.Statement) -> list[str]:
    if type(statement) is forms.ImportFrom:
        return [*statement.dotted.split("."), *(each.name for each in statement.names)]
    return statement.dotted.split(".") if type(statement) is forms.Import else []


class _IsReached(Key, frozen=True):
    """Goes by the tests of the `if`s around a statement, and of the guards before it."""

    site: Located

    def compute(self, node: Node) -> Value:
        scope, top, statement = self.site
        for test, wanted in _tests_before(scope.body, statement):
            outcome = narrowing.test(Frame(node, scope, top), test)
            if (outcome.holds if wanted else outcome.fails) is None:
                return v.FALSE
        return v.TRUE


def _tests_before(block: Block, wanted: forms.Statement) -> Iterator[tuple[forms.Expression, bool]]:
    """Each with the outcome that leads on."""
    for statement in map(uncommented, block):
        inner = next((each for each in blocks_of(statement) if _holds(each, wanted)), None)
        if statement is wanted:
            return
        if inner is not None:
            for branch in statement.branches if type(statement) is forms.If else ():
                yield branch.test, branch.body is inner
                if branch.body is inner:
                    break
            yield from _tests_before(inner, wanted)
            return
        for guard in statement.branches[:1] if type(statement) is forms.If else ():
            if guard.body and isinstance(uncommented(guard.body[-1]), _ENDINGS):
                yield guard.test, False


def _holds(block: Block, wanted: forms.Statement) -> bool:
    return any(leaf is wanted for statement in block for leaf in leaf_statements(statement))
