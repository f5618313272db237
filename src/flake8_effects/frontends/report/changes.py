"""What a new version gains or loses against an old one."""

from collections.abc import Iterator

from flake8_effects.frontends.manifests.entries import Entry, Key, touched
from flake8_effects.frontends.manifests.reading import Manifest
from flake8_effects.frontends.report.actions import Ability, Action, Sign, Verb, action_of, merged
from flake8_effects.frontends.report.rows import Row, Shift, riskiest_first
from flake8_effects.results import Verdict
from flake8_effects.rules.touches import touches
from flake8_effects.taxonomy import PRECEDENCE, Effect, SideEffectClass

_MILDEST_FIRST = (
    SideEffectClass.PURE,
    SideEffectClass.READ_ONLY,
    SideEffectClass.MUTATES_LOCAL,
    SideEffectClass.MUTATES_EXTERNAL,
    SideEffectClass.INDETERMINATE,
)
_SAFE_HINTS = {"readOnlyHint": True, "destructiveHint": False, "openWorldHint": False}


def listed_rows(manifest: Manifest, handlers: set[Key]) -> list[Row]:
    """`handlers` are the declared functions that the new version shows in their tool's row."""
    return [_listed(key, entry) for key, entry in manifest.entries.items() if key not in handlers]


def _listed(key: Key, entry: Entry) -> Row:
    effects = entry.effects
    return Row(
        key,
        entry,
        effect="" if effects is None else effects[0].name if effects else "none",
        cells=tuple(
            "unknown" if effects is None else "yes" if each in effects else "no"
            for each in PRECEDENCE
        ),
        actions=tuple(merged(map(action_of, entry.touches or ()))),
    )


def changed_rows(old: list[Row], new: list[Row]) -> list[Row]:
    earlier = {each.key: each for each in old}
    rows = []
    for row in new:
        if before := earlier.pop(row.key, None):
            actions, shifts = _differing(before, row), tuple(_shifts(before, row))
            if actions or shifts:
                able = row.abilities & _ruled_out(before)
                changed = row._replace(actions=actions, shifts=shifts, newly_able=able)
                rows.append(changed._replace(status="changed"))
        else:
            rows.append(row._replace(status="new", actions=_signed("+", list(row.actions))))
    for row in earlier.values():
        gone = Row(row.key, row.entry, effect=row.effect, cells=row.cells, status="removed")
        rows.append(gone._replace(actions=_signed("-", list(row.actions))))
    return riskiest_first(rows)


def _ruled_out(old: Row) -> set[Ability]:
    entry = old.entry

    def lacks(*effects: Effect) -> bool:
        return entry.effects is not None and set(effects).isdisjoint(entry.effects)

    only_reads = old.only_reads or old.may_run_ahead
    stays_local = only_reads or entry.side_effect_class is SideEffectClass.MUTATES_LOCAL
    answers = {
        Ability.DESTROY: only_reads or lacks(Effect.DESTRUCTIVE),
        Ability.RUN: lacks(Effect.EXECUTE, Effect.SPAWN),
        Ability.SEND: stays_local or lacks(Effect.NETWORK),
        Ability.WRITE: only_reads or lacks(Effect.WRITE, Effect.EXECUTE, Effect.SPAWN),
        Ability.UNKNOWN: stays_local or bool(entry.proven),
    }
    return {ability for ability, is_ruled_out in answers.items() if is_ruled_out}


def _signed(sign: Sign, actions: list[Action]) -> tuple[Action, ...]:
    """The old version's files are not at hand, so what is lost has no chain."""
    return tuple(
        each._replace(sign=sign, finding=each.finding if sign == "+" else None)
        for each in actions
        # A change to these is a change of spelling, more often than not.
        if not (each.verb is Verb.READS and each.kind in ("memory", "call"))
    )


def _differing(old: Row, new: Row) -> tuple[Action, ...]:
    now = list(new.actions)
    if old.inference is None:
        if old.entry.touches is None or new.inference is None:
            return ()
        now = merged(action_of(touched(each), each.findings[0]) for each in touches(new.inference))
    had, has = {each.identity for each in old.actions}, {each.identity for each in now}
    gained = [each for each in now if each.identity not in had]
    lost = [each for each in old.actions if each.identity not in has]
    return _signed("+", gained) + _signed("-", lost)


def _shifts(old: Row, new: Row) -> Iterator[Shift]:
    yield from _of_classes(old.entry, new.entry)
    for hint, was in (old.entry.hints or {}).items():
        now = (new.entry.hints or {}).get(hint)
        # Hints tell a real change from housekeeping. Where there is code, the actions do.
        if was is not now and old.entry.touches is None:
            is_gain = was is _SAFE_HINTS[hint] or now is (not _SAFE_HINTS[hint])
            yield Shift(f"inferred {hint}", _hint_text(was), _hint_text(now), is_gain)
    if old.inference:
        yield from _of_claims(old, new)
        if old.lacks_approval != new.lacks_approval:
            answers = ("no", "yes") if new.lacks_approval else ("yes", "no")
            yield Shift("risky, and unasked", *answers, new.lacks_approval)
        # It may hide anything, so it is a change even where nothing else shows.
        if len(new.own_word) > len(old.own_word):
            counts = str(len(old.own_word)), str(len(new.own_word))
            yield Shift("uses of the project's own word", *counts, True)


def _of_classes(old: Entry, new: Entry) -> Iterator[Shift]:
    had, has = old.effects, new.effects or ()
    # Only the product's own format can list no effect; spine-lite writes `read` for none.
    if had is not None and had != (has if old.hints is not None else has or PRECEDENCE[-1:]):
        was, now = (", ".join(each.name for each in some) or "none" for some in (had, has))
        yield Shift("effects", was, now, not set(has) <= set(had))
    before, after = old.side_effect_class, new.side_effect_class
    if before and after and before is not after:
        is_worse = _MILDEST_FIRST.index(after) > _MILDEST_FIRST.index(before)
        is_gain = is_worse or after is SideEffectClass.MUTATES_EXTERNAL
        yield Shift("class", before.name, after.name, is_gain)
    elif old.proven is not None and old.proven is not new.proven:
        was, now = ("yes", "no") if old.proven else ("no", "yes")
        yield Shift("fully known", was, now, old.proven)


def _hint_text(value: bool | None) -> str:
    return "unknown" if value is None else str(value)


def _of_claims(old: Row, new: Row) -> Iterator[Shift]:
    had, has = ({each.text: each.verdict for each in row.claims} for row in (old, new))
    for text in had | has:
        was, now = had.get(text), has.get(text)
        if was is not now:
            is_gain = now is Verdict.VIOLATED or was is Verdict.VERIFIED
            yield Shift(text, was or "not claimed", now or "not claimed", is_gain)
