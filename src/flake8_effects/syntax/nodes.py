"""LibCST's node types as `cst`: the real package, or its lean stand-in if that is enabled."""

from typing import TYPE_CHECKING

from flake8_effects.syntax import lean

if TYPE_CHECKING:
    import libcst as cst
else:
    cst = lean.package()

__all__ = ["cst"]
