"""Measures how much of the standard library is modelled, against the stubs that mypy ships.

python tests/benchmarks/typeshed.py                 the share of public callables, by module
python tests/benchmarks/typeshed.py --missing os    what some modules lack
python tests/benchmarks/typeshed.py --used-by DIR   weighted by the calls in some source code
"""

import argparse
import ast
import importlib.util
import sys
from collections import Counter
from pathlib import Path

from flake8_effects.catalog.library import Catalog

CATALOG = Catalog()
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# Their methods are the evaluator's own, and have no models.
EVALUATED = {
    f"builtins.{each.__name__}" for each in (str, bytes, int, float, list, dict, set, tuple)
}


def stub_files():
    root = Path(importlib.util.find_spec("mypy").origin).parent / "typeshed" / "stdlib"
    for path in sorted(root.rglob("*.pyi")):
        parts = [
            part for part in path.relative_to(root).with_suffix("").parts if part != "__init__"
        ]
        if parts[0] in sys.stdlib_module_names and not any(p.startswith("_") for p in parts):
            yield ".".join(parts), path


def definitions(body):
    """Public functions and classes, for every version and platform."""
    for node in body:
        if isinstance(node, ast.If):
            yield from definitions(node.body + node.orelse)
        elif isinstance(node, (*FUNCTIONS, ast.ClassDef)) and not node.name.startswith("_"):
            decorators = " ".join(map(ast.unparse, node.decorator_list))
            if not any(word in decorators for word in ("property", "setter", "type_check_only")):
                yield node


def callables(module, path):
    for node in definitions(ast.parse(path.read_bytes()).body):
        dotted = f"{module}.{node.name}"
        yield dotted
        if isinstance(node, ast.ClassDef) and CATALOG.canonical(dotted) not in EVALUATED:
            yield from (f"{dotted}.{method.name}" for method in definitions(node.body))


def is_modelled(dotted):
    dotted = CATALOG.canonical(dotted)
    owner, _, name = dotted.rpartition(".")
    # One type may stand for several classes, which their constructors' models then name.
    made = [call.returns.name for call in CATALOG.calls(*owner.rpartition(".")[::2])]
    return (
        owner in EVALUATED
        or "builtins.BaseException" in CATALOG.ancestors(dotted)
        or any(
            CATALOG.calls(each, name) or CATALOG.attribute(each, name) for each in (owner, *made)
        )
    )


def imported_names(tree):
    names = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                names[alias.asname or top] = alias.name if alias.asname else top
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names |= {each.asname or each.name: f"{node.module}.{each.name}" for each in node.names}
    return names


def calls_in(path):
    """The calls that name the standard library outright. Methods of objects are not seen."""
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError, RecursionError):
        print(f"skipped {path}: it does not parse", file=sys.stderr)
        return
    names = imported_names(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            callee, attributes = node.func, []
            while isinstance(callee, ast.Attribute):
                callee, attributes = callee.value, [callee.attr, *attributes]
            first = names.get(callee.id, "") if isinstance(callee, ast.Name) else ""
            if first.partition(".")[0] in sys.stdlib_module_names:
                yield ".".join([first, *attributes])


def on_its_type(dotted):
    """`os.environ.get` is a method of the type that `os.environ` has."""
    holder, _, name = CATALOG.canonical(dotted).rpartition(".")
    attribute = CATALOG.attribute(*holder.rpartition(".")[::2])
    if attribute is None:
        return dotted
    kind = attribute.type.name
    return f"{kind}.{name}" if "." in kind else f"builtins.{kind}.{name}"


def share(part, whole):
    return f"{part:6} of {whole:6}  {part / whole:6.1%}"


def by_module(missing):
    total = Counter()
    for module, path in stub_files():
        names = sorted(set(callables(module, path)))
        lacking = [name for name in names if not is_modelled(name)]
        total.update(all=len(names), modelled=len(names) - len(lacking))
        if module in missing:
            print(f"{module}:", *(name.removeprefix(f"{module}.") for name in lacking))
        elif names and not missing:
            print(f"{module:36}{share(len(names) - len(lacking), len(names))}")
    print(f"{'all':36}{share(total['modelled'], total['all'])}")


def by_use(folders):
    paths = [path for folder in folders for path in sorted(Path(folder).rglob("*.py"))]
    tests = {"test", "tests", "testing"}
    used = Counter(name for path in paths if not tests & set(path.parts) for name in calls_in(path))
    lacking = Counter({name: n for name, n in used.items() if not is_modelled(on_its_type(name))})
    for name, count in lacking.most_common():
        print(f"{count:6} {name}")
    print(f"names {share(len(used) - len(lacking), len(used))}")
    print(f"calls {share(used.total() - lacking.total(), used.total())}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--missing", nargs="+", default=(), metavar="MODULE")
    parser.add_argument("--used-by", nargs="+", metavar="DIR")
    options = parser.parse_args()
    if options.used_by:
        by_use(options.used_by)
    else:
        by_module(options.missing)
