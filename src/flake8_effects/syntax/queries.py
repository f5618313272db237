"""Questions about forms that need no evaluation."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from msgspec.structs import astuple

from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Expression, Form, Statement

Block = list[Statement]
_Kind = TypeVar("_Kind", bound=Form)
_COMPOUND = frozenset({forms.If, forms.While, forms.For, forms.With, forms.Try, forms.Match})
_DEFINING = frozenset({forms.Def, forms.Class, forms.Stub, forms.Import, forms.ImportFrom})
_HOLDING_NO_FORMS = frozenset({str, int, bool, float, type(None), forms.Const})


def blocks_of(statement: Statement) -> list[Block]:
    if type(statement) not in _COMPOUND:
        return []
    match statement:
        case forms.If():
            return [*(branch.body for branch in statement.branches), statement.orelse]
        case forms.While() | forms.For():
            return [statement.body, statement.orelse]
        case forms.Try():
            handlers = (handler.body for handler in statement.handlers)
            return [*handlers, statement.body, statement.orelse, statement.finalbody]
        case forms.Match():
            return [case.body for case in statement.cases]
    assert type(statement) is forms.With
    return [statement.body]


def headers_of(statement: Statement) -> Sequence[Form]:
    """The parts of a statement that are not blocks. A definition has none."""
    if type(statement) not in _COMPOUND:
        return [] if type(statement) in _DEFINING else [statement]
    match statement:
        case forms.If():
            return [branch.test for branch in statement.branches]
        case forms.While():
            return [statement.test]
        case forms.For():
            return [statement.target, statement.iterable]
        case forms.Try():
            return [handler.caught for handler in statement.handlers if handler.caught]
        case forms.Match():
            tests = (part for case in statement.cases for part in (case.pattern, case.guard))
            return [statement.subject, *filter(None, tests)]
    assert type(statement) is forms.With
    return statement.items


def uncommented(statement: Statement) -> Statement:
    while type(statement) is forms.Commented:
        statement = statement.statement
    return statement


def leaf_statements(statement: Statement) -> Iterator[Statement]:
    """The statement and all those in its blocks, without entering functions or classes."""
    pending = [statement]
    while pending:
        each = uncommented(pending.pop())
        yield each
        if type(each) in _COMPOUND:
            inner = [child for block in blocks_of(each) for child in block]
            pending += sorted(inner, key=lambda child: -child.at)


def forms_in(root: Form | Sequence[Form], kind: type[_Kind]) -> Iterator[_Kind]:
    """Every form of a kind but Const, shallowest first, those in nested functions included."""
    pending: list[Any] = [root]
    for each in pending:
        if type(each) is kind:
            yield each
        if type(each) is forms.Function:
            pending += (each.body, each.decorators)
            continue
        for child in each if type(each) is list else astuple(each):
            if type(child) not in _HOLDING_NO_FORMS:
                pending.append(child)


def names_in(root: Form | Sequence[Form]) -> list[str]:
    return [name.id for name in forms_in(root, forms.Name)]


def calls_in_header(statement: Statement) -> Iterator[forms.Call]:
    return forms_in(headers_of(statement), forms.Call)


def targets_of(statement: Statement) -> list[Expression]:
    """What a statement assigns to or deletes, with any tuples opened."""
    if type(statement) is forms.Assign or type(statement) is forms.Delete:
        pending = list(statement.targets)
    elif type(statement) is forms.AugAssign or type(statement) is forms.For:
        pending = [statement.target]
    elif type(statement) is forms.With:
        pending = [item.target for item in statement.items if item.target]
    else:
        return []
    return _opened(pending)


def comprehension_targets(statement: Statement) -> list[Expression]:
    """The attributes and items that its comprehensions loop with. Their variables are their own."""
    targets = [clause.target for clause in forms_in(headers_of(statement), forms.Clause)]
    return [target for target in _opened(targets) if type(target) is not forms.Name]


def _opened(pending: list[Expression]) -> list[Expression]:
    targets: list[Expression] = []
    for target in pending:
        if type(target) is forms.Display:
            pending += target.items
        elif type(target) is forms.Star:
            pending.append(target.value)
        else:
            targets.append(target)
    return targets


def _captures(pattern: forms.Pattern) -> list[str]:
    names = [each.id for each in forms_in(pattern, forms.AsPattern)]
    names += [each.id for each in forms_in(pattern, forms.RestPattern)]
    names += [each.id for each in forms_in(pattern, forms.MappingPattern)]
    return [name for name in names if name]


def bound_names(statement: Statement) -> list[str]:
    match statement:
        case forms.Stub() | forms.Class():
            return [statement.name]
        case forms.Def():
            return [statement.function.name]
        case forms.Import():
            return [statement.alias or statement.dotted.partition(".")[0]]
        case forms.ImportFrom():
            return [each.alias or each.name for each in statement.names]
        case forms.Try():
            return [handler.id for handler in statement.handlers if handler.id]
        case forms.Match():
            return [name for case in statement.cases for name in _captures(case.pattern)]
        case forms.If() | forms.While() | forms.Assert() | forms.Expr(value=forms.Walrus()):
            return [walrus.id for walrus in forms_in(headers_of(statement), forms.Walrus)]
    return [target.id for target in targets_of(statement) if type(target) is forms.Name]


def is_name(form: Expression | None, name: str) -> bool:
    return type(form) is forms.Name and form.id == name


def is_none(form: Expression | None) -> bool:
    return type(form) is forms.Const and form.value is None


def is_same(left: Expression, right: Expression) -> bool:
    """Whether two names, constants or tuples of them are written alike."""
    if type(left) is forms.Display and type(right) is forms.Display:
        is_alike = (left.kind, len(left.items)) == (right.kind, len(right.items))
        return is_alike and all(map(is_same, left.items, right.items))
    is_leaf = type(left) is type(right) and type(left) in (forms.Name, forms.Const)
    return is_leaf and astuple(left) == astuple(right)


def root_name(form: Expression) -> str | None:
    """`a`, for `a.b[c].d()`."""
    while True:
        if type(form) is forms.Attribute or type(form) is forms.Subscript:
            form = form.owner
        elif type(form) is forms.Call:
            form = form.callee
        elif type(form) is forms.Await:
            form = form.value
        else:
            return form.id if type(form) is forms.Name else None


def last_name(form: Expression) -> str:
    """`b`, for `a.b[c]`: the name of the state that an expression reads."""
    while type(form) is forms.Subscript or type(form) is forms.Await:
        form = form.owner if type(form) is forms.Subscript else form.value
    if type(form) is forms.Name:
        return form.id
    return form.name if type(form) is forms.Attribute else ""


def decorator_head(decorator: Expression) -> Expression:
    """`retry`, for `retry(3)`."""
    return decorator.callee if type(decorator) is forms.Call else decorator


def describe(form: Expression, depth: int = 3) -> str:
    """An expression, short enough for a message."""
    match form:
        case forms.Name():
            return form.id
        case forms.Await():
            return describe(form.value, depth)
        case forms.Attribute() if depth:
            return f"{describe(form.owner, depth - 1)}.{form.name}"
        case forms.Call() if depth:
            return describe(form.callee, depth) + "()"
        case forms.Subscript() if depth:
            return describe(form.owner, depth) + "[...]"
    return "(...)"
