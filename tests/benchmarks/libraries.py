"""Scores the product on ordinary libraries, against what they did in their own test suites.

usage: python tests/benchmarks/libraries.py sound|precise|claims|trace [LIBRARY...]

  sound    no function that was seen to change something is called safe, and no request that is
           planted on a line that ran is missed. The planted copies are only read.
  precise  at most 30% of the functions are INDETERMINATE.
  claims   28 of 30 true claims on `packaging` verify, with `tolerate = ["caches"]`.
  trace    runs the libraries' tests, and rewrites their rows of fixtures/libraries/observed.tsv.
           It needs a Python with pytest 8.3 and PyYAML, and not the product.

Source archives are downloaded when first needed. Exits 1 if a target is missed.
"""

import argparse
import ast
import csv
import hashlib
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter, defaultdict
from contextlib import contextmanager
from pathlib import Path

from corpus import table

HERE = Path(__file__).resolve().parent
DATA = HERE.parents[1] / "fixtures" / "libraries"
STORE = Path.home() / ".cache" / "effects-libraries"
MOST_INDETERMINATE = 0.30
FEWEST_VERIFIED = 28
PLANTS_PER_FUNCTION = 2
# Behind a parameter that no caller passes, so that only its own function can be charged with it.
PLANT = "if planted:\n import urllib.request\n urllib.request.urlopen('https://planted.invalid')"
NETWORKED_TESTS = ("tests/test_ecoutils.py", "tests/test_socketutils.py")


@contextmanager
def unpacked(library):
    """A copy of the library's source, which may be changed."""
    name, version = library["name"], library["version"]
    archive = STORE / f"{name}-{version}.tar.gz"
    if not archive.exists():
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "-d", STORE]
        if subprocess.run([*download, "--no-binary", name, f"{name}=={version}"]).returncode:
            sys.exit(f"{name} {version} could not be downloaded")
    if hashlib.sha256(archive.read_bytes()).hexdigest() != library["sdist_sha256"]:
        sys.exit(f"{archive} is not the archive that is pinned")
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(archive) as members:
            members.extractall(folder, filter="data")
        yield Path(folder, f"{name}-{version}")


def definitions(node, prefix=""):
    """Each function with its dotted name, in the order of the text."""
    for child in ast.iter_child_nodes(node):
        is_function = isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef)
        if is_function:
            yield prefix + child.name, child
        is_scope = is_function or isinstance(child, ast.ClassDef)
        yield from definitions(child, f"{prefix}{child.name}." if is_scope else prefix)


def modules(root, library):
    for file in sorted((root / library["folder"]).rglob("*.py")):
        yield file.relative_to(root).as_posix(), ast.parse(file.read_bytes())


def product(root, *words):
    command = [sys.executable, "-P", "-m", "flake8_effects", *words, "--format=json"]
    done = subprocess.run([*command, "--no-cache", "-j1"], cwd=root, stdout=subprocess.PIPE)
    if not done.stdout:
        sys.exit(f"{root.name}: `{words[0]}` gave no JSON")
    return json.loads(done.stdout)


def inferred(root, library):
    found = product(root, "infer", "--python=false", library["folder"])
    return {(each["path"], each["line"]): each for each in found["functions"]}


class Observations:
    def __init__(self, library):
        self.events = defaultdict(set)
        for row in table(DATA / "observed.tsv"):
            if row["package"] == library["name"]:
                self.events[row["path"], int(row["line"])].add(row["event"])

    def of(self, path, function):
        return self.events[path, min(each.lineno for each in [function, *function.decorator_list])]

    def changes(self, path, function):
        return sorted(event for event in self.of(path, function) if "@" not in event)

    def exits(self, path, function):
        """The lines that it was left from, the last first."""
        lines = [event.partition("@")[2] for event in self.of(path, function)]
        return sorted(map(int, filter(None, lines)), reverse=True)


def score_as_written(library):
    seen = Observations(library)
    with unpacked(library) as root:
        functions = inferred(root, library)
        count = Counter(each["side_effect_class"] for each in functions.values())
        count["functions"] = len(functions)
        for path, tree in modules(root, library):
            for name, function in definitions(tree):
                if changes := seen.changes(path, function):
                    count["changers"] += 1
                    if functions[path, function.lineno]["speculatable"]:
                        count["called safe"] += 1
                        print(f"  called safe: {path}:{function.lineno} {name}:", *changes)
    return count


def plant(function, line):
    """Puts PLANT before the innermost statement on a line. Says whether there is one."""
    places = [
        (block, index)
        for node in ast.walk(function)
        for _, block in ast.iter_fields(node)
        if isinstance(block, list)
        for index, each in enumerate(block)
        if isinstance(each, ast.stmt) and each.lineno <= line <= each.end_lineno
    ]
    if not places:
        return False
    block, index = places[-1]
    block[index:index] = ast.parse(PLANT).body
    function.args.kwonlyargs.append(ast.arg("planted"))
    function.args.kw_defaults.append(ast.Constant(False))
    return True


def plant_everywhere(root, library, turn):
    """Rewrites the library. Gives each plant's line as written, by its function's new place."""
    seen, plants = Observations(library), {}
    for path, tree in modules(root, library):
        functions = [function for _, function in definitions(tree)]
        lines = [seen.exits(path, function)[turn : turn + 1] for function in functions]
        planted = [
            at[0] if at and plant(function, at[0]) else None
            for function, at in zip(functions, lines, strict=True)
        ]
        text = ast.unparse(tree)
        (root / path).write_text(text, encoding="utf-8")
        for (_, moved), line in zip(definitions(ast.parse(text)), planted, strict=True):
            if line:
                plants[path, moved.lineno] = line
    return plants


def score_planted(library):
    count = Counter()
    for turn in range(PLANTS_PER_FUNCTION):
        with unpacked(library) as root:
            plants = plant_everywhere(root, library, turn)
            functions = inferred(root, library)
        count["plants"] += len(plants)
        for place, line in plants.items():
            function = functions[place]
            if "network" not in function["effects"]:
                is_unknown = function["side_effect_class"] == "indeterminate"
                outcome = "not reached" if is_unknown else "missed"
                count[outcome] += 1
                print(f"  {outcome}: {place[0]}:{line} {function['name']}")
    return count


def soundness(count):
    return (
        f"{count['called safe']} of {count['changers']} functions seen to change something are "
        f"called safe; {count['missed']} of {count['plants']} plants are missed, and "
        f"{count['not reached']} more are not reached in INDETERMINATE functions"
    )


def precision(count):
    unknown, everything = count["indeterminate"], count["functions"]
    return f"{unknown} of {everything} functions are INDETERMINATE ({unknown / everything:.1%})"


def total_of(libraries, scorers, wordings):
    total = Counter()
    for library in libraries:
        count = sum((score(library) for score in scorers), Counter())
        for wording in wordings:
            print(f"{library['name']} {library['version']}: {wording(count)}", flush=True)
        total += count
    for wording in wordings:
        print(f"all: {wording(total)}")
    return total


def sound(libraries):
    total = total_of(libraries, [score_as_written, score_planted], [soundness, precision])
    return not total["called safe"] and not total["missed"]


def precise(libraries):
    total = total_of(libraries, [score_as_written], [precision])
    return total["indeterminate"] <= MOST_INDETERMINATE * total["functions"]


def claims(libraries):
    (library,) = libraries
    labels = table(DATA / f"{library['name']}.tsv")
    with unpacked(library) as root:
        (root / "pyproject.toml").write_text('[tool.flake8-effects]\ntolerate = ["caches"]\n')
        for label in labels:
            text = (root / label["path"]).read_text(encoding="utf-8")
            function = dict(definitions(ast.parse(text)))[label["function"]]
            lines = text.split("\n")
            lines[function.lineno - 1] += f"  # effects: {label['claim']}"
            (root / label["path"]).write_text("\n".join(lines), encoding="utf-8")
        options = ["--python=false", "--extend-select=SFX901"]
        checked = product(root, "check", *options, library["folder"])
    for each in checked["diagnostics"]:
        print(f"  {each['path']}:{each['line']} {each['code']} {each['message']}")
    verified = sum(set(each["claims"].values()) == {"verified"} for each in checked["declarations"])
    print(f"{verified} of {len(labels)} true claims are verified (at least {FEWEST_VERIFIED})")
    return verified >= FEWEST_VERIFIED


def observed_in_its_tests(library):
    with unpacked(library) as root:
        scratch, code = root.parent, root / library["folder"]
        environment = os.environ | {
            "HOME": str(scratch),
            "TMPDIR": str(scratch),
            "PYTHONHASHSEED": "0",
            "PYTHONPATH": os.pathsep.join([str(code.parent), str(HERE)]),
            "OBSERVED_FOLDER": str(code),
            "OBSERVED_OUTPUT": str(scratch / "observed.json"),
        }
        words = [sys.executable, "-m", "pytest", "tests", "-p", "observer", "-qq", "--tb=no"]
        words += ["-o", "addopts=", "-W", "ignore", "--assert=plain"]
        words += ["--continue-on-collection-errors"]
        words += [f"--ignore={path}" for path in NETWORKED_TESTS]
        subprocess.run(words, cwd=root, env=environment, stdin=subprocess.DEVNULL)
        rows = json.loads((scratch / "observed.json").read_text())
    return [[library["name"], *row] for row in rows]


def trace(libraries):
    old = table(DATA / "observed.tsv")
    names = {library["name"] for library in libraries}
    rows = [list(row.values()) for row in old if row["package"] not in names]
    for library in libraries:
        rows += observed_in_its_tests(library)
    with (DATA / "observed.tsv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerows([old[0], *sorted(rows, key=lambda row: row[0])])
    return True


def main():
    modes = {mode.__name__: mode for mode in (sound, precise, claims, trace)}
    parser = argparse.ArgumentParser(usage=argparse.SUPPRESS, description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("mode", choices=modes)
    parser.add_argument("names", nargs="*", metavar="LIBRARY")
    arguments = parser.parse_args()
    # A library is either labelled with claims, or observed.
    known = {
        row["name"]: row
        for row in table(DATA / "packages.tsv")
        if (DATA / f"{row['name']}.tsv").exists() == (arguments.mode == "claims")
    }
    if unknown := set(arguments.names) - known.keys():
        parser.error(f"{min(unknown)} is not one of: {', '.join(known)}")
    return 0 if modes[arguments.mode]([known[name] for name in arguments.names or known]) else 1


if __name__ == "__main__":
    sys.exit(main())
