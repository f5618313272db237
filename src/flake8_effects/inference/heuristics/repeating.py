"""Overwrites and deletions that may go otherwise the second time, because of what the call read."""

from collections.abc import Iterable

from flake8_effects.results import Behaviour, Qualifier, Target, qualified
from flake8_effects.taxonomy import Effect, SideEffectClass

_ASKING = frozenset({Effect.NETWORK, Effect.EXECUTE})


class Readings:
    """What one call reads, in any order."""

    def __init__(self, behaviours: Iterable[Behaviour]) -> None:
        self._asks_a_store = False  # a table, a host or a program, which may show any change
        self._contents: set[str] = set()
        self._looked_at: set[Target] = set()  # files that are tested for, and folders listed
        self._deleted: set[str] = set()
        for behaviour in behaviours:
            self._note(behaviour)

    def _note(self, behaviour: Behaviour) -> None:
        if behaviour.side_effect_class is SideEffectClass.READ_ONLY:
            self._asks_a_store |= not _ASKING.isdisjoint(behaviour.effects)
        for target in behaviour.targets:
            if target.access == "delete":
                self._deleted.add(target.name)
            elif target.access == "read" and behaviour.qualifiers & Qualifier.FILE_CONTENTS:
                self._contents.add(target.name)
            elif target.access == "read" and target.kind == "file":
                self._looked_at.add(target)
            elif target.access == "read" and target.kind == "table":
                self._asks_a_store = True

    def reconsidered(self, behaviour: Behaviour) -> Behaviour:
        overwrites = bool(behaviour.qualifiers & Qualifier.OVERWRITES)
        if not overwrites and Effect.DESTRUCTIVE not in behaviour.effects:
            return behaviour
        changed = [target for target in behaviour.targets if target.access != "read"]
        files = [target for target in changed if target.kind == "file"]
        may_differ = (
            (self._asks_a_store and (not files or any("{}" in each.name for each in files)))
            or (overwrites and any(map(self._follows_from_itself, changed)))
            or any(map(self._may_be_picked_from_a_listing, files))
        )
        return qualified(behaviour, Qualifier.ALTERS) if may_differ else behaviour

    def _follows_from_itself(self, target: Target) -> bool:
        is_toggled = target.name in self._deleted and bool(self._looked_at)
        return target.name in self._contents or is_toggled

    def _may_be_picked_from_a_listing(self, file: Target) -> bool:
        return "{}" in file.name and bool(self._looked_at - {file._replace(access="read")})
