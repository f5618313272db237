"""The quick fixes that change the settings.

They write to disk, which is where settings are read from: an edit in a buffer would change nothing
until it is saved. Each gives the file for the editor to show.
"""

import os
from codecs import BOM_UTF8
from itertools import count

import tomlkit

from flake8_effects.frontends.drafting import drafted_model
from flake8_effects.frontends.lsp.session import Session
from flake8_effects.project.atomic import write_atomically
from flake8_effects.project.pyproject import TABLE, file_in
from flake8_effects.project.settings import Settings

TOLERATE = "flake8-effects.tolerate"
DRAFT_MODEL = "flake8-effects.draftModel"


class Declined(Exception):
    """The text is the reason, for the user."""


def tolerate(session: Session, path: str, entry: str) -> str:
    return _add_to_setting(session.workspace.settings(path), "tolerate", entry)


def draft_model(session: Session, path: str) -> str:
    """For the whole project, since a model stands in for its package everywhere."""
    workspace, settings = session.workspace, session.workspace.settings(path)
    text = drafted_model(workspace, sorted({path, *workspace.files([settings.root])}))
    if not tomlkit.parse(text):
        raise Declined("no claim needs a model")
    names = (f"effects-models{f'-{number}' * (number > 1)}.toml" for number in count(1))
    name = next(each for each in names if not os.path.lexists(os.path.join(settings.base, each)))
    write_atomically(os.path.join(settings.base, name), text.encode())
    _add_to_setting(settings, "models", name)
    return os.path.join(settings.base, name)


def _add_to_setting(settings: Settings, key: str, value: str) -> str:
    """Keeps the file's comments, layout, line ends and BOM."""
    file = settings.file or file_in(settings.root)
    old = b""
    if os.path.exists(file):
        with open(file, "rb") as stream:
            old = stream.read()
    document = tomlkit.parse(old.decode("utf-8-sig").replace("\r\n", "\n"))
    tools = document.setdefault("tool", tomlkit.table(is_super_table=True))
    values = tools.setdefault(TABLE, {}).setdefault(key, [])
    if value not in values:
        values.append(value)
    text = document.as_string().replace("\n", "\r\n" if b"\r\n" in old else "\n")
    write_atomically(file, BOM_UTF8 * old.startswith(BOM_UTF8) + text.encode())
    return file
