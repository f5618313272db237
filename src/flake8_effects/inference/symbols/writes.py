"""Which statements assign to a name or change what it holds, going by their spelling."""

from collections.abc import Iterator
from typing import NamedTuple, final

from flake8_effects.project.mentions import GROWERS
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Expression, Form, Statement
from flake8_effects.syntax.queries import (
    Block,
    blocks_of,
    bound_names,
    calls_in_header,
    comprehension_targets,
    forms_in,
    headers_of,
    is_name,
    last_name,
    root_name,
    targets_of,
    uncommented,
)

_REMOVERS = frozenset({"pop", "popleft", "popitem", "remove", "discard", "clear", "__delitem__"})
ANY_NAME = "__dict__"  # stands for an attribute or a global whose name is known only at run time
IN_ITS_SCOPE = "exec"  # how code that is run with no namespace assigns
_ANYTHING = forms.OtherLiteral("ellipsis")


@final
class Annotated(Form):
    value: Expression | None
    annotation: Expression


@final
class Step(Form):
    """What follows `+=`."""

    value: Expression


@final
class BoundBy(Form):
    name: str
    statement: Statement


@final
class Uncovered(Form):
    """What a class has under this name, which shows once an instance's own is deleted."""

    name: str


Operand = Expression | Annotated | Step | BoundBy | Uncovered


class Change(NamedTuple):
    name: str
    how: str  # "assign", "aug", "nested", "setitem", "remove", or the method that is called
    owner: Expression | None  # for an attribute, what it is an attribute of
    operands: list[Operand]  # an assignment that has none is opaque


def changes_in(statement: Statement) -> Iterator[Change]:
    if isinstance(statement, forms.Import | forms.ImportFrom | forms.Def | forms.Class):
        for name in bound_names(statement):
            yield Change(name, "assign", None, [BoundBy(name, statement)])
        return
    is_deletion = type(statement) is forms.Delete
    for target in targets_of(statement) + comprehension_targets(statement):
        operands = _assigned(statement, target)
        if type(target) is forms.Subscript and is_deletion:
            yield from _change_to(target.owner, "remove", [])
        elif type(target) is forms.Subscript:
            yield from _change_to(
                target.owner, "setitem", [target.index, *(operands or [_ANYTHING])]
            )
        elif type(target) is forms.Attribute and is_deletion:
            yield from _change_to(target, "assign", [Uncovered(target.name)])
        elif not is_deletion:
            how = "aug" if type(statement) is forms.AugAssign else "assign"
            yield from _change_to(target, how, operands)
    if type(statement) is forms.Assign and statement.value:  # an alias, through which it is filled
        yield from _namespace_of(statement.value)
    for call in calls_in_header(statement):
        yield from _changes_by(call)


def _assigned(statement: Statement, target: Expression) -> list[Operand]:
    if type(statement) is forms.AugAssign:
        return [Step(statement.value)]
    if type(statement) is not forms.Assign or target not in statement.targets:
        return []
    if statement.annotation:
        return [Annotated(statement.value, statement.annotation)]
    return [statement.value] if statement.value else []


def _changes_by(call: forms.Call) -> Iterator[Change]:
    callee, arguments = call.callee, call.arguments
    if type(callee) is forms.Attribute and callee.name in GROWERS:
        how = "remove" if callee.name in _REMOVERS else callee.name
        entries = [
            forms.Entry(forms.Const(each.name) if each.name else None, each.value)
            for each in call.keywords
        ]
        yield from _change_to(callee.owner, how, [*arguments] or [forms.Dict(entries)])
    elif last_name(callee) in ("setattr", "__setattr__") and len(arguments) in (2, 3):
        *first, name, value = arguments
        owner = first[0] if first else _object_of(callee)
        yield Change(
            str(name.value) if type(name) is forms.Const else ANY_NAME, "assign", owner, [value]
        )
    elif last_name(callee) in ("delattr", "__delattr__") and len(arguments) in (1, 2):
        *first, name = arguments
        owner = first[0] if first else _object_of(callee)
        if type(name) is forms.Const:
            yield Change(str(name.value), "assign", owner, [Uncovered(str(name.value))])
        else:
            yield Change(ANY_NAME, "assign", owner, [])
    elif is_name(callee, "exec") and len(arguments) > 1:
        yield from _namespace_of(arguments[-1])
    elif is_name(callee, "exec") and not call.keywords:
        yield Change(ANY_NAME, IN_ITS_SCOPE, None, [])
    elif (called := last_name(callee)).startswith("parse_"):  # of argparse
        filled = [each.value for each in call.keywords if each.name == "namespace"]
        if type(callee) is forms.Attribute and called.endswith("_args"):
            filled += arguments[1:2]
        yield from (Change(ANY_NAME, "assign", each, []) for each in filled)


def _object_of(method: Expression) -> Expression:
    """What `name.__setattr__` or `super().__setattr__` acts on."""
    if type(method) is forms.Attribute and type(method.owner) is forms.Name:
        return method.owner
    return forms.Name("self")


def _namespace_of(form: Expression) -> Iterator[Change]:
    match form:
        case (
            forms.Attribute(name="__dict__", owner=owner)
            | forms.Call(callee=forms.Name(id="vars"), arguments=[owner])
        ):
            yield Change(ANY_NAME, "assign", owner, [])
        case forms.Call(callee=forms.Name(id="globals" | "vars"), arguments=[]):
            yield Change(ANY_NAME, "assign", None, [])


def _change_to(target: Expression, how: str, operands: list[Operand]) -> Iterator[Change]:
    match target:
        case forms.Name():
            yield Change(target.id, how, None, operands)
        case forms.Attribute():
            yield Change(target.name, how, target.owner, operands)
        case forms.Call(callee=forms.Name()):
            yield from _namespace_of(target)
        case forms.Subscript(owner=outer) | forms.Call(callee=forms.Attribute(owner=outer)):
            yield from _change_to(outer, "nested", operands)


def is_a_loaded_module(form: Expression) -> bool:
    """As in `sys.modules[__name__]`."""
    return any(each.name == "modules" for each in forms_in(form, forms.Attribute))


def is_imported_by_a_call(form: Expression) -> bool:
    return type(form) is forms.Call and last_name(form.callee) in ("import_module", "__import__")


def walrus_changes(statement: Statement) -> Iterator[Change]:
    for walrus in forms_in(headers_of(statement), forms.Walrus):
        yield Change(walrus.id, "assign", None, [walrus.value])


def filled_names(statement: Statement) -> list[str]:
    """The names whose objects a statement may fill."""
    changed: list[Expression] = [t for t in targets_of(statement) if type(t) is not forms.Name]
    if type(statement) is forms.Expr and type(call := statement.value) is forms.Call:
        if type(call.callee) is forms.Attribute and call.callee.name in GROWERS:
            changed.append(call.callee)
        elif type(call.callee) is forms.Name:
            changed += [argument for argument in call.arguments if type(argument) is forms.Name]
    return [name for name in map(root_name, changed) if name] if changed else []


def sliced(block: Block, name: str) -> Block:
    """The statements that touch `name`, inside the headers that lead to them."""
    kept: Block = []
    for statement in map(uncommented, block):
        copy = _with_sliced_blocks(statement, name)
        if (
            any(blocks_of(copy))
            or isinstance(statement, forms.Break | forms.Continue)
            or name in bound_names(statement)
            or (copy is statement and name in filled_names(statement))
        ):
            kept.append(copy)
    return kept


def _with_sliced_blocks(statement: Statement, name: str) -> Statement:
    at = statement.at
    match statement:
        case forms.If(branches=branches, orelse=orelse):
            branches = [forms.Branch(each.test, sliced(each.body, name)) for each in branches]
            return forms.If(at, branches, sliced(orelse, name))
        case forms.While(test=test, body=body, orelse=orelse):
            return forms.While(at, test, sliced(body, name), sliced(orelse, name))
        case forms.For(target=target, iterable=iterable, body=body, orelse=orelse):
            return forms.For(at, target, iterable, sliced(body, name), sliced(orelse, name))
        case forms.With(items=items, body=body):
            return forms.With(at, items, sliced(body, name))
        case forms.Try(body=body, handlers=handlers, orelse=orelse, finalbody=final):
            handlers = [
                forms.Handler(h.caught, h.id, sliced(h.body, name), h.is_starred) for h in handlers
            ]
            body, orelse, final = (sliced(each, name) for each in (body, orelse, final))
            return forms.Try(at, body, handlers, orelse, final)
        case forms.Match(subject=subject, cases=cases):
            cases = [forms.Case(c.pattern, c.guard, sliced(c.body, name)) for c in cases]
            return forms.Match(at, subject, cases)
    return statement
