"""Opening a file, and what a write's target makes of it."""

import re
from collections.abc import Iterator

from flake8_effects.catalog import places
from flake8_effects.catalog.behaviours import BEHAVIOURS, doubt
from flake8_effects.catalog.holes import CHOSEN, TEXT, shown
from flake8_effects.catalog.housekeeping_names import is_among
from flake8_effects.catalog.modes import classify_flags, classify_mode
from flake8_effects.catalog.places import Place
from flake8_effects.catalog.statements import on_a_server
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.strings import plain, text_of, texts_in
from flake8_effects.inference.libraries import hosts
from flake8_effects.inference.libraries.conditions import is_of_type
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.objects import mutation
from flake8_effects.inference.solver.facts import FileChange, FileInput
from flake8_effects.inference.symbols.dataflow import variables_in
from flake8_effects.results import (
    MUTATING,
    Access,
    Behaviour,
    Qualifier,
    Target,
    TargetKind,
    qualified,
)
from flake8_effects.syntax import forms
from flake8_effects.taxonomy import Effect, SideEffectClass

_MOST_PATHS = 8
_BEYOND_THE_MODE = re.compile(r"chmod|chown|utime|xattr|chflags|unlink|remove|rename|truncate")
_FILE_OR_URL = doubt("a file or a URL")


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
    entry, targets = call.entry, call.given("target")
    behaviour = _with_variable(call, behaviour)
    if behaviour.side_effect_class not in MUTATING:
        is_a_read = behaviour.effects == (Effect.READ,) and not behaviour.targets
        read = _read(call, targets + call.given("reads")) if is_a_read else ()
        yield (behaviour._replace(targets=read) if read else behaviour), None
        return
    if not targets or behaviour.side_effect_class is SideEffectClass.MUTATES_EXTERNAL:
        has_no_role = "target" not in entry.arguments and "url" not in entry.arguments
        is_plain = has_no_role and entry.does[0] in BEHAVIOURS
        chosen = (call.args.derived() if is_plain else v.marks_within(targets)) & m.INPUT
        behaviour = qualified(behaviour, Qualifier.CHOSEN_TARGET) if chosen else behaviour
        yield behaviour, _change(call, None)
        return
    for target in _one_path_each(targets):
        if is_of_type(call.frame, target, ("io.Buffer",)):
            if target.marks & m.OWNED:
                form = call.form_of(entry.arguments["target"]) or forms.Name("a buffer")
                mutation.note_change(call.frame, target.marks, form, call.at, how="write")
        elif not _was_counted(call, target):
            yield from _written(call, behaviour, target)
        elif _stores_input(call):
            for each in _files((target,), "write"):
                call.frame.note(BEHAVIOURS["pure"], call.label, call.at, FileInput(each.name))


def _written(
    call: Invocation, behaviour: Behaviour, target: Atom
) -> Iterator[tuple[Behaviour, FileChange | None]]:
    locations = text_of((target,)) if _may_be_a_url(call, target) else ()
    found = {location: places.of_file(location.text) for location in locations}
    urls = [location for location, place in found.items() if place is Place.ELSEWHERE]
    for url in urls:
        yield _uploaded(behaviour, url), _change(call, None)
    if not urls or len(urls) < len(found):
        access: Access = "delete" if Effect.DESTRUCTIVE in behaviour.effects else "write"
        touched = _files((target,), access) + _read(call, call.given("reads"))
        local = behaviour._replace(targets=behaviour.targets or touched)
        yield qualified(local, _choices_in(target)), _change(call, target)
    if Place.EITHER in found.values():
        yield _FILE_OR_URL, None


def _may_be_a_url(call: Invocation, target: Atom) -> bool:
    """A `Path` drops the second slash of a scheme, and a stream is open already."""
    if not call.entry.options.get("takes-urls") or target.marks & m.TEMPORARY:
        return False
    return not is_of_type(call.frame, target, ("pathlib.Path", "io.IOBase"))


def _uploaded(behaviour: Behaviour, url: k.Text) -> Behaviour:
    kept = tuple(effect for effect in behaviour.effects if effect is not Effect.WRITE)
    remote = on_a_server(behaviour._replace(effects=kept))
    remote = qualified(remote, _choices_in(url) & Qualifier.RANDOM_TARGET)
    return hosts.at_url(remote, k.Text(places.last_layer(url.text), url.marks), "")


def _one_path_each(targets: Value) -> Iterator[Atom]:
    for target in targets:
        if type(target) is k.LibraryObject and 1 < len(target.kept) <= _MOST_PATHS:
            yield from (target.keeping((path,)) for path in target.kept)
        else:
            yield target


def _read(call: Invocation, sources: Value) -> tuple[Target, ...]:
    files = [each for each in sources if not is_of_type(call.frame, each, ("io.Buffer",))]
    return _files(tuple(files), "read") if files else ()


@memoised
def _files(paths: Value, access: Access) -> tuple[Target, ...]:
    """A standard stream is no file."""
    named = tuple(each for each in paths if not each.marks & m.SCRATCH or each.marks & m.TEMPORARY)
    return _targets("file", named, access) if named else ()


def _targets(kind: TargetKind, names: Value, access: Access) -> tuple[Target, ...]:
    found = (Target(kind, shown(plain(text)), access, CHOSEN in text) for text in texts_in(names))
    return tuple(sorted(set(found)))


def _with_variable(call: Invocation, behaviour: Behaviour) -> Behaviour:
    if "variable" not in call.entry.arguments:
        return behaviour
    is_a_change = behaviour.side_effect_class in MUTATING
    if not is_a_change and "reads" in call.entry.arguments:
        return behaviour
    return behaviour._replace(targets=variables(call, "write" if is_a_change else "read"))


def variables(call: Invocation, access: Access) -> tuple[Target, ...]:
    """The environment variables that a call touches."""
    if "variable" not in call.entry.arguments:
        return ()
    names = tuple(each for each in call.given("variable") if isinstance(each, k.Text | k.Vague))
    return _targets("variable", names, access)


def _was_counted(call: Invocation, target: Atom) -> bool:
    """Opening stands for what is written, but not for a change of size, permissions or owner."""
    is_own_handle = target.marks & (m.OPENED | m.OWNED | m.TEMPORARY | m.SCRATCH) == m.OPENED
    return is_own_handle and not _BEYOND_THE_MODE.search(call.label)


def _choices_in(target: Atom) -> Qualifier:
    found = Qualifier.RANDOM_TARGET if target.inner & m.RANDOM else Qualifier.NONE
    if not target.inner & m.INPUT:
        return found
    if any(CHOSEN in text.rpartition("/")[0] or text[:1] == CHOSEN for text in texts_in((target,))):
        found |= Qualifier.CHOSEN_FOLDER
    return found | Qualifier.CHOSEN_TARGET


def _stores_input(call: Invocation) -> bool:
    """Whether what the caller gave is written, and not only something worked out from it."""
    target = call.given("target")
    return any(
        isinstance(atom, k.Text | k.Container | k.Data)
        and atom.inner & m.INPUT
        and atom not in target
        for atom in call.args.everything()
    )


def _is_filtered(call: Invocation) -> bool:
    given = call.args.at(None, "filter")
    return v.given(given) == given and v.only_text(given) != "fully_trusted"


def _change(call: Invocation, path: Atom | None) -> FileChange:
    form = call.form_of(call.entry.arguments["target"]) if path else None
    texts = texts_in((path,)) if path else []
    return FileChange(
        path,
        variables_in(call.frame.scope, form) if form else (),
        operation=str(call.entry.options.get("intrinsic", "")),
        mode=call.role("mode"),
        stores_input=_stores_input(call),
        is_one_file="tree" not in call.label
        and not call.frame.loops
        and not any(CHOSEN in t for t in texts),
        takes_a_real_file=not all(atom.marks & m.TEMPORARY for atom in call.given("source")),
        may_escape=is_among(call.label, "unpacking") and not _is_filtered(call),
        databases=() if path or not call.receiver else tuple(texts_in((call.receiver,))),
    )
