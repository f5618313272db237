"""The classes that `collections.namedtuple` makes, and those that extend one."""

from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.lattice import join
from flake8_effects.inference.lookup import hierarchy
from flake8_effects.inference.lookup.hierarchy import Lineage
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import ClassScope, Sites

TYPE = "collections.RecordClass"
_DEFAULT = v.unknown(m.MAYBE_SHARED)


def _field_names(made: Value) -> list[str]:
    """Empty where they are not known."""
    cls = v.only(made, k.LibraryObject)
    if cls is None or cls.type_name != TYPE:
        return []
    listed = v.only(cls.held, k.Sequence)
    texts = [v.only_text(each) for each in (listed.items if listed else (cls.held,))]
    names = " ".join(filter(None, texts)).replace(",", " ").split()
    return names if all(texts) and len(set(names)) == len(names) else []


def _bound(names: list[str], args: Args) -> dict[str, Value]:
    given = {name: args.at(position, name) for position, name in enumerate(names)}
    return {
        name: join(v.present(value), _DEFAULT) if v.ABSENT in value else value
        for name, value in given.items()
    }


def build(cls: Value, args: Args, site: Sites) -> Value:
    """It is read by name as a record is, and by position as a tuple is."""
    if fields := _bound(_field_names(cls), args):
        record = c.mapping(dict(fields.items()), sites=site, marks=m.RECORD)
        return (record, *c.sequence("tuple", fields.values()))
    given = v.marks_within(args.everything())
    return v.unknown(args.derived() | given & m.ARGUMENT | m.MAYBE_SHARED)


def inherited_names(frame: Frame, cls: ClassScope) -> list[str]:
    """Empty too where a `__new__` may pass on other arguments than it was given."""
    if TYPE not in hierarchy.library_bases(frame, cls):
        return []
    line = hierarchy.ancestors(frame, cls)
    if any("__new__" in each.assigned or "__init__" in each.assigned for each in line):
        return []
    bases = (
        frame.lazy(each.parent, each.parent.index_of(each.at)).evaluate(form)
        for each in line
        for form in each.bases
    )
    return next(filter(None, map(_field_names, bases)), [])


def filled(frame: Frame, atom: k.Instance, line: Lineage, args: Args) -> k.Instance | None:
    """An instance of a subclass that has no other base from outside the project."""
    if [base.tag for base in line if type(base) is not k.Class] != [TYPE]:
        return None
    fields = _bound(inherited_names(frame, atom.scope), args)
    # A property or a method of the subclass hides the field of its name.
    classes = hierarchy.project_classes(line)
    if not fields or any(name in each.assigned for each in classes for name in fields):
        return None
    return k.Instance(atom.scope, atom.marks, atom.sites, fields)
