"""Entries as text, in each format. It is all ASCII, so no locale changes a byte."""

import json
import re
from collections.abc import Callable

from flake8_effects.frontends.manifests.entries import FUNCTIONS, TOOLS, Entry, Key, ManifestError
from flake8_effects.taxonomy import Effect, SideEffectClass

VERSION = 1
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_LONGEST_TTL = 2**32 - 1  # devboy holds it as a u32
# spine-lite lets `read` through under `locked` and `dry_run` before it asks for confirmation.
_SUPERVISED = {"require_confirmation": True, "permitted_postures": ["interactive"]}


def _own(entries: dict[Key, Entry]) -> str:
    sections: dict[str, dict[str, object]] = {TOOLS: {}, FUNCTIONS: {}}
    for (section, name), entry in entries.items():
        found, ttl = entry.side_effect_class or SideEffectClass.default(), entry.freshness_ttl_s
        sections[section][name] = {
            "effects": entry.effects,
            "side_effect_class": found,
            "speculatable": found.is_speculatable(),
            "proven": entry.proven,
            "hints": entry.hints,
            **({} if ttl is None else {"freshness_ttl_s": _seconds(ttl)}),
            "touches": [each._asdict() for each in entry.touches or ()],
        }
    return json.dumps({"version": VERSION, **sections}, indent=2) + "\n"


def _seconds(ttl: float) -> float:
    """The same number from a comment and from a decorator, and never an infinite one."""
    ttl = min(ttl, _LONGEST_TTL)
    return int(ttl) if ttl == int(ttl) else ttl


def _spine_lite(entries: dict[Key, Entry]) -> str:
    tools = {
        name: {
            "name": name,
            "effects": entry.effects or [Effect.READ],
            **({} if entry.proven else _SUPERVISED),
        }
        for (_, name), entry in entries.items()
    }
    return json.dumps({TOOLS: tools}, indent=2) + "\n"


def _devboy(entries: dict[Key, Entry]) -> str:
    tables = []
    for (_, name), entry in entries.items():
        table = f"{TOOLS}.{_toml_key(name)}"
        tables.append(f'[{table}]\nside_effect_class = "{entry.side_effect_class}"\n')
        if entry.freshness_ttl_s is not None:
            seconds = int(_seconds(entry.freshness_ttl_s))
            tables.append(f"[{table}.cost_model]\nfreshness_ttl_s = {seconds}\n")
    return "\n".join(tables) or f"[{TOOLS}]\n"


def _toml_key(name: str) -> str:
    if any("\ud800" <= char <= "\udfff" for char in name):
        raise ManifestError(f"the name {name!a} holds a surrogate, which TOML cannot")
    return name if _BARE_KEY.fullmatch(name) else f'"{"".join(map(_toml_character, name))}"'


def _toml_character(char: str) -> str:
    if char in '"\\':
        return f"\\{char}"
    if " " <= char <= "~":
        return char
    return f"\\u{ord(char):04X}" if char <= "\uffff" else f"\\U{ord(char):08X}"


WRITERS: dict[str, Callable[[dict[Key, Entry]], str]] = {
    "json": _own,
    "spine-lite": _spine_lite,
    "devboy": _devboy,
}
