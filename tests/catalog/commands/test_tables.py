"""The format of the tables: the user's, and the built-in ones."""

import random
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from flake8_effects.catalog.commands import Programs
from flake8_effects.catalog.commands.entries import Entry, Rule, read_entries
from flake8_effects.catalog.commands.registry import DATA, Registry, built_in_files, load
from flake8_effects.catalog.errors import ModelError
from flake8_effects.catalog.holes import SPLAT, TEXT

DOCS = Path(__file__).parents[3] / "docs" / "programs.md"
FILES = sorted(DATA.glob("*.toml"))


def classes(programs, text):
    return {str(behaviour.side_effect_class) for behaviour in programs.shell(text)}


def user(*entries):
    return Programs([("mine.toml", list(entries))])


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_built_in_file_is_valid_and_indexed(path):
    table = tomllib.loads(path.read_text(encoding="utf-8"))
    assert table.keys() == {"version", "programs"}
    assert table["version"] == 1
    assert set(load(path).children) == {n for n, file in built_in_files().items() if file == path}
    entries = read_entries(path.name, table["programs"])
    commands = [(*on, name) for entry in entries for on in entry.on for name in entry.names]
    assert [command for command in set(commands) if commands.count(command) > 1] == []
    Registry([(path.name, table["programs"])])  # every `like` leads somewhere


def test_only_the_needed_file_is_parsed():
    code = """
from flake8_effects.catalog.commands import Programs, registry
programs = Programs()
print(registry.load.cache_info().currsize)
programs.argv(["git", "log"]), programs.argv(["make"])
print(registry.load.cache_info().currsize)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["0", "1"]


def test_documented_example():
    table = tomllib.loads(re.search(r"```toml\n(.*?)```", DOCS.read_text(), re.DOTALL)[1])
    programs = user(*table["programs"])
    assert classes(programs, "shipit -e prod status") == {"read_only"}
    assert classes(programs, "shipit status --save=a") == {"read_only", "mutates_local"}
    assert classes(programs, "./bin/shipit release") == {"mutates_external"}
    assert classes(programs, "shipit release --dry-run") == {"read_only"}
    assert classes(programs, "shipit frob") == {"indeterminate"}
    assert classes(programs, "make lint") == {"read_only"}
    assert classes(programs, "make lint install") == {"indeterminate"}


def test_every_key_is_documented():
    assert [key for key in Entry._fields + Rule._fields if f"`{key}`" not in DOCS.read_text()] == []


def test_users_entries_win():
    programs = user(
        {"names": "docker", "does": "read"},
        {"on": "git", "names": ["fetch", "my-*"], "does": "fetch"},
        {"names": "k", "like": "kubectl"},
        {"names": "./tools/show.sh", "does": "pure"},
    )
    for text in ("docker rm a", "git -C a fetch", "git my-log", "git log", "./tools/show.sh"):
        assert classes(programs, text) == {"read_only"}
    assert classes(programs, "git push") == {"mutates_external"}
    assert classes(programs, "k -n a delete pod") == {"mutates_external"}
    assert classes(Programs(), "docker rm a") == {"mutates_local"}


@pytest.mark.parametrize(
    ("programs", "key", "cause"),
    [
        ({}, "programs", "list of tables"),
        (["a"], "programs[0]", "a table"),
        ([{"does": "read"}], "programs[0].names", "required"),
        ([{"names": "a"}], "programs[0].does", "required"),
        ([{"names": "a", "dose": "read"}], "programs[0].dose", "`does`"),
        ([{"names": "a", "does": "raed"}], "programs[0].does", "`read`"),
        ([{"names": [1], "does": "read"}], "programs[0].names", "string"),
        ([{"names": "a", "does": "read", "values": "o"}], "programs[0].values", "not a flag"),
        ([{"names": "a", "runs": "argv", "skip": -1}], "programs[0].skip", "whole number"),
        ([{"names": "a", "like": "git frob"}], "programs[0].like", "not a known command"),
        ([{"names": "a", "like": "a"}], "programs[0].like", "not a known command"),
        ([{"names": "a", "like": "ls", "does": "read"}], "programs[0].does", "`like`"),
        ([{"names": "a", "also": [{"flag": "-a"}]}], "programs[0].also[0].flag", "`flags`"),
        ([{"names": "a", "also": [{"does": "read"}]}], "programs[0].also[0]", "condition"),
        ([{"names": "a", "also": [{"matches": "("}]}], "programs[0].also[0].matches", "regular"),
    ],
)
def test_bad_entry_names_its_file_and_key(programs, key, cause):
    with pytest.raises(ModelError) as raised:
        Programs([("mine.toml", programs)])
    assert (raised.value.path, raised.value.key) == ("mine.toml", key)
    assert cause in raised.value.cause


def test_fuzzed_tables_are_refused_or_work():
    rng = random.Random(1)
    words = ["a", "b", "*", "a b", "-x", "--", "read", "argv", "shell", "tar", "last", "(", ""]
    junk = [*words, 0, 2, -1, 1.5, True, [], {}, [[]], ["a", 1], "(" * 5000, "a{9999999999}"]

    def spoilt(table, keys):
        for key in rng.sample(keys, rng.randrange(3)):
            table[key] = rng.choice(junk)
        return table

    def entry():
        rule = spoilt({"flags": "-x", "does": "write"}, Rule._fields)
        base = rng.choice([{"like": rng.choice("ab")}, {"does": "read", "instead": [rule]}])
        return spoilt({"names": rng.choice("ab*"), **base}, Entry._fields)

    accepted = 0
    for _ in range(3000):
        try:
            programs = user(*(entry() for _ in range(rng.randint(1, 2))))
        except ModelError as error:
            assert error.key.startswith("programs[")
            continue
        accepted += 1
        for _ in range(5):
            assert programs.argv([rng.choice("ab"), *rng.choices([*words, TEXT, SPLAT], k=3)])
    assert accepted > 50
