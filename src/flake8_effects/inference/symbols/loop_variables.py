"""What one round of a loop takes over from the round before, going by its forms."""

from collections import Counter
from typing import NamedTuple

from flake8_effects.inference.memo import memoised
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Statement
from flake8_effects.syntax.queries import (
    Block,
    blocks_of,
    headers_of,
    names_in,
    targets_of,
    uncommented,
)

Loop = forms.For | forms.While | forms.Comprehension
_ADDERS = frozenset({"append", "extend", "add", "update"})


class Carried(NamedTuple):
    read: set[str]  # may be read before the round assigns them
    filled: set[str]  # may be added to before that
    stepped: set[str]  # as in `count += 1`


@memoised
def carried_by(loop: Loop) -> Carried:
    carried = Carried(set(), set(), set())
    if isinstance(loop, forms.For):
        start = forms.Assign(0, [loop.target], forms.Const(None), None)
        _follow(carried, [start, *loop.body], set())
    elif isinstance(loop, forms.While):
        _follow(carried, [forms.Expr(0, loop.test), *loop.body], set())
    else:
        carried.read.update({*names_in(loop)}.difference(own_variables(loop)))
    return carried


@memoised
def own_variables(comprehension: forms.Comprehension) -> list[str]:
    return names_in([clause.target for clause in comprehension.clauses])


@memoised
def read_late(generator: forms.Comprehension) -> set[str]:
    """The variables that a generator expression reads only when it is walked."""
    first, *later = generator.clauses
    late = names_in([generator.element, *first.conditions, *later])
    return set(late).difference(own_variables(generator))


def _follow(carried: Carried, block: Block, assigned: set[str]) -> None:
    """`assigned` holds the variables that the round has surely bound by now."""
    for statement in map(uncommented, block):
        if isinstance(statement, forms.Def | forms.Class):
            carried.read.update(names_in(statement))
            continue
        bound = _note_uses(carried, statement, assigned)
        for inner in blocks_of(statement):
            is_body = isinstance(statement, forms.For | forms.With) and inner is statement.body
            _follow(carried, inner, assigned | bound if is_body else set(assigned))
        if type(statement) is forms.Assign and statement.value:
            assigned |= bound


def _note_uses(carried: Carried, statement: Statement, assigned: set[str]) -> set[str]:
    """Take in a statement without its blocks. Gives the variables that it binds."""
    targets = targets_of(statement)
    bound = [target.id for target in targets if type(target) is forms.Name]
    owners = [target.owner for target in targets if type(target) is forms.Subscript]
    match statement:
        case forms.AugAssign() | forms.Delete():
            carried.stepped.update(bound if type(statement) is forms.AugAssign else ())
            bound, owners = [], []
        case forms.Expr(value=forms.Call(callee=forms.Attribute(owner=owner, name=method))):
            owners = [owner] if method in _ADDERS else []
    filled = [owner.id for owner in owners if type(owner) is forms.Name]
    read = names_in(headers_of(statement))
    if bound or filled:
        read = list(Counter(read) - Counter(bound + filled))
    carried.read.update([name for name in read if name not in assigned])
    carried.filled.update([name for name in filled if name not in assigned])
    return set(bound)
