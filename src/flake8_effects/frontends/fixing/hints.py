"""Editing a tool's hints where they are written for that tool alone."""

import re
import sys
from functools import cached_property
from typing import NamedTuple

from flake8_effects.frontends.fixing import sdks
from flake8_effects.frontends.fixing.code import DOTTED, Brackets, Call, Item
from flake8_effects.frontends.fixing.edits import CannotFix, Edit
from flake8_effects.frontends.fixing.origins import Origins
from flake8_effects.frontends.fixing.sdks import CAMEL, HINT_OF, Keys, Sdk
from flake8_effects.frontends.fixing.sharing import require_single_use
from flake8_effects.frontends.fixing.truths import Hints
from flake8_effects.results import Declaration

_HINTS_ARGUMENT = re.compile(r"\bannotations[ \t]*=[ \t]*")
_MOST_SHOWN = 40


class Literal(NamedTuple):
    """Hints that are written out: a dict, or a call of a hints class."""

    brackets: Brackets
    callee: str | None
    is_metadata: bool = False  # Pydantic AI's, which holds `read_only` alone

    @property
    def keys(self) -> Keys | None:
        written = {item.key for item in self.brackets.items}
        return next((k for k in (CAMEL, sdks.SNAKE, sdks.SHORT) if written & set(k)), None)


class HintWriter:
    def __init__(self, origins: Origins, path: str) -> None:
        self._origins = origins
        self._imports = origins.file(path)
        self._code = self._imports.code

    def edits(self, declaration: Declaration, changed: Hints, added: Hints) -> list[Edit]:
        """Raises CannotFix."""
        calls = self._calls(declaration)
        holders = [(call, each) for call in calls for each in self._literals(call)]
        if not holders:
            call = self._registration(calls, declaration)
            require_single_use(self._code, call)
            return self._new_hints(call, added)
        require_single_use(self._code, holders[0][0])
        literals = [literal for _, literal in holders]
        flips = [edit for hint in changed for edit in self._flip(literals, hint, changed[hint])]
        return flips + (self._extend(*holders[0], added) if added else [])

    def _calls(self, declaration: Declaration) -> list[Call]:
        code = self._code
        if header := code.header(declaration.line):
            return code.decorator_calls(header)
        start = code.offset(declaration.line, declaration.column)
        while start and (code.skeleton[start - 1] in "._" or code.skeleton[start - 1].isalnum()):
            start -= 1  # a method's call stands at its name, after the receiver
        return code.calls(start)

    def _literals(self, call: Call) -> list[Literal]:
        found: list[Literal] = []
        for item in call.arguments.items if call.arguments else ():
            literal = self._literal(item)
            if literal and item.key == "metadata":
                inner = literal.brackets.get("annotations")
                found += filter(None, [inner and self._literal(inner)])
                if literal.brackets.get("read_only"):
                    found.append(literal._replace(is_metadata=True))
            elif literal and (item.key == "annotations" or self._is_positional(item, literal)):
                found.append(literal)
        return sorted(found, key=lambda each: each.is_metadata)

    def _is_positional(self, item: Item, literal: Literal) -> bool:
        """A dict in an argument's place may be a schema whose fields are named like hints."""
        is_class = literal.callee not in (None, "dict")
        return item.key is None and (is_class or literal.keys in (CAMEL, sdks.SNAKE))

    def _literal(self, item: Item) -> Literal | None:
        literal = self._literal_at(item.value)
        return literal if literal and literal.brackets.close + 1 == item.end else None

    def _literal_at(self, offset: int) -> Literal | None:
        code = self._code
        if code.skeleton.startswith("{", offset):
            return Literal(code.brackets(offset), None)
        for callee, _, _, arguments in code.calls(offset)[:1]:
            if arguments and (callee == "dict" or self._name(callee) == "ToolAnnotations"):
                return Literal(arguments, callee)
        return None

    def _name(self, callee: str) -> str:
        return (self._imports.origin(callee) or callee).rpartition(".")[2]

    def _shown(self, start: int, end: int) -> str:
        text = " ".join(self._code.text[start:end].split())
        return f"`{text if len(text) <= _MOST_SHOWN else text[:_MOST_SHOWN] + '...'}`"

    def _preset(self, start: int, end: int) -> CannotFix:
        shown = self._shown(start, end)
        return CannotFix(f"its hints come from {shown}, which other tools may share")

    def _flip(self, literals: list[Literal], hint: str, value: bool) -> list[Edit]:
        code = self._code
        items = [item for each in literals for item in each.brackets.items]
        written = [item for item in items if HINT_OF.get(item.key or "") == hint]
        for item in written:
            if code.value(item) not in ("True", "False"):
                raise self._preset(item.value, item.end)
        last = max((item.start for item in written), default=0)
        for item in items:
            if item.key is None and item.start > last:  # unpacked later, so it may win
                raise self._preset(item.start, item.end)
        if not written:
            raise CannotFix(f"{hint} is set by code that other tools may share")
        stale = [item for item in written if code.value(item) != str(value)]
        return [code.replace(item.value, item.end, str(value)) for item in stale]

    def _extend(self, call: Call, literal: Literal, added: Hints) -> list[Edit]:
        code = self._code
        if literal.is_metadata:
            return self._new_hints(call, added)
        for item in literal.brackets.items:
            if item.key is None:
                raise self._preset(item.start, item.end)
        sdk = self._sdk(call)
        keys = self._keys(sdk, literal) if sdk else literal.keys or CAMEL
        entries = self._entries(added, keys, literal)
        edits = []
        for item in literal.brackets.items:  # written as None, which claims nothing
            if (hint := HINT_OF.get(item.key or "")) in entries:
                edits.append(code.replace(item.value, item.end, str(added[hint])))
                del entries[hint]
        return edits + (code.append(literal.brackets, list(entries.values())) if entries else [])

    def _entries(self, hints: Hints, keys: Keys, model: Literal | None) -> dict[str, str]:
        """Keywords, or the entries of a dict where `model` is None or one."""
        quote = self._code.quote
        if model and model.brackets.items and self._code.skeleton[model.brackets.open] == "{":
            first = self._code.text[model.brackets.items[0].start]
            quote = first if first in "\"'" else quote
        pattern = "{}={}" if model and model.callee else f"{quote}{{}}{quote}: {{}}"
        named = zip(CAMEL, keys, strict=True)
        return {hint: pattern.format(key, hints[hint]) for hint, key in named if hint in hints}

    def _keys(self, sdk: Sdk, literal: Literal | None) -> Keys:
        seen = [each.keys for each in (literal, *self._examples) if each]
        return next((keys for keys in seen if keys and keys in sdk.keys), sdk.keys[0])

    @cached_property
    def _examples(self) -> list[Literal]:
        """The hints that the file already writes out."""
        found = (self._literal_at(m.end()) for m in _HINTS_ARGUMENT.finditer(self._code.skeleton))
        return [each for each in found if each and each.keys]

    def _registration(self, calls: list[Call], declaration: Declaration) -> Call:
        """The SDK's call that makes the tool, where that gives no hints yet."""
        for call in calls:
            given = call.arguments and call.arguments.get("annotations")
            if given and self._code.value(given) != "None":
                raise self._preset(given.value, given.end)
        named = [call for call in calls if self._name(call.callee) in sdks.REGISTERING_CALLS]
        has_hints = any(hint in declaration.stated for hint in CAMEL)
        if len(named) == 1 and not has_hints:
            return named[0]
        if has_hints and len(named or calls) == 1:
            raise self._preset((named or calls)[0].start, (named or calls)[0].end)
        raise CannotFix("it is not registered by a call of an SDK that takes hints for it alone")

    def _sdk(self, call: Call) -> Sdk | None:
        origins, path = self._origins, self._code.path
        origin = origins.of(path, call.callee) if re.fullmatch(DOTTED, call.callee) else None
        if origin and origin.partition(".")[0] not in sys.stdlib_module_names:  # not `Any`
            return sdks.sdk_of(origin)
        if "." not in call.callee:
            return None
        # A server that is passed in: it is of the one SDK that is in use.
        here = [each for each in origins.modules(path) if each != "mcp.types" and sdks.sdk_of(each)]
        return sdks.only_sdk(here or origins.project_modules)

    def _new_hints(self, call: Call, added: Hints) -> list[Edit]:
        code, name, sdk = self._code, self._name(call.callee), self._sdk(call)
        if not sdk or name not in sdk.calls or not self._passes_hints_on(call, name):
            raise CannotFix(f"`{call.callee}` is not known to take hints")
        items = call.arguments.items if call.arguments else []
        for item in items:
            if code.skeleton[item.start] == "*":
                raise self._preset(item.start, item.end)
        if sum(item.key is None for item in items) > 3 + (name != "tool"):
            raise CannotFix("an argument may already stand in the place of its hints")
        text, edits = self._hints_text(sdk, added, call.start)
        if not call.arguments:
            return [*edits, code.insert(call.end, f"(annotations={text})")]
        if given := call.arguments.get("annotations"):
            if code.value(given) != "None":
                raise self._preset(given.value, given.end)
            return [*edits, code.replace(given.value, given.end, text)]
        return [*edits, *code.append(call.arguments, [f"annotations={text}"])]

    def _passes_hints_on(self, call: Call, name: str) -> bool:
        """A method may be the project's own override, which must then take hints too."""
        own = self._origins.definitions(name) if "." in call.callee else []
        methods = [each for each in own if each[:1] in (["self"], ["cls"])]
        return all("annotations" in each or each[-1].startswith("**") for each in methods)

    def _hints_text(self, sdk: Sdk, hints: Hints, offset: int) -> tuple[str, tuple[Edit, ...]]:
        keys, example = self._keys(sdk, None), next(iter(self._examples), None)
        if sdk.hints_class and not (sdk.takes_dict and self._prefers_dict(sdk, offset)):
            try:
                name, edits = self._imports.spell(self._class_origin(sdk, offset), offset)
            except CannotFix:
                if not sdk.takes_dict:
                    raise
            else:
                entries = self._entries(hints, keys, Literal(Brackets(0, 0, []), name))
                return f"{name}({', '.join(entries.values())})", edits
        entries = self._entries(hints, keys, example if example and not example.callee else None)
        return f"{{{', '.join(entries.values())}}}", ()

    def _class_origin(self, sdk: Sdk, offset: int) -> str:
        """The hints class, by the way that the file already imports it, if it does."""
        assert sdk.hints_class
        package = sdk.hints_class.partition(".")[0]
        for each in self._imports.all:
            origin = self._origins.of(self._code.path, each.name) or ""
            is_class = origin.startswith(package) and origin.endswith(".ToolAnnotations")
            if is_class and self._imports.existing(each.origin, offset):
                return each.origin
        return sdk.hints_class

    def _prefers_dict(self, sdk: Sdk, offset: int) -> bool:
        if self._examples:
            return self._examples[0].callee in (None, "dict")
        origin = self._class_origin(sdk, offset)
        return sdk.prefers_dict and not self._imports.existing(origin, offset)
