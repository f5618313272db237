"""The behaviours that a model can name in `does`."""

from flake8_effects.results import Behaviour, Housekeeping, Qualifier, qualified
from flake8_effects.taxonomy import Effect, SideEffectClass

CREATED_IF_MISSING = "created-if-missing"
ASKS_FOR_APPROVAL = "asks for approval"

_LOCAL = SideEffectClass.MUTATES_LOCAL
_EXTERNAL = SideEffectClass.MUTATES_EXTERNAL
_UNTOLD = SideEffectClass.INDETERMINATE


def housekeeping(kind: Housekeeping, is_remote: bool = False) -> Behaviour:
    effect, changed = (Effect.NETWORK, _EXTERNAL) if is_remote else (Effect.WRITE, _LOCAL)
    return Behaviour((effect,), changed, Qualifier.HOUSEKEEPING, housekeeping=kind)


def doubt(detail: str) -> Behaviour:
    """Something that may happen, or may not: quiet, and never verified."""
    return Behaviour((), _UNTOLD, Qualifier.PROBABLY_READS, True, detail)


def local_doubt(detail: str) -> Behaviour:
    """An object that outlives the call may be changed, or may not."""
    return qualified(doubt(detail), Qualifier.AT_WORST_LOCAL)


BEHAVIOURS: dict[str, Behaviour] = {
    "pure": Behaviour((), SideEffectClass.PURE),
    "read": Behaviour((Effect.READ,), SideEffectClass.READ_ONLY),
    "read-file": Behaviour((Effect.READ,), SideEffectClass.READ_ONLY, Qualifier.FILE_CONTENTS),
    "write": Behaviour((Effect.WRITE,), _LOCAL),
    "overwrite": Behaviour((Effect.WRITE,), _LOCAL, Qualifier.OVERWRITES),
    "append": Behaviour((Effect.WRITE,), _LOCAL, Qualifier.APPENDS),
    "alter": Behaviour((Effect.WRITE,), _LOCAL, Qualifier.ALTERS),
    "delete": Behaviour((Effect.DESTRUCTIVE,), _LOCAL),
    "create-if-missing": Behaviour((Effect.WRITE,), _LOCAL, rule=CREATED_IF_MISSING),
    "housekeeping": housekeeping(Housekeeping.CACHES),
    "log": housekeeping(Housekeeping.LOGGING),
    "trace": housekeeping(Housekeeping.TELEMETRY),
    "count": housekeeping(Housekeeping.COUNTERS),
    "temporary-file": housekeeping(Housekeeping.TEMPORARY_FILES),
    "make-folder": housekeeping(Housekeeping.FOLDERS),
    "keep-credentials": housekeeping(Housekeeping.CREDENTIALS),
    "sign-in": housekeeping(Housekeeping.CREDENTIALS, is_remote=True),
    "fetch": Behaviour((Effect.NETWORK,), SideEffectClass.READ_ONLY),
    "send": Behaviour((Effect.NETWORK,), _EXTERNAL),
    "overwrite-remote": Behaviour((Effect.NETWORK,), _EXTERNAL, Qualifier.OVERWRITES),
    "alter-remote": Behaviour((Effect.NETWORK,), _EXTERNAL, Qualifier.ALTERS),
    "delete-remote": Behaviour((Effect.DESTRUCTIVE, Effect.NETWORK), _EXTERNAL),
    "take-remote": Behaviour((Effect.DESTRUCTIVE, Effect.NETWORK), _EXTERNAL, Qualifier.ALTERS),
    "count-remote": housekeeping(Housekeeping.COUNTERS, is_remote=True),
    "telemetry": housekeeping(Housekeeping.TELEMETRY, is_remote=True),
    "probably-fetch": Behaviour((Effect.NETWORK,), _UNTOLD, Qualifier.PROBABLY_READS),
    "probably-read": Behaviour((Effect.READ,), _UNTOLD, Qualifier.PROBABLY_READS, open_ended=True),
    "probably-alter": Behaviour(
        (Effect.READ,), _UNTOLD, Qualifier.PROBABLY_READS | Qualifier.AT_WORST_LOCAL, True
    ),
    "ask": Behaviour((Effect.READ,), SideEffectClass.READ_ONLY, detail=ASKS_FOR_APPROVAL),
    "spawn": Behaviour((Effect.SPAWN,), _LOCAL),
    "runtime": Behaviour((), _UNTOLD, Qualifier.RUNTIME, open_ended=True),
    "unknown": Behaviour((), _UNTOLD, Qualifier.UNRESOLVED, open_ended=True),
}
