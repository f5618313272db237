"""Drafts a model file for the library calls that keep claims unproven."""

from flake8_effects.frontends.drafting.gathering import drafted_model

__all__ = ["drafted_model"]
