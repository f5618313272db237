"""Claims that one call makes about many tools: a crew's cache, or a list that needs approval."""

from typing import NamedTuple

from flake8_effects.catalog.model import Word
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom
from flake8_effects.inference.registration.found import Found
from flake8_effects.inference.registration.packages import Packages
from flake8_effects.inference.symbols.scopes import Scope
from flake8_effects.project.tree import Tree


class Member(NamedTuple):
    """A tool, as a policy may know it."""

    name: str
    model: str
    path: str
    scope: Scope | None  # its function, or its class


class Policies:
    def __init__(self, found: list[Found], tree: Tree, packages: Packages) -> None:
        self._tree = tree
        self._packages = packages
        every = [each for each in found if each.registration.kind == "policy"]
        self._claiming = [each for each in every if each.registration.terms.words]
        self._members = {each: {*map(_scope_of, each.registration.handler)} for each in every}

    def words_for(self, tool: Member) -> list[Word]:
        covering = (each for each in self._claiming if self._covers(each, tool))
        return [word for each in covering for word in each.registration.terms.words]

    def _covers(self, policy: Found, tool: Member) -> bool:
        terms, path = policy.registration.terms, policy.place.scope.module.path
        is_in_a_test = self._tree.standing(path) not in ("", self._tree.standing(tool.path))
        if is_in_a_test or not terms.covers(tool.name):
            return False
        if terms.reach == "linked":
            is_named = "*" not in terms.only
            is_its_own = is_named or tool.model in (terms.model, "")
            return is_its_own and self._packages.are_linked(path, tool.path)
        if terms.reach == "file" and tool.path == path and tool.model == terms.model:
            return True
        holders = [policy]
        if terms.reach == "served":
            holders += [each for each in self._members if each.place.scope.module.path == path]
        return tool.scope is not None and any(tool.scope in self._members[each] for each in holders)


def _scope_of(atom: Atom) -> Scope | None:
    if type(atom) is k.ToolObject:
        return v.first_function(atom.handler)
    return atom.scope if type(atom) is k.Instance else v.function_in(atom)
