"""What a modelled call does, where its arguments or its target decide."""

import re
from collections.abc import Callable, Iterator

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.holes import TEXT
from flake8_effects.catalog.modes import classify_flags, classify_mode
from flake8_effects.inference import (
    commands,
    guards,
    library,
    mutation,
    network,
)
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Frame
from flake8_effects.inference.invocation import Invocation
from flake8_effects.inference.joins import elements_of, join_all
from flake8_effects.inference.texts import plain, texts_in
from flake8_effects.inference.values import Atom
from flake8_effects.results import MUTATING, Behaviour, Qualifier, qualified
from flake8_effects.taxonomy import Effect, SideEffectClass

_HOUSEKEEPING = BEHAVIOURS["housekeeping"]
_CHANGES_METADATA = re.compile(r"chmod|chown|utime|xattr|chflags|unlink|remove|rename")
_OWNER_ONLY = (0o600, 0o700)
_OTHER_DATABASES = re.compile(r"\b(attach|vacuum)\b|\w\.\w", re.IGNORECASE)


def note_behaviours(call: Invocation) -> None:
    for name in call.entry.does:
        found = _CLASSIFIERS[name](call) if name in _CLASSIFIERS else (BEHAVIOURS[name],)
        for behaviour in found:
            for each in _on_target(call, network.on_host(call, behaviour)):
                if each.side_effect_class is not SideEffectClass.PURE:
                    call.frame.note(each, call.label, call.at)


def scratch_marks(frame: Frame, atom: Atom) -> int:
    """SCRATCH for a type, such as a lock, whose constructor marks it so."""
    if atom.kind != v.LIBRARY:
        return 0
    owner, _, name = atom.tag.rpartition(".")
    return v.SCRATCH * any("scratch" in m.marks for m in frame.solver.catalog.calls(owner, name))


def _on_target(call: Invocation, behaviour: Behaviour) -> Iterator[Behaviour]:
    """A write is what its target makes it."""
    if behaviour.side_effect_class not in MUTATING:
        yield behaviour
        return
    is_mkdir = call.entry.options.get("intrinsic") == "mkdir"
    if is_mkdir and guards.FOLDER in call.frame.setting.missing:
        behaviour = _HOUSEKEEPING
    targets = call.given("target")
    if _keeps_private(call) or _adds_to_a_log(call, behaviour):
        behaviour = qualified(behaviour, Qualifier.GUESSED)
    if not targets or behaviour.side_effect_class is SideEffectClass.MUTATES_EXTERNAL:
        is_chosen = "target" not in call.entry.arguments and "url" not in call.entry.arguments
        is_chosen = (
            is_chosen and call.entry.does[0] in BEHAVIOURS and bool(call.args.derived() & v.INPUT)
        )
        is_chosen = is_chosen or bool(v.marks_within(targets) & v.INPUT)
        yield qualified(behaviour, Qualifier.CHOSEN_TARGET) if is_chosen else behaviour
        return
    for target in targets:
        if library.is_of_type(call.frame, target, ("io.Buffer",)):
            if target.marks & v.OWNED:
                form = call.form_of(call.entry.arguments["target"]) or ["name", "a buffer"]
                mutation.note_change(call.frame, target.marks, form, call.at, how="write")
        elif target.marks & v.COMMON and Effect.DESTRUCTIVE in behaviour.effects:
            # Other programs keep their files there too, so only a name says that it is ours.
            is_named = all(v.is_exact_text(text[-1:]) for text in texts_in((target,)))
            is_ours = target.marks & v.RANDOM or is_named
            yield qualified(_HOUSEKEEPING, Qualifier.GUESSED) if is_ours else behaviour
        elif target.marks & (v.TEMPORARY | v.SCRATCH) and not _moves_a_real_file(call):
            yield _HOUSEKEEPING
        elif not (target.marks & v.OPENED and _writes_to_a_handle(call)) or target.marks & v.OWNED:
            chosen = Qualifier.CHOSEN_TARGET if target.inner & v.INPUT else Qualifier.NONE
            if chosen and any(
                v.CHOSEN in text.rpartition("/")[0] or text[:1] == v.CHOSEN
                for text in texts_in((target,))
            ):
                chosen |= Qualifier.CHOSEN_FOLDER
            yield qualified(
                behaviour, chosen | (Qualifier.RANDOM_TARGET if target.inner & v.RANDOM else 0)
            )


def _keeps_private(call: Invocation) -> bool:
    """Whether a program shuts others out of a file of its own, as it does to its settings."""
    if call.entry.options.get("intrinsic") != "chmod" or call.args.derived() & v.INPUT:
        return False
    is_private = all(a.kind == v.NUMBER and a.tag in _OWNER_ONLY for a in call.role("mode"))
    return is_private and not v.marks_within(call.given("target")) & v.INPUT


def _adds_to_a_log(call: Invocation, behaviour: Behaviour) -> bool:
    targets = call.given("target") if behaviour.qualifiers & Qualifier.APPENDS else ()
    is_own = bool(targets) and not v.marks_within(targets) & v.INPUT
    return is_own and all(text.endswith(".log") for text in texts_in(targets))


def _writes_to_a_handle(call: Invocation) -> bool:
    """Content needs a handle that was opened to write; a file's mode or owner does not."""
    return not _CHANGES_METADATA.search(call.label)


def _moves_a_real_file(call: Invocation) -> bool:
    """A move into a temporary place still takes its source away."""
    return not all(atom.marks & v.TEMPORARY for atom in call.given("source"))


def _open(call: Invocation) -> list[Behaviour]:
    modes = texts_in(call.given("mode")) if call.given("mode") else []
    absent = len(call.given("mode")) < len(call.role("mode"))
    return [classify_mode(plain(mode)) for mode in modes + ["r"] * absent]


def _os_open(call: Invocation) -> list[Behaviour]:
    texts = [plain(text).split("|") for text in texts_in(call.given("flags"))]
    return [
        classify_flags([f if f.startswith("O_") or f == "0" else TEXT for f in flags])
        for flags in texts
    ]


def _statements(call: Invocation) -> Iterator[Behaviour]:
    if call.entry.does == ("cypher",):
        from flake8_effects.catalog.cypher import classify_cypher as classify
    else:
        from flake8_effects.catalog.sql import classify_sql as classify

    receiver = call.receiver
    read_only = "read-only" in call.entry.marks or bool(receiver and receiver.marks & v.READ_ONLY)
    given = [elements_of(a.parts) if a.kind == v.SEQ else (a,) for a in call.given("statement")]
    for text in texts_in(join_all(given)):
        found = classify(
            plain(text), server=bool(call.entry.options.get("server")), read_only=read_only
        )
        is_own = receiver and receiver.marks & (v.TEMPORARY | v.OWNED) == v.TEMPORARY
        is_own = is_own and not _OTHER_DATABASES.search(text)
        yield from (
            _HOUSEKEEPING if is_own and each.side_effect_class in MUTATING else each
            for each in found
        )


_CLASSIFIERS: dict[str, Callable[[Invocation], Iterator[Behaviour] | list[Behaviour]]] = {
    "open": _open,
    "os-open": _os_open,
    "http": network.request,
    "sql": _statements,
    "cypher": _statements,
    "command": commands.run,
    "message": network.message,
    "by-name": network.by_name,
}
