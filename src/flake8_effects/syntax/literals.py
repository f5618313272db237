"""The values of names, numbers and strings, from their spelling."""

import math
import re
import unicodedata

from flake8_effects.syntax.forms import (
    Bytes,
    Const,
    Expression,
    Field,
    FString,
    OtherLiteral,
    TString,
)

_BYTES_ESCAPE = re.compile(r"""\\([\n\\'"abfnrtv]|[0-7]{1,3}|x[0-9a-fA-F]{2})""")
_TEXT_ESCAPE = re.compile(
    _BYTES_ESCAPE.pattern[:-1] + r"|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|N\{[^}]*\})"
)
_SIMPLE_ESCAPES = {"\n": "", **dict(zip("\\'\"abfnrtv", "\\'\"\a\b\f\n\r\t\v", strict=True))}
_DOUBLED_BRACE = re.compile(r"(\\\\|\\N\{[^{}]*\})|([{}])\2")
_LONGEST_INTEGER = 200  # characters; converting a longer one takes quadratic time


def identifier(spelling: str) -> str:
    return spelling if spelling.isascii() else unicodedata.normalize("NFKC", spelling)


def integer(spelling: str) -> Const | OtherLiteral:
    if len(spelling) <= _LONGEST_INTEGER and (value := int(spelling, 0)) < 1 << 63:
        return Const(value)
    return OtherLiteral("int")


def floating(spelling: str) -> Const | OtherLiteral:
    value = float(spelling)
    return Const(value) if math.isfinite(value) else OtherLiteral("float")


def string(spelling: str) -> Const | Bytes:
    quote = spelling[-1]
    opening = spelling.index(quote)
    width = 3 if spelling.startswith(quote * 3, opening) else 1
    prefix, body = spelling[:opening].lower(), spelling[opening + width : -width]
    escaped = "\\" in body and "r" not in prefix
    if "b" in prefix:
        return Bytes(_BYTES_ESCAPE.sub(_byte, body) if escaped else body)
    return Const(_TEXT_ESCAPE.sub(_character, body) if escaped else body)


def template_text(spelling: str, raw: bool) -> str:
    """The value of the text between an f-string's fields."""
    if raw or "\\" not in spelling:
        return spelling.replace("{{", "{").replace("}}", "}")
    return _TEXT_ESCAPE.sub(_character, _DOUBLED_BRACE.sub(r"\1\2", spelling))


def joined(strings: list[Expression]) -> Expression:
    """Adjacent strings as one."""
    kinds = {type(form) for form in strings}
    if len(kinds) > 1 and kinds != {Const, FString}:
        raise ValueError("strings of different kinds cannot be joined")
    parts = [part for form in strings for part in _parts(form)]
    if FString in kinds:
        return formatted(parts)
    if TString in kinds:
        return TString(formatted(parts))
    text = "".join([part for part in parts if isinstance(part, str)])
    return Bytes(text) if Bytes in kinds else Const(text)


def formatted(parts: list[str | Field]) -> FString:
    """An f-string with no empty text, and no two texts in a row."""
    merged: list[str | Field] = []
    texts: list[str] = []
    for part in (*parts, None):
        if isinstance(part, str):
            texts.append(part)
            continue
        if text := "".join(texts):
            merged.append(text)
        texts.clear()
        if part:
            merged.append(part)
    return FString(merged)


def _parts(form: Expression) -> list[str | Field]:
    match form:
        case Const(str(text)) | Bytes(text):
            return [text]
        case FString(parts) | TString(FString(parts)):
            return parts
    raise ValueError("only strings can be joined")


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
