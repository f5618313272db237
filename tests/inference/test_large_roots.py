"""A function that is too long to run exactly is run again, with types for its far arguments."""

import pytest
from support import command, write

DEPTH = 8
PADDING = "".join(
    f"def pad{number}(x):\n" + "    x = x + 1\n" * 450 + "    return x\n" for number in range(40)
)
PAD_ALL = "def pad(x):\n" + "".join(f"    pad{number}(x)\n" for number in range(40))
PASSING_DOWN = "".join(
    f"def same{n}(it):\n    return same{n - 1}(it)\n"
    f"def send{n}(verb):\n    return send{n - 1}(verb)\n"
    for n in range(1, DEPTH + 1)
)
CLAIMS = f"""
import os, httpx

class Options:
    def __init__(self):
        self.dry = True
        self.verb = "GET"
        self.items = []

def same0(it):
    return it

def send0(verb):
    if verb in ("POST", "PUT"):
        return httpx.request(verb, "https://shop.example/items", json={{}})
    return httpx.request(verb, "https://shop.example/items")

def flag(x: int):  # effects: read_only
    pad(x)
    options = Options()
    same{DEPTH}(options).dry = False
    if not options.dry:
        os.remove("x")

def verb(x: int):  # effects: read_only
    pad(x)
    options = Options()
    same{DEPTH}(options).verb = "DELETE"
    httpx.request(options.verb, "https://shop.example/items")

def items(x: int):  # effects: read_only
    pad(x)
    options = Options()
    same{DEPTH}(options).items.append(1)
    if options.items:
        os.remove("x")

def far_get(x: int):  # effects: read_only
    pad(x)
    return send{DEPTH}("GET")

def far_put(x: int):  # effects: read_only
    pad(x)
    return send{DEPTH}("PUT")
"""


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    files = {"main.py": CLAIMS + PASSING_DOWN + PAD_ALL + PADDING}
    root = write(tmp_path_factory.mktemp("large"), files)
    declarations = command(root, "check", "--format", "json").json()["declarations"]
    return {each["name"]: each["claims"]["side_effect_class"] for each in declarations}


@pytest.mark.parametrize("name", ["flag", "verb", "items"])
def test_an_object_can_come_back_from_a_far_call_and_be_changed(verdicts, name):
    assert verdicts[name] != "verified"


def test_a_far_helper_is_told_its_http_verb(verdicts):
    assert (verdicts["far_get"], verdicts["far_put"]) == ("verified", "violated")
