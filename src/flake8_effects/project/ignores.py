"""Patterns in gitignore syntax."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

_SPECIAL = re.compile(r"[*?\[\\]")


class Rule(NamedTuple):
    """One pattern. As in git it matches a path itself, and a walk prunes what lies below."""

    base: str  # the folder that it is relative to, with a final separator
    ignores: bool  # False after `!`
    folders_only: bool
    name: Callable[[str], object]  # tests the last part of a path
    whole: Callable[[str], object] | None  # tests the relative path, for a pattern with a slash
    slashes: int | None  # how many that path must have; None with `**`

    def matches(self, path: str, name: str, is_folder: bool) -> bool:
        if (self.folders_only and not is_folder) or not self.name(name):
            return False
        if not path.startswith(self.base):
            return False
        if self.whole is None:
            return True
        relative = path[len(self.base) :].replace(os.sep, "/")
        return self.slashes in (None, relative.count("/")) and bool(self.whole(relative))


def parse_rule(line: str, base: str) -> Rule | None:
    """None for a blank line or a comment. Raises `ValueError` on a malformed pattern."""
    pattern = line if line.endswith("\\ ") else line.rstrip()
    if not pattern or pattern.startswith("#"):
        return None
    body = pattern.removeprefix("!").rstrip("/")
    path = body.removeprefix("/")
    if not path:
        raise ValueError("it names nothing")
    return Rule(
        base=os.path.join(base, ""),
        ignores=not pattern.startswith("!"),
        folders_only=pattern.endswith("/"),
        name=_matcher(path.rpartition("/")[2]),
        whole=_matcher(path) if "/" in body else None,
        slashes=None if "**" in path.split("/") else path.count("/"),
    )


def parse_rules(lines: Iterable[str], base: str) -> list[Rule]:
    rules = []
    for line in lines:
        try:
            rule = parse_rule(line, base)
        except ValueError:
            continue  # in git too, a malformed pattern matches nothing
        if rule is not None:
            rules.append(rule)
    return rules


def is_ignored(rules: Sequence[Rule], path: str, is_folder: bool) -> bool:
    """The last rule that matches decides."""
    name = os.path.basename(path)
    return next(
        (rule.ignores for rule in rules[::-1] if rule.matches(path, name, is_folder)), False
    )


@lru_cache(maxsize=4096)
def _matcher(pattern: str) -> Callable[[str], object]:
    # Most patterns are a name or `*.suffix`, which need neither pathspec nor a regex.
    if not _SPECIAL.search(pattern):
        return pattern.__eq__
    if pattern.startswith("*") and "/" not in pattern and not _SPECIAL.search(pattern, 1):
        return lambda name: name.endswith(pattern[1:])
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines([f"/{pattern}"]).match_file
    except (ValueError, re.error):
        raise ValueError("it is malformed") from None
