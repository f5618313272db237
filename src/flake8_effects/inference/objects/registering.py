"""Recording what set-up code registers."""

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.solver.facts import Registration
from flake8_effects.inference.solver.frame import Frame


def register(frame: Frame, made: Registration) -> None:
    if frame.solver.purpose.runs_setup_code:
        name, decorating = c.as_key(made.name), frame.circumstances.decorating
        frame.node.registrations += (made._replace(name=name, decorating=decorating),)


def apply_registrar(frame: Frame, registrar: k.Registrar, function: Value, at: int) -> Value:
    kind, name, options = registrar.kind, registrar.name, registrar.options
    extras = registrar.terms, registrar.hooks, registrar.schemas
    register(frame, Registration(kind, function, name, options, at, None, *extras))
    return function
