"""How a record's constructor takes its fields: by position, by which names, or not at all."""

from typing import NamedTuple

from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.lattice import join_all
from flake8_effects.inference.lookup.hierarchy import Family
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.symbols.scopes import ClassScope
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import last_name


class Parameter(NamedTuple):
    home: ClassScope  # the class that declares the field
    position: int | None
    keywords: tuple[str, ...]
    is_placed: bool  # or else an option that is computed may have moved it

    def given(self, args: Args) -> Value:
        """With ABSENT where the field may get its default."""
        if self.is_placed:
            return args.at(self.position, *self.keywords)
        anywhere = (args.at(each, *self.keywords) for each in range(len(args.items) + 1))
        return join_all([*anywhere, v.MISSING])


@memoised
def of(declaring: Family) -> dict[str, Parameter]:
    """By field, in order."""
    declared: dict[str, tuple[ClassScope, list[forms.Keyword]]] = {}
    for cls in reversed(declaring):
        inherited = [each for each in options_of(cls) if each.name == "kw_only"]
        own = _field_options(cls)
        for name, form in cls.annotations.items():
            if last_name(form) == "KW_ONLY":
                inherited = [forms.Keyword("kw_only", forms.Const(True))]
            elif last_name(form) != "ClassVar":
                declared[name] = cls, own.get(name, []) + inherited
    found, position, is_placed = {}, 0, True
    for name, (home, options) in declared.items():
        is_taken, is_named = flag(options, "init", True), flag(options, "kw_only", False)
        is_placed &= None not in (is_taken, is_named)
        keywords = () if is_taken is False else _keywords(name, options)
        if is_taken is False or is_named:
            found[name] = Parameter(home, None, keywords, True)
        else:
            found[name] = Parameter(home, position, keywords, is_placed)
            position += 1
    return found


def options_of(cls: ClassScope) -> list[forms.Keyword]:
    calls = [each for each in cls.decorators if type(each) is forms.Call]
    return [*cls.keywords, *(keyword for call in calls for keyword in call.keywords)]


def flag(options: list[forms.Keyword], name: str, default: bool) -> bool | None:
    """None where it is computed."""
    for each in options:
        if each.name == name:
            return bool(each.value.value) if type(each.value) is forms.Const else None
    return default


def _field_options(cls: ClassScope) -> dict[str, list[forms.Keyword]]:
    return {
        last_name(each.targets[0]): each.value.keywords
        for _, each in cls.statements
        if type(each) is forms.Assign and type(each.value) is forms.Call
    }


def _keywords(name: str, options: list[forms.Keyword]) -> tuple[str, ...]:
    """attrs drops a leading underscore."""
    written = (each.value for each in options if (each.name or "").endswith("alias"))
    aliases = (str(each.value) for each in written if type(each) is forms.Const)
    return tuple(dict.fromkeys((name, name.lstrip("_"), *aliases)))
