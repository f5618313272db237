"""Tools that are subclasses of the project's own base, which one shared handler serves."""

from flake8_effects.inference.symbols.program import Program
from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope, Scope
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import forms_in, last_name
from flake8_effects.syntax.source import SourceError

Line = tuple[ClassScope, ...]  # a class and its ancestors


def method_left_to(program: Program, handler: FunctionScope, line: Line) -> FunctionScope | None:
    """The nearest method that the handler leads to, and that the shared base does not define.

    `line` ends with that base. The way is followed by name, through the base's own methods.
    """
    names = _members_named_in(handler)
    for name in names:
        own = next(filter(None, (_method(program, cls, name) for cls in line[:-1])), None)
        shared = _method(program, line[-1], name)
        if shared and shared.body and not shared.is_abstract:
            names += [each for each in _members_named_in(shared) if each not in names]
        elif own and not own.is_abstract and "property" not in own.decorator_names:
            return own
    return None


def _method(program: Program, cls: Scope, name: str) -> FunctionScope | None:
    for _, statement in reversed(cls.statements):
        if type(statement) is forms.Def and statement.function.name == name:
            return cls.function(statement.function)
        if type(statement) is forms.Stub and statement.name == name:
            try:
                return program.function(cls.module, statement.unit)
            except SourceError:
                return None
    return None


def _members_named_in(function: FunctionScope) -> list[str]:
    """What it reads of its receiver, or of a variable that it closes over."""
    owners = {function.receiver, *function.captured}
    attributes = forms_in(function.body, forms.Attribute)
    names = [a.name for a in attributes if type(a.owner) is forms.Name and a.owner.id in owners]
    for call in forms_in(function.body, forms.Call):
        match last_name(call.callee), call.arguments:
            case "getattr", [forms.Name(id=owner), forms.Const(value=str(name)), *_]:
                names += [name] if owner in owners else []
        if type(call.callee) is forms.Name and call.callee.id in owners:
            names.append("__call__")
    return list(dict.fromkeys(names))
