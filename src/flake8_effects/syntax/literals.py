"""The values of names, numbers and strings, from their spelling."""

import math
import re
import unicodedata

from flake8_effects.syntax.forms import Form

_BYTES_ESCAPE = re.compile(r"""\\([\n\\'"abfnrtv]|[0-7]{1,3}|x[0-9a-fA-F]{2})""")
_TEXT_ESCAPE = re.compile(
    _BYTES_ESCAPE.pattern[:-1] + r"|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|N\{[^}]*\})"
)
_SIMPLE_ESCAPES = {"\n": "", **dict(zip("\\'\"abfnrtv", "\\'\"\a\b\f\n\r\t\v", strict=True))}
_DOUBLED_BRACE = re.compile(r"(\\\\|\\N\{[^{}]*\})|([{}])\2")
_LONGEST_INTEGER = 200  # characters; converting a longer one takes quadratic time


def identifier(spelling: str) -> str:
    return spelling if spelling.isascii() else unicodedata.normalize("NFKC", spelling)


def integer(spelling: str) -> Form:
    if len(spelling) <= _LONGEST_INTEGER and (value := int(spelling, 0)) < 1 << 63:
        return ["const", value]
    return ["typed", "int"]


def floating(spelling: str) -> Form:
    value = float(spelling)
    return ["const", value] if math.isfinite(value) else ["typed", "float"]


def string(spelling: str) -> Form:
    quote = spelling[-1]
    opening = spelling.index(quote)
    width = 3 if spelling.startswith(quote * 3, opening) else 1
    prefix, body = spelling[:opening].lower(), spelling[opening + width : -width]
    escaped = "\\" in body and "r" not in prefix
    if "b" in prefix:
        return ["bytes", _BYTES_ESCAPE.sub(_byte, body) if escaped else body]
    return ["const", _TEXT_ESCAPE.sub(_character, body) if escaped else body]


def template_text(spelling: str, raw: bool) -> str:
    """The value of the text between an f-string's fields."""
    if raw or "\\" not in spelling:
        return spelling.replace("{{", "{").replace("}}", "}")
    return _TEXT_ESCAPE.sub(_character, _DOUBLED_BRACE.sub(r"\1\2", spelling))


def joined(strings: list[Form]) -> Form:
    """Adjacent strings as one."""
    tags = {form[0] for form in strings}
    if tags in ({"const"}, {"bytes"}):
        return [strings[0][0], "".join([form[1] for form in strings])]
    if tags == {"tstr"}:
        return ["tstr", joined([form[1] for form in strings])]
    if not tags <= {"const", "fstr"}:
        raise ValueError("strings of different kinds cannot be joined")
    return formatted([part for form in strings for part in _parts(form)])


def formatted(parts: list[Form]) -> Form:
    """An f-string with no empty text, and no two texts in a row."""
    merged: list[Form] = []
    texts: list[str] = []
    for part in (*parts, None):
        if part and part[0] == "const":
            texts.append(part[1])
            continue
        if text := "".join(texts):
            merged.append(["const", text])
        texts.clear()
        if part:
            merged.append(part)
    return ["fstr", merged]


def _parts(form: Form) -> list[Form]:
    return form[1] if form[0] == "fstr" else [form]


def _character(escape: re.Match[str]) -> str:
    body = escape[1]
    if body in _SIMPLE_ESCAPES:
        return _SIMPLE_ESCAPES[body]
    if body[0] == "N":
        try:
            return unicodedata.lookup(body[2:-1])
        except KeyError:  # LibCST knew the name, so it is from a newer Unicode than this Python's.
            return "\N{REPLACEMENT CHARACTER}"
    return chr(int(body[1:], 16) if body[0] in "xuU" else int(body, 8))


def _byte(escape: re.Match[str]) -> str:
    return "".join(chr(ord(character) & 0xFF) for character in _character(escape))
