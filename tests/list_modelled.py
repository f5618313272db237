"""Writes docs/modelled.md from the built-in models: `python tests/list_modelled.py`."""

import sys
import textwrap
from pathlib import Path

from flake8_effects.catalog import builtin
from flake8_effects.catalog.commands.registry import built_in_files

PAGE = Path(__file__).parent.parent / "docs" / "modelled.md"
OPENING = """\
# What is modelled

These libraries and programs are known without being installed. A model need not cover every name in
its package, and a call that it leaves out is never taken as harmless. You can add your own
[libraries](models.md) and [programs](programs.md).

`python tests/list_modelled.py` writes this page."""


def listing(names):
    text = ", ".join(f"`{name}`" for name in sorted(names, key=str.lower))
    return textwrap.fill(text, 100, break_on_hyphens=False)


def page():
    packages = set(builtin.paths_by_package())
    standard = packages & (sys.stdlib_module_names | {"compression"})  # new in Python 3.14
    others = packages - standard - {"flake8_effects"}
    programs = built_in_files()
    parts = [
        OPENING,
        f"## The standard library\n\n{len(standard)} top-level modules:",
        listing(standard),
        f"## Other libraries\n\n{len(others)} packages, by the name that is imported:",
        listing(others),
        f"## Programs\n\n{len(programs)} programs:",
    ]
    for path in sorted(set(programs.values())):
        names = [name for name, described_in in programs.items() if described_in == path]
        parts += [f"### {path.stem.replace('_', ' ').capitalize()}", listing(names)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
