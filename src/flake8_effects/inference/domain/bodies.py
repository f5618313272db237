"""What an abstract value may put in a request's body."""

from flake8_effects.catalog.holes import TEXT
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.strings import plain

Body = dict[str, str] | str | None
_MAX_BODIES = 12


def bodies(value: Value) -> list[Body]:
    """The known string fields of a dict, or raw text."""
    found: list[Body] = []
    for atom in value:
        if type(atom) is k.Text:
            found += bodies(atom.serialised) if atom.serialised else [plain(atom.text)]
        else:
            found += _variants(_string_fields(atom, 2)) if type(atom) is k.Mapping else [TEXT]
    return found[:_MAX_BODIES] + [TEXT] * (len(found) > _MAX_BODIES)


def _string_fields(atom: k.Mapping, depth: int) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = {}
    for key, value in atom.entries().items():
        texts = [plain(each.text) for each in v.of_kind(value, k.Text)]
        if texts := texts + [TEXT] * bool(v.of_kind(value, k.Vague)):
            fields[str(key)] = texts
    for value in atom.values if depth > 1 else ():
        for inner in v.of_kind(value, k.Mapping):
            fields = {**_string_fields(inner, depth - 1), **fields}
    return fields


def _variants(fields: dict[str, list[str]]) -> list[Body]:
    most = max(map(len, fields.values()), default=1)
    return [{key: texts[n % len(texts)] for key, texts in fields.items()} for n in range(most)]
