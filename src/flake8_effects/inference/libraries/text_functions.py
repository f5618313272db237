"""The intrinsics that make text: conversions, paths and command lines."""

from collections.abc import Callable

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import strings
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.lattice import join_all
from flake8_effects.inference.domain.strings import text, text_of
from flake8_effects.inference.domain.widening import generalise
from flake8_effects.inference.interpreter.conversions import as_text, items
from flake8_effects.inference.libraries import argv
from flake8_effects.inference.libraries.invocation import Invocation

_LARGEST_MESSAGE = 200


def _text(call: Invocation) -> Value:
    given = call.args.get(0, "object")
    texts = as_text(call.frame, given, call.at) if given else text("")
    return tuple(dict.fromkeys(atom.with_marks(atom.marks & ~m.BYTES) for atom in texts))


def _serialised(call: Invocation) -> Value:
    """JSON text that remembers what it holds, for when it is sent."""
    marks = call.args.derived() | m.only_if(call.entry.returns.name == "bytes", m.BYTES)
    given, (made,) = call.args.get(0, "obj"), v.any_text(marks)
    is_message = any(atom.size < _LARGEST_MESSAGE for atom in v.of_kind(given, k.Container))
    return (k.Text(made.text, made.marks, given) if is_message else made,)


def _split_command(call: Invocation) -> Value:
    lines = text_of(call.args.get(0, "s"))
    return join_all(c.sequence("list", argv.split(line), call.site) for line in lines)


def _quoted_segment(call: Invocation) -> Value | None:
    """Quoting leaves a plain word as it is, and in a URL that word may be the verb."""
    words = call.args.get(0, "string")
    is_plain = all(type(a) is k.Text and a.text.isascii() and a.text.isidentifier() for a in words)
    return words if words and is_plain else None


def _join_command(call: Invocation) -> Value:
    words = items(call.frame, call.args.get(0), call.at)
    return strings.joined(text(" "), tuple(map(argv.quoted, words)))


HANDLERS: dict[str, Callable[[Invocation], Value | None]] = {
    "join-command": _join_command,
    "join-path": lambda call: strings.joined_path(call.args.items),
    "quote-segment": _quoted_segment,
    "quote-word": lambda call: argv.quoted(call.args.get(0, "s")),
    "repr": lambda call: generalise(as_text(call.frame, call.args.get(0), call.at)),
    "serialise": _serialised,
    "split-command": _split_command,
    "str": _text,
}
