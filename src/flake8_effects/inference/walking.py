"""Questions about forms that need no evaluation."""

from collections.abc import Iterator
from typing import Any

from flake8_effects.project.mentions import GROWERS
from flake8_effects.syntax.forms import Form

_BLOCK_SLOTS = {"while": (3, 4), "for": (4, 5), "with": (3,), "try": (2, 4, 5), "if": (3,)}
_BRANCH_SLOT = {"if": 2, "try": 3, "match": 3}  # lists whose items end in a block
_REMOVERS = frozenset({"pop", "popleft", "popitem", "remove", "discard", "clear"})


def blocks_of(statement: Form) -> list[list[Form]]:
    tag = statement[0]
    blocks = [branch[-1] for branch in statement[_BRANCH_SLOT[tag]]] if tag in _BRANCH_SLOT else []
    return blocks + [statement[slot] for slot in _BLOCK_SLOTS.get(tag, ())]


def leaf_statements(statement: Form) -> Iterator[Form]:
    """The statement and all those in its blocks, without entering functions or classes."""
    pending = [statement]
    while pending:
        each = pending.pop()
        if each[0] == "comment":
            pending.append(each[3])
            continue
        yield each
        if each[0] in _BLOCK_SLOTS or each[0] == "match":
            inner = [child for block in blocks_of(each) for child in block]
            pending += sorted(inner, key=lambda child: -child[1])


def forms_in(form: Any, tag: str) -> Iterator[Form]:
    """Every form with this tag, at any depth, nested functions included."""
    pending = [form]
    for each in pending:
        if type(each) is dict:
            pending += (each["body"], each["decorators"])
        elif each:
            if each[0] == tag and len(each) > 1:
                yield each
            for child in each:
                if type(child) is list:
                    if not child or child[0] != "const":
                        pending.append(child)
                elif type(child) is dict:
                    pending.append(child)


def headers_of(statement: Form) -> list[Any]:
    """The parts of a statement that are not blocks."""
    tag = statement[0]
    if tag in ("def", "class", "stub", "import", "from"):
        return []
    if tag not in _BLOCK_SLOTS and tag != "match":
        return statement[2:]
    skipped = (*_BLOCK_SLOTS.get(tag, ()), _BRANCH_SLOT.get(tag))
    parts = [part for slot, part in enumerate(statement) if slot > 1 and slot not in skipped]
    branches = statement[_BRANCH_SLOT[tag]] if tag in _BRANCH_SLOT else []
    return parts + [branch[:-1] for branch in branches]


def targets_of(statement: Form) -> list[Form]:
    tag = statement[0]
    if tag in ("assign", "del"):
        pending = list(statement[2])
    elif tag in ("aug", "for"):
        pending = [statement[2]]
    elif tag == "with":
        pending = [target for _, target in statement[2] if target]
    else:
        return []
    targets = []
    while pending:
        target = pending.pop(0)
        if target[0] in ("tuple", "list"):
            pending += target[1]
        elif target[0] == "star":
            pending.append(target[1])
        else:
            targets.append(target)
    return targets


def _captures(pattern: Form) -> list[str]:
    names = [each[2] for each in forms_in(pattern, "as")]
    names += [each[1] for each in forms_in(pattern, "rest")]
    names += [each[2] for each in forms_in(pattern, "mapping")]
    return [name for name in names if isinstance(name, str)]


def bound_names(statement: Form) -> list[str]:
    tag = statement[0]
    if tag in ("stub", "class"):
        return [statement[2]]
    if tag == "def":
        return [statement[2]["name"]]
    if tag == "import":
        return [statement[3] or statement[2].partition(".")[0]]
    if tag == "from":
        return [alias or name for name, alias in statement[4]]
    if tag == "try":
        return [name for _, name, _ in statement[3] if name]
    names = [target[1] for target in targets_of(statement) if target[0] == "name"]
    if tag == "match":
        names += [name for case in statement[3] for name in _captures(case[0])]
    if tag in ("if", "while", "assert") or (tag == "expr" and statement[2][0] == "walrus"):
        names += [form[1] for form in forms_in(headers_of(statement), "walrus")]
    return names


def root_name(form: Form) -> str | None:
    """`a`, for `a.b[c].d()`."""
    while form[0] in ("attr", "index", "call", "await"):
        form = form[1]
    return form[1] if form[0] == "name" else None


def last_name(form: Form) -> str:
    """`b`, for `a.b[c]`: the name of the state that an expression reads."""
    while form[0] in ("index", "await"):
        form = form[1]
    name: str = form[1] if form[0] == "name" else form[2] if form[0] == "attr" else ""
    return name


def filled_names(statement: Form) -> list[str]:
    """The names whose objects a statement may fill."""
    changed = [target for target in targets_of(statement) if target[0] != "name"]
    if statement[0] == "expr" and statement[2][0] == "call":
        _, callee, arguments, _, _ = statement[2]
        if callee[0] == "attr" and callee[2] in GROWERS:
            changed.append(callee)
        elif callee[0] == "name":
            changed += [argument for argument in arguments if argument[0] == "name"]
    return [name for name in map(root_name, changed) if name] if changed else []


def pruned(block: list[Form], name: str) -> list[Form]:
    """The statements that touch `name`, inside the headers that lead to them."""
    kept = []
    for statement in block:
        tag = statement[0]
        if tag == "comment":
            kept += pruned([statement[3]], name)
        elif tag in _BLOCK_SLOTS or tag == "match":
            copy = list(statement)
            for slot in _BLOCK_SLOTS.get(tag, ()):
                copy[slot] = pruned(statement[slot], name)
            if tag in _BRANCH_SLOT:
                slot = _BRANCH_SLOT[tag]
                copy[slot] = [[*each[:-1], pruned(each[-1], name)] for each in statement[slot]]
            if any(blocks_of(copy)) or name in bound_names(statement):
                kept.append(copy)
        elif tag in ("break", "continue") or name in bound_names(statement) + filled_names(
            statement
        ):
            kept.append(statement)
    return kept


_Write = tuple[str, str, Form | None, list[Form]]


def _write_to(target: Form, how: str, operands: list[Form]) -> Iterator[_Write]:
    while target[0] == "index" or (target[0] == "call" and target[1][0] == "attr"):
        target = target[1] if target[0] == "index" else target[1][1]
        how, operands = "nested", []
    if target[0] == "name":
        yield target[1], how, None, operands
    elif target[0] == "attr":
        yield target[2], how, target[1], operands


def writes_of(statement: Form) -> Iterator[_Write]:
    """(name, how, owner, operands) for each write; an assignment with no operand is opaque."""
    tag = statement[0]
    if tag in ("import", "from", "def", "class"):
        for name in bound_names(statement):
            yield name, "assign", None, [["name-bound-by", name, statement]]
        return
    for target in targets_of(statement):
        direct = tag == "assign" and any(target is each for each in statement[2])
        if direct and statement[3] is None:
            operands = [["declared", statement[4]]]
        elif direct:
            operands = [["annotated", statement[3], statement[4]] if statement[4] else statement[3]]
        else:
            operands = [["blurred", statement[4]]] if tag == "aug" else []
        if target[0] != "index":
            if tag != "del":
                yield from _write_to(target, "aug" if tag == "aug" else "assign", operands)
        elif tag == "del":
            yield from _write_to(target[1], "remove", [])
        else:
            yield from _write_to(target[1], "setitem", [target[2], *(operands or [["typed", ""]])])
    for _, callee, arguments, keywords, _ in calls_in_header(statement):
        if callee[0] == "attr" and callee[2] in GROWERS:
            how = "remove" if callee[2] in _REMOVERS else callee[2]
            given = [["dict", [[key and ["const", key], value] for key, value in keywords]]]
            yield from _write_to(callee[1], how, arguments or given)
        elif callee == ["name", "setattr"] and len(arguments) == 3 and arguments[1][0] == "const":
            yield arguments[1][1], "assign", arguments[0], arguments[2:]


def names_in(forms: Form) -> list[str]:
    return [form[1] for form in forms_in(forms, "name") if type(form[1]) is str]


def walrus_writes(statement: Form) -> Iterator[_Write]:
    for _, name, value in forms_in(headers_of(statement), "walrus"):
        yield name, "assign", None, [value]


def calls_in_header(statement: Form) -> Iterator[Form]:
    return (form for form in forms_in(headers_of(statement), "call") if len(form) == 5)


def describe(form: Form, depth: int = 3) -> str:
    """An expression, short enough for a message."""
    tag = form[0]
    if tag == "name":
        return str(form[1])
    if tag == "await":
        return describe(form[1], depth)
    if tag not in ("attr", "call", "index") or not depth:
        return "(...)"
    inner = describe(form[1], depth - (tag == "attr"))
    return inner + (f".{form[2]}" if tag == "attr" else "()" if tag == "call" else "[...]")
