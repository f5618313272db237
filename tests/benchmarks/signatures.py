"""Holds the models of other people's libraries against those that are installed, by importing them.

    python tests/benchmarks/signatures.py numpy pandas

It lists a modelled name that the library lacks, an argument whose position and keyword disagree,
and a parameter whose name suggests a write but that no entry mentions. Each is a lead to follow up:
a model may cover another release of the library, and not every `output` is a file.
"""

import importlib
import inspect
import pkgutil
import re
import sys
import warnings

from flake8_effects.catalog import builtin
from flake8_effects.catalog.library import Catalog

CATALOG = Catalog()
WRITING = re.compile(r"out|in_?place|overwrite\w*|buf|output|out_?file|dst|dest\w*|write_\w+")


def resolved(dotted):
    try:
        return pkgutil.resolve_name(dotted)
    except (ImportError, AttributeError, ValueError):  # the last for a pattern
        return None


def parameters_of(function):
    try:
        found = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return []
    return found[1:] if found and found[0].name == "self" else found


def arguments_of(call):
    conditions = [condition.argument for condition in call.when]
    return [*call.arguments.values(), *call.changes, *call.stores, *call.calls, *conditions]


def problems_of(owner, name):
    function = getattr(resolved(owner), name, None)
    if function is None:
        # A modelled type may stand for several classes, and a module cannot.
        if inspect.ismodule(resolved(owner)):
            yield "does not exist"
        return
    arguments = {each for call in CATALOG.calls(owner, name) for each in arguments_of(call)}
    for position, parameter in enumerate(parameters_of(function)):
        naming = [each for each in arguments if parameter.name in each.keywords]
        if WRITING.fullmatch(parameter.name) and not naming:
            yield f"`{parameter.name}` is not mentioned"
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            placed = [each for each in arguments if each.position == position]
            if set(naming) != set(placed):
                yield f"`{parameter.name}` is at position {position}"


def main(packages):
    warnings.simplefilter("ignore")
    problems = set()
    for package in packages:
        importlib.import_module(package)
        for path in builtin.paths_by_package()[package]:
            for entry in builtin.load(path).calls:
                owners = [each for each in entry.owners if each.partition(".")[0] == package]
                names = [each for each in entry.names if "*" not in each]
                for owner, name in ((owner, name) for owner in owners for name in names):
                    problems |= {f"{owner}.{name}: {each}" for each in problems_of(owner, name)}
    print(*sorted(problems), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
