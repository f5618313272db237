"""Scores the product on published MCP servers, against the model-labelled fixtures/corpus.

usage: python tests/benchmarks/corpus.py [-v] [--data FOLDER] [PACKAGE...]
       python tests/benchmarks/corpus.py --where PACKAGE

Wheels are downloaded when first needed, and only read. -v lists each tool that is judged wrongly,
and --where prints the folder of an unpacked wheel. Exits 1 if a target is missed.
"""

import argparse
import csv
import hashlib
import json
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "fixtures" / "corpus"
STORE = Path.home() / ".cache" / "effects-corpus"
READ_ONLY_CODES = {"SFX111", "SFX201", "SFX203"}
# For each figure: what it is a share of, and the lowest and highest share that meets the target.
TARGETS = {
    "tools found": ("annotated", 0.90, 1),
    "claims read": ("claims", 0.85, 1),
    "mutators caught": ("mutators", 0.85, 1),
    "mutators called safe": ("mutators", 0, 0),
    "readers accused": ("readers", 0, 0.05),
    "readers proven": ("readers", 0.35, 1),
    "wrong hints reported": ("wrong hints", 0.65, 1),
}


def table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def packages_named(names, data=DATA):
    """Rows of packages.tsv: all of them where no name is given."""
    known = {row["name"]: row for row in table(data / "packages.tsv")}
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"{unknown[0]} is not in the corpus, which holds: {', '.join(known)}")
    return [known[name] for name in names or known]


def unpacked(package):
    root = STORE / f"{package['name']}-{package['version']}"
    if root.exists():
        return root
    STORE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=STORE) as folder:
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "-d", folder]
        download += ["--only-binary=:all:", "--python-version=3.13", "--ignore-requires-python"]
        requirement = f"{package['name']}=={package['version']}"
        if subprocess.run([*download, requirement], stdout=sys.stderr).returncode:
            sys.exit(f"{requirement} could not be downloaded")
        (wheel,) = Path(folder).glob("*.whl")
        if hashlib.sha256(wheel.read_bytes()).hexdigest() != package["wheel_sha256"]:
            sys.exit(f"{wheel.name} is not the wheel that was labelled")
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(Path(folder, "tree"))
        Path(folder, "tree").rename(root)
    return root


def product(root, *words):
    command = [sys.executable, "-P", "-m", "flake8_effects", *words, "--format=json"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    try:
        return json.loads(done.stdout)
    except ValueError:
        sys.exit(f"{root.name}: `{words[0]}` gave no JSON: {done.stderr[-300:]}")


def place(function):
    return function["path"], int(function["line"])


def tally(label, hint, is_claimed, is_reported):
    """What one labelled tool adds to the figures. `hint` is the inferred readOnlyHint."""
    claims = label["declared_read_only"] == "true"
    count = {"claims": claims, "claims read": claims and is_claimed}
    if label["truth"] == "read_only":
        return count | {
            "readers": 1,
            "readers accused": hint is False or is_reported,
            "readers proven": hint is True,
        }
    return count | {
        "mutators": 1,
        "mutators caught": hint is False,
        "mutators called safe": hint is True,
        "wrong hints": claims,
        "wrong hints reported": claims and is_reported,
    }


def score(package, labels):
    """The package's counts, and a line for each miss."""
    root = unpacked(package)
    checked = product(root, "check", ".")
    inferred = product(root, "infer", *sorted({label["path"] for label in labels}))
    hints = {place(each): each["hints"]["readOnlyHint"] for each in inferred["functions"]}
    reported = {
        place(each["function"])
        for each in checked["diagnostics"]
        if each["code"] in READ_ONLY_CODES and each["function"]
    }
    tools = [each for each in checked["declarations"] if each["tool"] and each["function"]]
    claimed = {place(each["function"]) for each in tools if "readOnlyHint" in each["claims"]}
    found = len({(*place(each), each["tool"]) for each in tools})
    annotated = int(package["annotated_tools"])

    count = Counter({"annotated": annotated, "tools found": min(found, annotated)})
    misses = [f"found {found} of {annotated} tools"] if found < annotated else []
    for label in labels:
        at = place(label)
        count.update(tally(label, hints.get(at), at in claimed, at in reported))
        if hints.get(at) is not (label["truth"] == "read_only"):
            misses.append(
                f"{label['path']}:{label['line']} is {label['truth']}, "
                f"readOnlyHint inferred {json.dumps(hints.get(at))} ({label['evidence']})"
            )
    return count, [f"{root.name}: {miss}" for miss in misses]


def report(total):
    """Prints the figures, and says whether all of them meet their targets."""
    all_met = True
    for name, (base, low, high) in TARGETS.items():
        is_met = low * total[base] <= total[name] <= high * total[base]
        target = f"at least {low:.0%}" if low else f"at most {high:.0%}"
        print(f"{name} {total[name]:d}/{total[base]:d} ({target}){'' if is_met else ' MISSED'}")
        all_met &= is_met
    return all_met


def main():
    parser = argparse.ArgumentParser(usage=argparse.SUPPRESS, description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--where", action="store_true")
    parser.add_argument("-v", "--verbose", action="store_true")
    parser.add_argument("names", nargs="*", metavar="PACKAGE")
    arguments = parser.parse_args()
    packages = packages_named(arguments.names, arguments.data)
    if arguments.where:
        print(*map(unpacked, packages), sep="\n")
        return 0
    labels = table(arguments.data / "labels.tsv")
    total = Counter()
    for package in packages:
        count, misses = score(package, [x for x in labels if x["package"] == package["name"]])
        total.update(count)
        if arguments.verbose and misses:
            print(*misses, sep="\n", flush=True)
    return 0 if report(total) else 1


if __name__ == "__main__":
    sys.exit(main())
