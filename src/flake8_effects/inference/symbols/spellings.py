"""Whose variable a name is, and which other names stand for it, going by the text."""

from collections.abc import Iterator

from flake8_effects.inference.symbols.scopes import ClassScope, FunctionScope, ModuleScope, Scope
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import bound_names, last_name


def binder(scope: Scope, name: str) -> Scope:
    """The scope whose variable a name is, where it is written in `scope`."""
    if isinstance(scope, FunctionScope):
        if name in scope.form.globals:
            return scope.module
        if name in scope.form.locals:
            return scope
    elif isinstance(scope, ClassScope) and name in scope.bindings:
        return scope
    return scope.holder(name) or scope.module


def imports_of(scope: Scope, name: str) -> list[forms.ImportFrom]:
    """The statements of a scope that import a name, and give it no other."""
    return [
        each
        for _, each in scope.statements
        if type(each) is forms.ImportFrom
        if any(one.name == name and one.alias in (None, name) for one in each.names)
    ]


def assigns(module: ModuleScope, name: str) -> bool:
    """Whether it has a variable of its own by this name. Storing an item in one is not enough."""
    touching = (module.body[index] for index in module.bindings.get(name, ()))
    return any(type(each) is forms.Assign and name in bound_names(each) for each in touching)


def may_be_global(scope: Scope, name: str, module: ModuleScope) -> bool:
    """Whether a name in `scope` may stand for the variable that `module` has by that name."""
    home = binder(scope, name)
    if isinstance(home, ModuleScope):
        return home is module or not assigns(home, name)
    return bool(imports_of(home, name))


def imported_as(scope: Scope, name: str) -> list[str]:
    imports = (each for _, each in scope.statements if type(each) is forms.ImportFrom)
    return [
        one.alias
        for each in imports
        for one in each.names
        if one.name == name and one.alias and one.alias != name
    ]


def renamings(scope: Scope, name: str) -> list[str]:
    """The other names that a scope's imports and assignments give to a class or a function."""
    found = imported_as(scope, name)
    for _, each in scope.statements:
        if type(each) is forms.Assign and each.value and name in _choices(each.value):
            found += [target.id for target in each.targets if type(target) is forms.Name]
    return found


def _choices(form: forms.Expression) -> Iterator[str]:
    if type(form) is forms.Conditional:
        yield from _choices(form.body)
        yield from _choices(form.orelse)
    else:
        yield last_name(form)
