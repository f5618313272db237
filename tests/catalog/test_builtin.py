"""Holds every built-in model file to the format, and to itself. One file: `-k NAME`."""

import builtins
import os

import pytest

from flake8_effects.catalog import builtin
from flake8_effects.catalog.library import Catalog
from flake8_effects.catalog.model import Call

PATHS = builtin.paths()
each_file = pytest.mark.parametrize("path", PATHS, ids=os.path.basename)


@pytest.fixture(scope="module")
def catalog():
    return Catalog()


def files_of(dotted):
    paths = builtin.paths_by_package().get(dotted.partition(".")[0], ())
    return [builtin.load(path) for path in paths]


def is_described(dotted):
    """Whether it has members, bases or a constructor, so that a misspelt type stands out."""
    owner, _, name = dotted.rpartition(".")
    if owner == "builtins":
        return isinstance(getattr(builtins, name, None), type) or has_members(dotted)
    calls = (entry for file in files_of(dotted) for entry in file.calls)
    return has_members(dotted) or any(
        (owner in entry.owners and name in entry.names)
        or (entry.names[0][0].isupper() and entry.model().returns.name == dotted)
        for entry in calls
    )


def has_members(dotted):
    return any(dotted in file.subjects() for file in files_of(dotted))


def assert_none(problems):
    assert not problems, "\n" + "\n".join(sorted(problems))


@each_file
def test_file_is_valid(path):
    builtin.load(path).validate()


@each_file
def test_packages_lead_to_all_that_the_file_models(path):
    file = builtin.load(path)
    assert file.packages
    assert builtin.scan_packages(path) == list(file.packages)
    assert_none({name for name in file.subjects() if name.partition(".")[0] not in file.packages})


@each_file
def test_owners_are_not_hidden_by_an_alias(path, catalog):
    file = builtin.load(path)
    owners = file.subjects() - set(file.aliases) | set(file.bases)
    owners |= {owner for entry in file.entries for owner in entry.owners}
    assert_none({owner for owner in owners if catalog.canonical(owner) != owner})


@each_file
def test_types_are_known(path, catalog):
    file = builtin.load(path)
    types = file.returned_types | file.attribute_types
    types |= {base for bases in file.bases.values() for base in bases}
    assert_none({name for name in types if not is_described(catalog.canonical(name))})


@each_file
def test_aliases_lead_somewhere(path, catalog):
    def is_known(dotted):
        owner, _, name = dotted.rpartition(".")
        subjects = (subject for file in files_of(dotted) for subject in file.subjects())
        return (
            catalog.is_owner(dotted)
            or any(subject.startswith(f"{dotted}.") for subject in subjects)
            or catalog.calls(owner, name)
            or catalog.attribute(owner, name)
        )

    aliases = builtin.load(path).aliases
    assert_none({f"{a} = {b}" for a, b in aliases.items() if not is_known(catalog.canonical(b))})


@each_file
def test_no_entry_is_shadowed(path):
    own = builtin.load(path)
    paths = {each for package in own.packages for each in builtin.paths_by_package()[package]}
    settled, problems = {}, set()
    for file in map(builtin.load, sorted(paths)):
        for entry in file.entries:
            place = f"{file.path} {entry.table.place}"
            names = {f"{owner}.{name}" for owner in entry.owners for name in entry.names}
            if file is own:
                hidden = names & settled.keys()
                problems |= {f"{name} in {place}, by {settled[name]}" for name in hidden}
            model = entry.model()
            if not (isinstance(model, Call) and model.when):
                settled.update(dict.fromkeys(names - settled.keys(), place))
    assert_none(problems)
