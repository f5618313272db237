"""Writing true declarations, as edits to the text that was analysed."""

from flake8_effects.frontends.fixing.edits import Edit, Fix, Left, edits_of
from flake8_effects.frontends.fixing.planning import declaration_for, plan

__all__ = ["Edit", "Fix", "Left", "declaration_for", "edits_of", "plan"]
