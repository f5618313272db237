"""From what a user names, a place or a dotted or tool name, to one function or tool."""

import os
import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from flake8_effects.engine.workspace import Workspace
from flake8_effects.frontends.errors import UsageError
from flake8_effects.frontends.output.source import defined_name, function_around, line_at
from flake8_effects.frontends.output.wording import place_text
from flake8_effects.frontends.paths import absolute, absolute_paths
from flake8_effects.results import Checked, FunctionRef, Inference, Inferred

_PLACE = re.compile(r"(.+?):([0-9]{1,9})(?::[0-9]+)?:?", re.DOTALL)
_MOST_LISTED = 20


class Target(NamedTuple):
    name: str
    path: str
    line: int
    inference: Inference
    checked: Checked | None = None  # if it is declared, or a tool


def find_target(text: str, workspace: Workspace) -> Target:
    """Raises UsageError, with the near matches, unless `text` names exactly one."""
    if place := _PLACE.fullmatch(text):
        found = _at_place(place[1], int(place[2]), workspace)
    elif os.path.isfile(absolute(text, workspace)) and text.endswith(".py"):
        nearest = _functions_near(absolute(text, workspace), 1, workspace)
        raise UsageError(f"{text} needs a line, as in FILE:LINE{nearest}")
    else:
        found = _named(text, workspace)
    if len(found) > 1:
        rows = [f"{place_text(t.path, t.line, workspace.show_path)}  {t.name}" for t in found]
        raise UsageError(f"`{text}` matches {len(found)} things; name one of them:{_listed(rows)}")
    return found[0]


def _listed(rows: list[str]) -> str:
    if len(rows) > _MOST_LISTED:
        rows = [*rows[:_MOST_LISTED], f"and {len(rows) - _MOST_LISTED} more"]
    return "".join(f"\n  {row}" for row in rows)


def _nearest(rows: list[str]) -> str:
    return f"; the nearest:{_listed(rows)}" if rows else ""


def _declarations(files: list[str], workspace: Workspace) -> list[Checked]:
    return workspace.check(files, report_unusable=False, use_baseline=False).declarations


def _of_declaration(checked: Checked) -> Target:
    declaration = checked.declaration
    name = declaration.tool or declaration.name
    return Target(name, declaration.path, declaration.line, declaration.inference, checked)


def _of_function(inferred: Inferred, declarations: list[Checked]) -> Target:
    """A declaration knows the function's wrappers too. A dispatcher has one for each branch."""
    function, inference = inferred
    own = [each for each in declarations if _is_of(each, function)]
    if len(own) == 1:
        return _of_declaration(own[0])
    return Target(function.name, function.path, function.line, inference)


def _is_of(checked: Checked, function: FunctionRef) -> bool:
    own = checked.declaration.function
    return own is not None and (own.path, own.line) == (function.path, function.line)


def _at_place(name: str, line: int, workspace: Workspace) -> list[Target]:
    if os.path.isdir(absolute(name, workspace)):
        raise UsageError(f"{name} is a folder, not a file")
    (path,) = absolute_paths([name], workspace)
    functions, errors = workspace.infer([path], line)
    if errors:
        raise UsageError(errors[0].message)
    declarations = _declarations([path], workspace)
    source = workspace.project(path).tree.source(path)
    first = _def_line_below(source.lines, line)
    if here := [each for each in declarations if each.declaration.line == first]:
        return list(map(_of_declaration, here))
    around = function_around(source, first)
    # Only a line among the outermost function's decorators is in none.
    inner = [each for each in functions if not around or each.function.line == around.start]
    if not inner:
        raise UsageError(f"no function at {name}:{line}{_functions_near(path, line, workspace)}")
    return [_of_function(inner[0], declarations)]


def _def_line_below(lines: list[str], line: int) -> int:
    """A decorator's first line stands for the function that it decorates."""
    if line_at(lines, line).lstrip().startswith("@"):
        return next((n for n in range(line, len(lines) + 1) if defined_name(lines[n - 1])), line)
    return line


def _definitions(path: str, workspace: Workspace) -> Iterator[tuple[int, str]]:
    for number, text in enumerate(workspace.lines(path), 1):
        if "def" in text and (name := defined_name(text)):
            yield number, name


def _functions_near(path: str, line: int, workspace: Workspace) -> str:
    near = sorted(_definitions(path, workspace), key=lambda each: abs(each[0] - line))[:3]
    show = workspace.show_path
    return _nearest([f"{place_text(path, at, show)}  {name}" for at, name in sorted(near)])


def _named(text: str, workspace: Workspace) -> list[Target]:
    files = absolute_paths([], workspace)
    declarations = _declarations(files, workspace)
    tools = [each for each in declarations if each.declaration.tool == text]
    namesakes = list(_functions_called(re.split("[.:]", text)[-1], files, workspace))
    dotted = f".{text.replace(':', '.')}"
    fitting = [each for each in namesakes if _full_name(each.function).endswith(dotted)]
    # A tool or a whole name wins over a method that only ends in the same way.
    if tools or any(each.function.name == text for each in fitting):
        fitting = [each for each in fitting if each.function.name == text]
    others = [each for each in fitting if not any(_is_of(tool, each.function) for tool in tools)]
    found = [*map(_of_declaration, tools), *(_of_function(each, declarations) for each in others)]
    if found:
        return found
    show = workspace.show_path
    rows = [f"{place_text(f.path, f.line, show)}  {f.name}" for f, _ in namesakes]
    nearest = _nearest(rows or _similar_names(text, files, declarations, workspace))
    raise UsageError(f"no function or tool is called `{text}`{nearest}")


def _functions_called(name: str, files: list[str], workspace: Workspace) -> Iterator[Inferred]:
    for path in files:
        for line in [at for at, each in _definitions(path, workspace) if each == name]:
            functions = workspace.infer([path], line).functions
            yield from (each for each in functions if each.function.line == line)


def _full_name(function: FunctionRef) -> str:
    """With every folder above it, since any of them may be where imports start."""
    module = os.path.splitext(function.path)[0].replace(os.sep, ".").removesuffix(".__init__")
    return f"{module}.{function.name}"


def _similar_names(
    text: str, files: list[str], declarations: list[Checked], workspace: Workspace
) -> list[str]:
    names = {name for path in files for _, name in _definitions(path, workspace)}
    names.update(filter(None, (each.declaration.tool for each in declarations)))
    last = text.rpartition(".")[2][:100]
    close = get_close_matches(last, sorted(names), n=5)
    return close or sorted(name for name in names if last and last in name)[:5]
