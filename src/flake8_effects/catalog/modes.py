"""What opening a file does, by its mode or its flags."""

import re
from collections.abc import Collection

from flake8_effects.catalog.statements import behaviour
from flake8_effects.catalog.words import word_list
from flake8_effects.results import Behaviour, Qualifier
from flake8_effects.taxonomy import Effect, SideEffectClass

# The first letter found decides. `n` and `c` are those of dbm and shelve.
_WRITING_LETTERS = {
    "w": "overwrite",
    "n": "overwrite",
    "a": "append",
    "x": "write",
    "c": "write",
    "+": "overwrite",
}


def classify_mode(mode: str) -> Behaviour:
    letters = re.split("[:|]", mode, maxsplit=1)[0]  # tarfile's compression follows
    detail = f'mode "{mode}"'
    for letter, does in _WRITING_LETTERS.items():
        if letter in letters:
            return behaviour(does, detail)
    if "r" in letters and set(letters) <= set("rbtU"):
        return behaviour("read-file", detail)
    return _untold("a run-time file mode")


def telling_flags(written: str) -> str:
    """Without the flags that decide nothing. Each may be optional, and so doubles the ways."""
    idle = word_list("flags", "harmless") - word_list("flags", "qualifying") | {"0"}
    return "|".join(flag for flag in written.split("|") if flag not in idle) or "O_RDONLY"


def classify_flags(flags: Collection[str]) -> Behaviour:
    """`flags` are names such as "O_WRONLY", with a hole for one that is not known."""
    writing = word_list("flags", "writing").intersection(flags)
    if writing:
        return behaviour(_writing(flags), "|".join(sorted(writing)))
    if word_list("flags", "harmless").issuperset(flags):
        return behaviour("read-file", "O_RDONLY")
    return _untold("run-time file flags")


def _writing(flags: Collection[str]) -> str:
    if "O_TMPFILE" in flags:
        return "temporary-file"
    if "O_CREAT" in flags and "O_EXCL" in flags:
        return "write"
    if "O_TRUNC" in flags:
        return "overwrite"
    if "O_APPEND" in flags:
        return "append"
    return "overwrite" if "O_WRONLY" in flags or "O_RDWR" in flags else "write"


def _untold(detail: str) -> Behaviour:
    # Not open-ended: no mode deletes a file or leaves the host.
    return Behaviour(
        (Effect.READ,), SideEffectClass.INDETERMINATE, Qualifier.RUNTIME, detail=detail
    )
