"""Turns one `[[calls]]` or `[[attributes]]` table into a checked `Call` or `Attribute`."""

import re

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.model import (
    Attribute,
    Call,
    Condition,
    Registering,
    Shape,
    Spelling,
    Word,
)
from flake8_effects.catalog.protocols import PROTOCOLS
from flake8_effects.catalog.shapes import UNKNOWN, is_dotted_name, parse_argument, parse_shape
from flake8_effects.catalog.tables import Table, choice
from flake8_effects.catalog.templates import parse_template
from flake8_effects.catalog.words import word_list

# Each classifier, with the keys of which it needs one to have anything to judge.
_CLASSIFIERS: dict[str, tuple[str, ...]] = {
    "open": (),
    "os-open": ("flags",),
    "read-or-fetch": ("target",),
    "http": (),
    "sql": ("statement", "template"),
    "cypher": ("statement",),
    "command": ("command", "program"),
    "message": ("body",),
    "graphql": ("statement",),
    "mailbox": ("body",),
    "by-name": (),
    "operations": ("operations",),
}
_ROLES = (
    *("target", "source", "url", "keeps", "mode", "flags", "hints"),
    *("params", "headers"),
    *("verb", "body", "statement", "command", "shell", "table", "variable", "reads"),
    "environment",
    "timeout",
    "connection",
)
_TEXT_OPTIONS = ("method", "program", "intrinsic", "dialect", "template", "operations")
_SWITCHES = ("waits", "in-shell", "splits", "server", "takes-urls")
_TESTS = (
    *("given", "passed", "truthy", "chosen", "option", "shared", "opened"),
    *("equals", "matches", "type", "sets"),
)
_REGISTRAR_KEYS = ("functions", "hooks", "schemas", "claims", "inherited", "safe")
_CALL_KEYS = frozenset(
    ("on", "names", "does", "returns", "when", "changes", "stores", "calls", "passing", "marks")
).union(("text", "uses"), _ROLES, _TEXT_OPTIONS, _SWITCHES, _REGISTRAR_KEYS)
_ATTRIBUTE_KEYS = ("on", "names", "type", "does", "marks", "value", "text")
_CONSTANTS = (str, bool, int, float)

_behaviour = choice("behaviour", BEHAVIOURS)
_behaviour_or_classifier = choice("behaviour", (*BEHAVIOURS, *_CLASSIFIERS))
_MARKS = (
    "random temporary common quoted read-only shared scratch fresh opened view no-dash lazy borrows"
)
_mark = choice("mark", _MARKS.split())
_protocol = choice("protocol", PROTOCOLS)


def read_call(table: Table) -> Call:
    table.allow_only(_CALL_KEYS)
    given = table.values
    options: dict[str, str | bool] = {}
    options.update((key, table.typed(key, str)) for key in _TEXT_OPTIONS if key in given)
    options.update((key, table.typed(key, bool)) for key in _SWITCHES if key in given)
    if "dialect" in given:
        table.one("dialect", choice("dialect", sorted(word_list("sql", "dialects"))))
    if "operations" in given:
        table.one("operations", dotted_name)
        table.require("verb")
    if "takes-urls" in given:
        table.require("target")
    return Call(
        does=_does(table),
        returns=_shape(table, "returns"),
        when=tuple(_condition(condition) for condition in table.tables("when")),
        arguments={role: table.one(role, parse_argument) for role in _ROLES if role in given},
        changes=table.many("changes", parse_argument),
        stores=table.many("stores", parse_argument),
        calls=table.many("calls", parse_argument),
        passing=table.many("passing", _passed) if "passing" in given else None,
        marks=table.many("marks", _mark),
        options=options,
        text=table.one("text", parse_template) if "text" in given else (),
        uses=table.many("uses", _protocol) if "uses" in given else ("any",),
        registrar=_registrar(table) if "intrinsic" in given else _no_registrar(table),
    )


def _registrar(table: Table) -> Registering:
    return Registering(
        model=table.path,
        functions=table.many("functions", parse_argument),
        hooks=table.many("hooks", parse_argument),
        schemas=table.many("schemas", parse_argument),
        claims=tuple(map(_claim, table.tables("claims"))),
        inherited=table.many("inherited", dotted_name),
        safe=table.typed("safe", str) if "safe" in table.values else "",
    )


def _no_registrar(table: Table) -> Registering:
    for key in _REGISTRAR_KEYS:
        if key in table.values:
            raise table.error(key, "needs an `intrinsic` that says what the call registers")
    return Registering()


def _claim(table: Table) -> Spelling:
    table.allow_only(("says", "when", "unless", "within", "only", "among", "except", "unless-set"))
    within, only, among, sparing = (
        table.one(key, parse_argument) if key in table.values else None
        for key in ("within", "only", "among", "except")
    )
    return Spelling(
        says=Word(table.one("says", choice("word", tuple(map(str, Word))))),
        when=tuple(map(_condition, table.tables("when"))),
        unless=tuple(map(_condition, table.tables("unless"))),
        within=within,
        only=only,
        among=among,
        sparing=sparing,
        unless_set=table.one("unless-set", dotted_name) if "unless-set" in table.values else "",
    )


def read_attribute(table: Table) -> Attribute:
    table.allow_only(_ATTRIBUTE_KEYS)
    value = table.values.get("value")
    if value is not None and not isinstance(value, _CONSTANTS):
        raise table.error("value", "expected a string, a number, true or false")
    return Attribute(
        _shape(table, "type"),
        table.many("does", _behaviour),
        table.many("marks", _mark),
        value,
        table.one("text", parse_template) if "text" in table.values else (),
    )


def dotted_name(text: str) -> str:
    if not is_dotted_name(text):
        raise ValueError(f"{text!r} is not a dotted name")
    return text


def _shape(table: Table, key: str) -> Shape:
    return table.one(key, parse_shape) if key in table.values else UNKNOWN


def _passed(text: str) -> Shape:
    return Shape("rest") if text == "rest" else parse_shape(text)


def _does(table: Table) -> tuple[str, ...]:
    table.require("does")
    does = table.many("does", _behaviour_or_classifier)
    for name in does:
        if name in _CLASSIFIERS and len(does) > 1:
            raise table.error("does", f"the classifier {name!r} must stand alone")
        needed = _CLASSIFIERS.get(name)
        if needed and not any(key in table.values for key in needed):
            raise table.error(needed[0], f"is required by the classifier {name!r}")
    return does


def _condition(table: Table) -> Condition:
    table.allow_only(("arg", *_TESTS))
    tests = [test for test in _TESTS if test in table.values]
    if len(tests) != 1:
        raise table.error("", f"needs exactly one of {', '.join(_TESTS)}")
    return Condition(table.one("arg", parse_argument), tests[0], _operand(table, tests[0]))


def _operand(table: Table, test: str) -> object:
    table.require(test)
    if test == "matches":
        return table.one(test, _regex)
    if test == "sets":
        return table.typed(test, str)
    if test == "type":
        return table.many(test, dotted_name)
    if test != "equals":
        return table.typed(test, bool)
    value = table.values[test]
    constants = tuple(value) if isinstance(value, list) else (value,)
    if not all(isinstance(constant, _CONSTANTS) for constant in constants):
        raise table.error(test, "expected a list of strings, numbers, true or false")
    return constants


def _regex(text: str) -> str:
    try:
        re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"{text!r} is not a regular expression: {error}") from None
    return text
