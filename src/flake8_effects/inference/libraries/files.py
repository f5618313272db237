"""Opening a file, and what a write's target makes of it."""

import re
from collections.abc import Iterator

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.holes import CHOSEN, TEXT
from flake8_effects.catalog.modes import classify_flags, classify_mode
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.strings import plain, texts_in
from flake8_effects.inference.libraries.conditions import is_of_type
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.objects import mutation
from flake8_effects.inference.solver.facts import FileChange
from flake8_effects.results import MUTATING, Behaviour, Qualifier, qualified
from flake8_effects.syntax import forms
from flake8_effects.taxonomy import SideEffectClass

_CHANGES_METADATA = re.compile(r"chmod|chown|utime|xattr|chflags|unlink|remove|rename")


def opening(call: Invocation) -> list[Behaviour]:
    modes = texts_in(call.given("mode")) if call.given("mode") else []
    absent = len(call.given("mode")) < len(call.role("mode"))
    return [classify_mode(plain(mode)) for mode in modes + ["r"] * absent]


def opening_with_flags(call: Invocation) -> list[Behaviour]:
    texts = [plain(text).split("|") for text in texts_in(call.given("flags"))]
    return [
        classify_flags([f if f.startswith("O_") or f == "0" else TEXT for f in flags])
        for flags in texts
    ]


def on_target(
    call: Invocation, behaviour: Behaviour
) -> Iterator[tuple[Behaviour, FileChange | None]]:
    if behaviour.side_effect_class not in MUTATING:
        yield behaviour, None
        return
    entry, targets = call.entry, call.given("target")
    if not targets or behaviour.side_effect_class is SideEffectClass.MUTATES_EXTERNAL:
        has_no_role = "target" not in entry.arguments and "url" not in entry.arguments
        is_plain = has_no_role and entry.does[0] in BEHAVIOURS
        chosen = (call.args.derived() if is_plain else v.marks_within(targets)) & m.INPUT
        behaviour = qualified(behaviour, Qualifier.CHOSEN_TARGET) if chosen else behaviour
        yield behaviour, _change(call, None, targets)
        return
    for target in targets:
        if is_of_type(call.frame, target, ("io.Buffer",)):
            if target.marks & m.OWNED:
                form = call.form_of(entry.arguments["target"]) or forms.Name("a buffer")
                mutation.note_change(call.frame, target.marks, form, call.at, how="write")
        elif not _was_counted(call, target):
            yield qualified(behaviour, _choices_in(target)), _change(call, target, targets)


def _was_counted(call: Invocation, target: Atom) -> bool:
    """Content needs a handle that was opened to write; a file's mode or owner does not."""
    is_own_handle = target.marks & (m.OPENED | m.OWNED | m.TEMPORARY | m.SCRATCH) == m.OPENED
    return is_own_handle and not _CHANGES_METADATA.search(call.label)


def _choices_in(target: Atom) -> Qualifier:
    found = Qualifier.RANDOM_TARGET if target.inner & m.RANDOM else Qualifier.NONE
    if not target.inner & m.INPUT:
        return found
    if any(CHOSEN in text.rpartition("/")[0] or text[:1] == CHOSEN for text in texts_in((target,))):
        found |= Qualifier.CHOSEN_FOLDER
    return found | Qualifier.CHOSEN_TARGET


def _change(call: Invocation, path: Atom | None, paths: Value) -> FileChange:
    return FileChange(
        path,
        paths,
        operation=str(call.entry.options.get("intrinsic", "")),
        mode=call.role("mode"),
        has_chosen_operand=bool(call.args.derived() & m.INPUT),
        takes_a_real_file=not all(atom.marks & m.TEMPORARY for atom in call.given("source")),
    )
