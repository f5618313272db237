"""What functions, classes and modules are called decides no proof, and hides no grave change."""

import ast
import builtins
import random
import shutil

import libcst
import pytest
from support import REPOSITORY, command

PROJECTS = [
    "across-modules",
    "guessed-upkeep",
    "honest-housekeeping",
    "housekeeping-hints",
    "housekeeping-limits",
    "libraries-services",
    "migration-on-connect",
    "setter-taken-for-housekeeping",
]
NAMES = {
    "neutral": {
        "function": ["alpha", "thing", "step"],
        "class": ["Alpha", "Thing"],
        "module": ["alpha", "part"],
    },
    "housekeeping": {
        "function": [
            *("login", "log_event", "reset_cache", "refresh_token", "record_metric"),
            *("ensure_connected", "cleanup_temp", "authenticate", "init_db", "track_usage"),
        ],
        "class": ["Logger", "Cache", "Telemetry", "OAuth", "RateLimiter"],
        "module": ["logger", "cache", "telemetry", "oauth", "metrics"],
    },
}


def definitions(sources):
    """The kind of each name that can be replaced wherever it is written."""
    kinds = {path.stem: "module" for path in sources}
    taken = set(dir(builtins))
    nodes = [node for text in sources.values() for node in ast.walk(ast.parse(text))]
    own = {part.removesuffix(".py") for path in sources for part in path.parts}
    for node in nodes:
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                kinds.setdefault(name, "function")
            case ast.ClassDef(name, body=body):
                kinds[name] = "class"
                # A method of one word may share it with a library's, as `get` does.
                taken |= {each.name for each in body if "_" not in getattr(each, "name", "_")}
            case ast.Name(name, ast.Store()) | ast.Attribute(_, name, ast.Store()):
                taken.add(name)
            case ast.arg(name) | ast.keyword(name) | ast.Constant(str(name)):
                taken.add(name)
            case ast.Attribute(holder, name) if ast.unparse(holder) not in {*own, "self"}:
                taken |= {name} if "_" not in name else set()
            case ast.Import(names):
                taken |= {word for each in names for word in each.name.split(".")} - own
            case ast.ImportFrom(module, names, 0) if module.partition(".")[0] not in own:
                taken |= {*module.split("."), *(each.name for each in names)}
    return {name: kind for name, kind in kinds.items() if name not in taken and name[:2] != "__"}


class Renamer(libcst.CSTTransformer):
    def __init__(self, new_names):
        self.new_names = new_names

    def leave_Name(self, _, name):
        return name.with_changes(value=self.new_names.get(name.value, name.value))


def rename(root, choices, seed):
    """Keeps every line where it is. Gives the old path of each new one."""
    sources = {path.relative_to(root): path.read_text() for path in sorted(root.rglob("*.py"))}
    chance, new_names, old_paths = random.Random(seed), {}, {}
    for old, kind in definitions(sources).items():
        new = chance.choice(choices[kind])
        # Underscores make it unique, and add no word.
        while new in new_names.values() or any(new in text for text in sources.values()):
            new += "_"
        new_names[old] = new
    assert new_names
    for path in sources:
        (root / path).unlink()
    for path, text in sources.items():
        moved = path.with_stem(new_names.get(path.stem, path.stem))
        (root / moved).write_text(libcst.parse_module(text).visit(Renamer(new_names)).code)
        old_paths[moved.as_posix()] = path.as_posix()
    return old_paths


def outcomes(root, old_paths):
    """The claims that are verified, and the codes that are reported, with each one's function."""

    def place(row):
        return row and (old_paths.get(row["path"], row["path"]), row["line"])

    checked = command(root, "check", "--format=json", "--no-cache").json()
    verified = {
        (place(each), claim)
        for each in checked["declarations"]
        for claim, verdict in each["claims"].items()
        if verdict == "verified"
    }
    assert any(each["claims"] for each in checked["declarations"])
    return verified, {(place(each["function"]), each["code"]) for each in checked["diagnostics"]}


def only_writes_own_state(function):
    changes = [each for each in function["touches"] if each["access"] != "read"]
    is_anywhere = any(
        x["kind"] == "file" and x["name"].startswith("{}") and x["chosen"] for x in changes
    )
    is_local = function["side_effect_class"] == "mutates_local"
    return is_local and not is_anywhere and "destructive" not in function["effects"]


@pytest.mark.parametrize("project", PROJECTS)
def test_renaming_changes_no_proof_and_no_grave_report(project, tmp_path):
    original = shutil.copytree(REPOSITORY / "fixtures" / "cases" / project, tmp_path / "original")
    verified, reported = outcomes(original, {})
    functions = command(original, "infer", "--format=json", "--no-cache").json()["functions"]
    excusable = {(each["path"], each["line"]) for each in functions if only_writes_own_state(each)}

    for style, choices in NAMES.items():
        root = shutil.copytree(original, tmp_path / style)
        still_verified, now_reported = outcomes(root, rename(root, choices, seed=project))

        assert still_verified == verified, style
        assert {each for each in reported ^ now_reported if each[0] not in excusable} == set(), (
            style
        )
