"""What a file imports, and how it can name something that a fix needs."""

import re
from functools import cached_property
from typing import NamedTuple

from flake8_effects.frontends.fixing.code import DOTTED, Code, Statement
from flake8_effects.frontends.fixing.edits import CannotFix, Edit

_IMPORT = re.compile(r"(?:from[\s\\]+([\w.]+)[\s\\]+)?import\b")
_ALIAS = re.compile(rf"({DOTTED})(?:[\s\\]+as[\s\\]+(\w+))?")


class Import(NamedTuple):
    name: str  # what it binds; all of `a.b` for `import a.b`
    origin: str
    module: str | None  # after `from`
    start: int
    end: int
    statement: Statement


class Spelling(NamedTuple):
    text: str
    edits: tuple[Edit, ...] = ()  # the import that it needs


class Imports:
    def __init__(self, code: Code) -> None:
        self.code = code

    @cached_property
    def all(self) -> list[Import]:
        skeleton, found = self.code.skeleton, []
        for statement in self.code.statements:
            if not (head := _IMPORT.match(skeleton, statement.start)):
                continue
            module, semicolon = head[1], skeleton.find(";", statement.start, statement.end)
            prefix = "" if not module else module if module.endswith(".") else f"{module}."
            end = semicolon if semicolon > 0 else statement.end
            for alias in _ALIAS.finditer(skeleton, head.end(), end):
                name, origin = alias[2] or alias[1], prefix + alias[1]
                found.append(Import(name, origin, module, *alias.span(), statement))
        return found

    def origin(self, dotted: str) -> str | None:
        """The full name of what is spelt `dotted` here, if an import binds it."""
        for each in self.all:
            if f"{dotted}.".startswith(f"{each.name}."):
                return each.origin + dotted.removeprefix(each.name)
        head = dotted.partition(".")[0]
        return dotted if any(each.name.startswith(f"{head}.") for each in self.all) else None

    def _visible(self, offset: int) -> list[Import]:
        """The imports that have certainly run before an offset."""
        blocks = {each.start for each in self.code.statement_at(offset).parents}
        return [
            each
            for each in self.all
            if each.start < offset
            and (not each.statement.parent or each.statement.parent.start in blocks)
        ]

    def existing(self, origin: str, offset: int) -> str | None:
        """How code at an offset can already name `origin`."""
        module = origin.rpartition(".")[0]
        spellings = [
            each.name + origin.removeprefix(each.origin)
            for each in self._visible(offset)
            if each.origin in (origin, module)
        ]
        return min(spellings, key=len, default=None)

    def spell(self, origin: str, offset: int) -> Spelling:
        """Name `origin` at an offset, importing it if need be. Raises CannotFix."""
        if existing := self.existing(origin, offset):
            return Spelling(existing)
        module, _, name = origin.rpartition(".")
        if re.search(rf"(?<![\w.]){name}\b", self.code.skeleton):
            raise CannotFix(f"`{name}` is not imported from {module} here, and the name is taken")
        top = [each for each in self.all if not each.statement.parent]
        # Every fix of a file must pick the same place, so it does not depend on the offset.
        top = [each for each in top if each.start < self._first_definition] or top[:1]
        top = [each for each in top if each.start < offset]
        same = [each for each in top if each.module == module]
        edit = self._extend(same, name) if same else self._new_line(top, module, name)
        return Spelling(name, (edit,))

    @cached_property
    def _first_definition(self) -> int:
        found = re.search(r"^[ \t\f]*(?:@|(?:async|def|class)\b)", self.code.skeleton, re.MULTILINE)
        return found.start() if found else len(self.code.text)

    def _extend(self, names: list[Import], name: str) -> Edit:
        code = self.code
        later = next((each for each in names if each.origin.rpartition(".")[2] > name), None)
        neighbour = later or names[-1]
        margin = code.margin(neighbour.start)
        is_bracketed = "(" in code.skeleton[neighbour.statement.start : neighbour.start]
        separator = f",\n{margin}" if margin is not None and is_bracketed else ", "
        if later:
            return code.insert(later.start, name + separator)
        return code.insert(neighbour.end, separator + name)

    def _new_line(self, top: list[Import], module: str, name: str) -> Edit:
        code, line = self.code, f"from {module} import {name}"
        package = module.partition(".")[0]
        kin = [each for each in top if each.origin.partition(".")[0] == package]
        if later := next((each for each in kin if (each.module or "") > module), None):
            return code.insert(code.line_start(later.statement.start), f"{line}\n")
        absolute = [each for each in top if not each.origin.startswith(".")]
        if before := kin or absolute or top:
            return code.insert(before[-1].statement.end, f"\n{line}")
        first = code.statements[0]
        if not code.skeleton[first.start : first.end].strip('rRuU" '):  # the docstring
            return code.insert(first.end, f"\n\n{line}")
        start = code.line_start(first.start)
        above = code.line_start(max(start - 1, 0))
        is_declared = re.match(r"(?i)#\s*effects\s*:", code.text[above:start].strip())
        return code.insert(above if is_declared else start, f"{line}\n\n")
