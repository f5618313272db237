"""Where each `# effects:` comment stands, and so what it is about."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from flake8_effects.declarations import claims
from flake8_effects.inference import FunctionScope, Position, Scope
from flake8_effects.syntax import forms
from flake8_effects.syntax.effects_comments import Words, read_words
from flake8_effects.syntax.queries import forms_in, uncommented

_STRING = r"""[rRuU]?(?:\"\"\".*?(?<!\\)\"\"\"|'''.*?(?<!\\)'''|"[^"\n]*"|'[^'\n]*')"""
_NO_CODE = r"(?:[ \t\f]*(?:#[^\n]*)?\n)*+"
_TOP = re.compile(rf"{_NO_CODE}(?:{_STRING}{_NO_CODE})?", re.DOTALL)
_COMMENT = re.compile(rf"{_STRING}|#[ \t]*(?i:effects)[ \t]*:([^#\n]*)", re.DOTALL)


class Comment(NamedTuple):
    place: Position
    words: Words
    subject: Scope | None  # the function, class or module that it declares


def above_the_module(module: Scope, text: str) -> list[Comment]:
    """Those before the first statement, on either side of a docstring."""
    top = _TOP.match(text)
    found = []
    for match in _COMMENT.finditer(text, 0, top.end()) if top else ():
        if match[1] is not None and _declares(words := read_words(match[1].strip())):
            line_start = text.rfind("\n", 0, match.start()) + 1
            at = forms.position(text.count("\n", 0, line_start) + 1, match.start() - line_start)
            found.append(Comment(Position(module, at), words, module))
    return found


def _declares(words: Words) -> bool:
    """Several words of which none is known are prose that happens to start with "effects:"."""
    return not words.assume and (not words.is_empty or len(words.unknown) == 1)


def in_unit(unit: Scope) -> Iterator[Comment]:
    seen: set[int] = set()
    for scope in reversed(list(unit.with_descendants())):
        if isinstance(scope, FunctionScope):
            for comment in scope.form.comments:
                yield Comment(Position(scope, scope.at), read_words(comment), scope)
        for form in forms_in(scope.body, forms.Commented):
            if form.at not in seen:
                seen.add(form.at)
                words, statement = read_words(form.text), uncommented(form)
                if type(statement) is forms.Class and _declares(words):
                    yield Comment(Position(scope, form.at), words, scope.class_(statement))
                else:
                    yield Comment(Position(scope, form.at), words, None)


def problems_on_a_statement(words: Words) -> tuple[str, ...]:
    if words.assume:
        return tuple(claims.comment_problems(words))
    if words.unknown:  # prose that happens to start with the word
        is_near = words.unknown[0].lower().startswith("as") and not words.is_empty
        return tuple(claims.comment_problems(words)) if is_near else ()
    if words.is_empty:
        return ()
    return ("a declaration belongs on a signature; on a statement, write `# effects: assume ...`",)
