"""Scores the product on published MCP servers, against the model-labelled fixtures/corpus.

usage: python tests/benchmarks/corpus.py [--data FOLDER] [--bare] [-v] [--reports] [PACKAGE...]
       python tests/benchmarks/corpus.py [--data FOLDER] --where | --environment [PACKAGE...]

Wheels are downloaded when first needed, and only read. Each server is checked with its pinned
dependencies, or with none under --bare. A labelled reader that gets SFX204 is left out of the
readers' figures, since the labels say nothing of options. Exits 1 if a target is missed.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from wheels import empty_environment, environment_of, unpacked

DATA = Path(__file__).resolve().parents[2] / "fixtures" / "corpus"
READ_ONLY_CODES = {"SFX111", "SFX201", "SFX203"}
# For each figure: what it is a share of, and the lowest and highest share that meets the target.
TARGETS = {
    "tools found": ("annotated", 0.98, 1),
    "claims read": ("claims", 0.97, 1),
    "mutators caught": ("mutators", 0.95, 1),
    "mutators called safe": ("mutators", 0, 0),
    "readers accused": ("readers", 0, 0.03),
    "readers proven": ("readers", 0.60, 1),
    "wrong hints reported": ("wrong hints", 0.85, 1),
}
BARE_TARGETS = TARGETS | {
    "mutators caught": ("mutators", 0.92, 1),
    "readers proven": ("readers", 0.40, 1),
}


class Score(NamedTuple):
    count: Counter
    misses: list[str]
    reports: list[str]


def table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def packages_named(names, data=DATA):
    """Rows of packages.tsv: all of them where no name is given."""
    known = {row["name"]: row for row in table(data / "packages.tsv")}
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"{unknown[0]} is not in the corpus, which holds: {', '.join(known)}")
    return [known[name] for name in names or known]


def product(root, environment, *words):
    command = [sys.executable, "-P", "-m", "flake8_effects", *words, "--format=json"]
    variables = {**os.environ, "VIRTUAL_ENV": str(environment)}
    done = subprocess.run(command, cwd=root, env=variables, capture_output=True, text=True)
    try:
        return json.loads(done.stdout)
    except ValueError:
        sys.exit(f"{root.name}: `{words[0]}` gave no JSON: {done.stderr[-300:]}")


def place(function):
    return function["path"], int(function["line"])


def tally(label, hint, is_reported):
    """What one labelled tool adds to the figures. `hint` is the inferred readOnlyHint."""
    claims = label["declared_read_only"] == "true"
    if label["truth"] == "read_only":
        return {
            "readers": 1,
            "readers accused": hint is False or is_reported,
            "readers proven": hint is True,
        }
    return {
        "mutators": 1,
        "mutators caught": hint is False,
        "mutators called safe": hint is True,
        "wrong hints": claims,
        "wrong hints reported": claims and is_reported,
    }


def functions_with(codes, diagnostics):
    return {place(x["function"]) for x in diagnostics if x["code"] in codes and x["function"]}


def described(diagnostic, labels):
    """A report, its whole chain, and its function's label: enough to judge it from the source."""
    at = diagnostic["function"] and place(diagnostic["function"])
    lines = ["{path}:{line}: {code} {message}".format_map(diagnostic)]
    lines += ["{path}:{line} {call}".format_map(step) for step in diagnostic["chain"]]
    lines += ["labelled {truth}: {evidence}".format_map(x) for x in labels if place(x) == at]
    return "\n    ".join(lines)


def score(package, labels, environment):
    root = unpacked(package)
    checked = product(root, environment, "check", ".")
    inferred = product(root, environment, "infer", *sorted({label["path"] for label in labels}))
    hints = {place(each): each["hints"]["readOnlyHint"] for each in inferred["functions"]}
    reported = functions_with(READ_ONLY_CODES, checked["diagnostics"])
    injectable = functions_with({"SFX204"}, checked["diagnostics"])
    tools = [each for each in checked["declarations"] if each["tool"] and each["function"]]
    claimed = {place(each["function"]) for each in tools if "readOnlyHint" in each["claims"]}
    found = len({(*place(each), each["tool"]) for each in tools})
    annotated = int(package["annotated_tools"])

    count = Counter({"annotated": annotated, "tools found": min(found, annotated)})
    misses = [f"found {found} of {annotated} tools"] if found < annotated else []
    for label in labels:
        at = place(label)
        is_reader = label["truth"] == "read_only"
        if label["declared_read_only"] == "true":
            count.update({"claims": 1, "claims read": at in claimed})
        if is_reader and at in injectable:
            count["readers left out"] += 1
            misses.append(f"{label['path']}:{label['line']} is read_only, and gets SFX204")
            continue
        count.update(tally(label, hints.get(at), at in reported))
        if hints.get(at) is not is_reader:
            misses.append(
                f"{label['path']}:{label['line']} is {label['truth']}, "
                f"readOnlyHint inferred {json.dumps(hints.get(at))} ({label['evidence']})"
            )
    count["reports"] = len(checked["diagnostics"])
    return Score(
        count,
        [f"{root.name}: {miss}" for miss in misses],
        [f"{root.name}/{described(each, labels)}" for each in checked["diagnostics"]],
    )


def report(total, targets):
    """Prints the figures, and says whether all of them meet their targets."""
    all_met = True
    for name, (base, low, high) in targets.items():
        is_met = low * total[base] <= total[name] <= high * total[base]
        target = f"at least {low:.0%}" if low else f"at most {high:.0%}"
        print(f"{name} {total[name]:d}/{total[base]:d} ({target}){'' if is_met else ' MISSED'}")
        all_met &= is_met
    print(f"readers left out for SFX204 {total['readers left out']}")
    print(f"reports on all tools, labelled or not {total['reports']}")
    return all_met


def main():
    parser = argparse.ArgumentParser(usage=argparse.SUPPRESS, description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    add = parser.add_argument
    add("--data", type=Path, default=DATA, metavar="FOLDER", help="another set of labels")
    add("--bare", action="store_true", help="check with no dependency installed")
    add("-v", "--verbose", action="store_true", help="list each tool that is judged wrongly")
    add("--reports", action="store_true", help="print every report that `check` gives by default")
    add("--where", action="store_true", help="only print the folder of each unpacked wheel")
    add("--environment", action="store_true", help="only print where the dependencies are")
    add("names", nargs="*", metavar="PACKAGE")
    arguments = parser.parse_args()
    packages = packages_named(arguments.names, arguments.data)
    if arguments.where or arguments.environment:
        print(*map(unpacked if arguments.where else environment_of, packages), sep="\n")
        return 0
    environments = [empty_environment() if arguments.bare else environment_of(p) for p in packages]
    rows = table(arguments.data / "labels.tsv")
    labels = [[row for row in rows if row["package"] == each["name"]] for each in packages]
    total = Counter()
    with ThreadPoolExecutor(2) as pool:
        for count, misses, reports in pool.map(score, packages, labels, environments):
            total.update(count)
            for line in reports * arguments.reports + misses * arguments.verbose:
                print(line, flush=True)
    return 0 if report(total, BARE_TARGETS if arguments.bare else TARGETS) else 1


if __name__ == "__main__":
    sys.exit(main())
