"""The behaviours that a model can name in `does`."""

from flake8_effects.results import Behaviour, Qualifier
from flake8_effects.taxonomy import Effect, SideEffectClass

_LOCAL = SideEffectClass.MUTATES_LOCAL
_EXTERNAL = SideEffectClass.MUTATES_EXTERNAL
_UNTOLD = SideEffectClass.INDETERMINATE

BEHAVIOURS: dict[str, Behaviour] = {
    "pure": Behaviour((), SideEffectClass.PURE),
    "read": Behaviour((Effect.READ,), SideEffectClass.READ_ONLY),
    "write": Behaviour((Effect.WRITE,), _LOCAL),
    "overwrite": Behaviour((Effect.WRITE,), _LOCAL, Qualifier.OVERWRITES),
    "append": Behaviour((Effect.WRITE,), _LOCAL, Qualifier.APPENDS),
    "delete": Behaviour((Effect.DESTRUCTIVE,), _LOCAL),
    "housekeeping": Behaviour((Effect.WRITE,), _LOCAL, Qualifier.HOUSEKEEPING),
    "fetch": Behaviour((Effect.NETWORK,), SideEffectClass.READ_ONLY),
    "send": Behaviour((Effect.NETWORK,), _EXTERNAL),
    "overwrite-remote": Behaviour((Effect.NETWORK,), _EXTERNAL, Qualifier.OVERWRITES),
    "delete-remote": Behaviour((Effect.DESTRUCTIVE, Effect.NETWORK), _EXTERNAL),
    "telemetry": Behaviour((Effect.NETWORK,), _EXTERNAL, Qualifier.HOUSEKEEPING),
    "probably-fetch": Behaviour((Effect.NETWORK,), _UNTOLD, Qualifier.PROBABLY_READS),
    "probably-read": Behaviour((Effect.READ,), _UNTOLD, Qualifier.PROBABLY_READS, open_ended=True),
    "spawn": Behaviour((Effect.SPAWN,), _LOCAL),
    "runtime": Behaviour((), _UNTOLD, Qualifier.RUNTIME, open_ended=True),
    "unknown": Behaviour((), _UNTOLD, Qualifier.UNRESOLVED, open_ended=True),
}
