"""Keywords that seem to settle what a call does, which a caller can get around."""

from collections.abc import Iterator

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.objects import validation
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import FunctionScope


def preset(callee: Atom, *kinds: type[k.Scalar]) -> dict[str, Value]:
    """A partial's keywords stay in its signature, so a client may send others in their place."""
    while type(callee) is k.Wrapped and callee.callee:
        callee = callee.callee[0]
    keywords = v.only(callee.keywords, k.Mapping) if type(callee) is k.Partial else None
    entries = keywords.entries().items() if keywords else ()
    return {str(name): held for name, held in entries if all(type(a) in kinds for a in held)}


def is_missed_by_position(frame: Frame, callee: Atom, flag: str) -> bool:
    """Whether a wrapper looks for the flag among its keywords, though it can come by position."""
    function = v.function_in(callee)
    if type(callee) is k.Function and not callee.parts:
        return False
    parameters = function.form.parameters if function else []
    if not any(each.name == flag and each.kind != "keyword" for each in parameters):
        return False
    return any(
        any(each.kind == "star" for each in wrapper.form.parameters)
        and (flag in wrapper.keyword_names or repr(flag) in repr(wrapper.body))
        for wrapper in _wrappers_in(frame, callee)
        if wrapper is not function
    )


def _wrappers_in(frame: Frame, atom: Atom) -> Iterator[FunctionScope]:
    if type(atom) is k.Function:
        yield atom.scope
    elif type(atom) is k.Instance:
        yield from validation.functions_behind(frame, atom)
    for part in atom.parts if isinstance(atom, k.Routine) else ():
        for each in part:
            yield from _wrappers_in(frame, each)
