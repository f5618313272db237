"""What a registering call says besides its values."""

from typing import Literal, NamedTuple

from flake8_effects.catalog.model import Word

# Which tools a policy is about: those that it holds, those given to any server in its file, those
# registered in its file, or all that are linked to its file.
Reach = Literal["members", "served", "file", "linked"]


class Terms(NamedTuple):
    model: str = ""  # the framework's file; "" for a registration that was known by its shape
    words: tuple[Word, ...] = ()
    safe: str = ""  # what a handler is, if its protocol calls it safe
    reach: Reach = "members"
    only: tuple[str, ...] = ("*",)  # tools' names: "*" is all, and "!name" takes one out
    sparing: tuple[str, ...] = ()

    def covers(self, name: str) -> bool:
        return _lists(self.only, name) and not _lists(self.sparing, name)


def _lists(names: tuple[str, ...], name: str) -> bool:
    return ("*" in names or name in names) and f"!{name}" not in names
