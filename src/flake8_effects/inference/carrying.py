"""What one round of a loop takes over from the round before, going by its forms."""

from collections import Counter
from typing import NamedTuple

from flake8_effects.inference.scopes import Scope
from flake8_effects.inference.walking import blocks_of, headers_of, names_in, targets_of
from flake8_effects.syntax.forms import Form

_ADDERS = frozenset({"append", "extend", "add", "update"})


class Carried(NamedTuple):
    read: set[str]  # may be read before the round assigns them
    filled: set[str]  # may be added to before that
    stepped: set[str]  # as in `count += 1`


def carried_by(scope: Scope, loop: Form) -> Carried:
    carried: Carried | None = scope.notes.get(("carried", id(loop)))
    if carried is None:
        carried = Carried(set(), set(), set())
        if loop[0] == "for":
            carried.read.add(walked_slot(loop))
            _follow(carried, [["assign", 0, [loop[2]], ["const", None], None], *loop[4]], set())
        elif loop[0] == "while":
            _follow(carried, [["expr", 0, loop[2]], *loop[3]], set())
        else:
            carried.read.update({*names_in(loop[2:4])}.difference(own_variables(loop)))
        scope.notes["carried", id(loop)] = carried
    return carried


def walked_slot(loop: Form) -> str:
    """The variable that holds a `for` loop's list, where the loop changes that list."""
    return f"$for {loop[1]}"


def own_variables(comprehension: Form) -> list[str]:
    return names_in([clause[0] for clause in comprehension[3]])


def _follow(carried: Carried, block: list[Form], assigned: set[str]) -> None:
    """`assigned` holds the variables that the round has surely bound by now."""
    for statement in block:
        tag = statement[0]
        if tag == "comment":
            _follow(carried, [statement[3]], assigned)
        elif tag in ("def", "class"):
            carried.read.update(names_in(statement))
        else:
            bound = _note_uses(carried, statement, assigned)
            for inner in blocks_of(statement):
                is_body = tag in ("for", "with") and inner is statement[4 if tag == "for" else 3]
                _follow(carried, inner, assigned | bound if is_body else set(assigned))
            assigned |= bound if tag == "assign" and statement[3] else set()


def _note_uses(carried: Carried, statement: Form, assigned: set[str]) -> set[str]:
    """Take in a statement without its blocks. Gives the variables that it binds."""
    targets = targets_of(statement)
    bound = [target[1] for target in targets if target[0] == "name"]
    owners = [target[1] for target in targets if target[0] == "index"]
    if statement[0] in ("aug", "del"):
        carried.stepped.update(bound if statement[0] == "aug" else ())
        bound, owners = [], []
    elif statement[0] == "expr" and statement[2][0] == "call":
        callee = statement[2][1]
        owners = [callee[1]] if callee[0] == "attr" and callee[2] in _ADDERS else []
    filled = [owner[1] for owner in owners if owner[0] == "name"]
    read = names_in(headers_of(statement))
    if bound or filled:
        read = list(Counter(read) - Counter(bound + filled))
    carried.read.update([name for name in read if name not in assigned])
    carried.filled.update([name for name in filled if name not in assigned])
    return set(bound)
