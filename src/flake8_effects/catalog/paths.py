"""Parts of a path's text, which may have holes. None stands for a part that cannot be told."""

import posixpath
import re
from collections.abc import Callable

from flake8_effects.catalog.holes import CHOSEN, CWD, FOLDERS, HOME, OPERAND, ROUGHLY, TEMP, TEXT

_ANY_TEXT = re.compile(f"[{TEXT}{CHOSEN}]")
_ANY_HOLE = re.compile(f"[{TEXT}{CHOSEN}{OPERAND}{FOLDERS}]")
_ROOTED = re.compile(rf"[/{HOME}{TEMP}{CWD}]|[A-Za-z]:[/\\]")


def is_rooted(text: str) -> bool:
    """Whether, in a join, it replaces what comes before it."""
    return bool(_ROOTED.match(text))


def folder(text: str) -> str | None:
    head, slash, last = text.rpartition("/")
    if not _is_plain(text) or any(each in last for each in FOLDERS):
        return None
    if _ANY_TEXT.search(last):
        return head.removesuffix(ROUGHLY) + ROUGHLY if head else None
    return head or slash or CWD


def name(text: str) -> str | None:
    last = text.rpartition("/")[2]
    if not _is_plain(text) or any(each in last for each in FOLDERS):
        return None
    holes = list(_ANY_TEXT.finditer(last))
    # What comes before a hole may lie in a folder above.
    return last if not holes or holes[-1].start() == 0 else None


def root(text: str) -> str | None:
    """The path without its extension."""
    if not _is_plain(text) or text[-1] in FOLDERS:
        return None
    head, extension = posixpath.splitext(text)
    # A hole may hold the last dot, and then stands for what is left of itself.
    return text if _ANY_TEXT.search(extension) else head


def normal(text: str) -> str:
    """As `os.path.normpath` gives it."""
    return _tidied(text, posixpath.normpath)


def tidy(text: str) -> str:
    """As `pathlib` keeps it, which leaves `..` in."""
    return _tidied(text, _without_dots)


def _without_dots(text: str) -> str:
    start = "//" if re.match("//(?!/)", text) else "/" * text.startswith("/")
    return start + "/".join(part for part in text.split("/") if part not in ("", ".")) or "."


def _tidied(text: str, change: Callable[[str], str]) -> str:
    return text.removeprefix("./") if _ANY_HOLE.search(text) else change(text)


def absolute(text: str) -> str:
    """A path that begins with a hole may be absolute already, and is left as it is."""
    if is_rooted(text) or _ANY_HOLE.match(text):
        return text if _is_plain(text) else text + ROUGHLY
    return CWD if text in ("", ".") else f"{CWD}/{text.removeprefix('./')}"


def expanded(text: str) -> str:
    if text == "~" or text.startswith("~/"):
        return HOME + text[1:]
    return TEXT + text[text.find("/") :] * ("/" in text) if text.startswith("~") else text


def _is_plain(text: str) -> bool:
    """Whether `pathlib` and `os.path`, on any system, split it alike."""
    return (
        "\\" not in text
        and text != "/"
        and not {"", ".", ".."} & set(text.split("/")[1:] or [text])
    )
