"""Extreme input ends with the right finding or a named limit, and never verifies a writer."""

import random
import sys

import pytest
from support import run, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs resource limits")

CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (1500 << 20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from flake8_effects.frontends.cli import main
main()
"""
TOOL = """\
import os, big
def tool(p):  # effects: read_only
    big.f0(p)
def other(p):  # effects: read_only
    os.remove(p)
"""
WRITE = "os.remove(p)"


def body(*lines):
    return "import os\ndef f0(p):\n" + "".join(f"    {line}\n" for line in lines)


def chain(length, step, last=WRITE, parameters="p"):
    steps = (f"def f{n}({parameters}):\n    {step.format(n + 1)}\n" for n in range(length))
    return f"import os\n{''.join(steps)}def f{length}({parameters}):\n    {last}\n"


def import_cycle(size):
    text = "import {0}\ndef f0(p):\n    {0}.f0(p)\n"
    names = ["big", *(f"m{n}" for n in range(size))]
    files = {f"{name}.py": text.format(names[n + 1]) for n, name in enumerate(names[:-1])}
    return files | {f"{names[-1]}.py": "import big\n" + body("big.f0(p)", WRITE)}


def loops(depth, head):
    heads = (" " * n + head.format(n) for n in range(depth))
    return body("x = ''", *heads, " " * depth + "x = [x, p]; " + WRITE)


INPUTS = {
    "long sum": lambda: body("return " + "p + " * 10_000 + WRITE),
    "long condition": lambda: body("return " + "p or " * 10_000 + WRITE),
    "long method chain": lambda: body(f"return str({WRITE})" + ".strip()" * 5_000),
    "many branches": lambda: body(
        "if p == 0: pass", *(f"elif p == {n}: pass" for n in range(1, 3000)), f"else: {WRITE}"
    ),
    "nested brackets": lambda: body("return " + "[" * 5_000 + WRITE + "]" * 5_000),
    "deep calls": lambda: chain(3_000, "f{}(p)"),
    "call cycle": lambda: chain(1_000, "f{}(p); f0(p)", f"f0(p); {WRITE}"),
    "import cycle": lambda: import_cycle(500),
    "doubling contexts": lambda: chain(
        40, "f{0}(p, k + 'a'); f{0}(p, k + 'b')", parameters="p, k=''"
    ),
    "doubling values": lambda: chain(60, "f{}(p, (k, k))", parameters="p, k=1"),
    "huge mode": lambda: body('open(p, "w" * 10**12)', WRITE),
    "huge constants": lambda: body(
        "a = 9**9**9**9, 1 << 10**12, [0] * 10**12, b'w' * 10**12, 'w'.ljust(10**12)",
        "b = f'{1:1000000000000}', '%1000000000000d' % 1, '{:1000000000000}'.format(1)",
        "c = list(range(10**12)), 'w'.zfill(10**12), bytes(10**12), " + "9" * 10_000,
        WRITE,
    ),
    "multiplying attributes": lambda: (
        body("m = os", *["m = getattr(m, NAMES[p])"] * 11, WRITE)
        + f"NAMES = {tuple(f'n{n}' for n in range(40))}\n"
    ),
    "doubling text": lambda: body("s = 'w'", *["s = s + s"] * 100, WRITE),
    "nested for": lambda: loops(60, "for i{} in (1, 2, p):"),
    "nested while": lambda: loops(60, "while x != p[{}]:"),
    "large file": lambda: body(WRITE) + "".join(f"def g{n}(): pass\n" for n in range(20_000)),
    "huge file": lambda: body(WRITE) + "x = 1\n" * 1_000_000,
}


def check(root, files):
    write(root, {"pyproject.toml": "", "tool.py": TOOL, **files})
    done = run([sys.executable, "-P", "-c", CAPPED, "check", "--format=json"], root)
    assert done.status == 1, done.err
    document = done.json()
    verdicts = [each["claims"]["side_effect_class"] for each in document["declarations"]]
    first, other = (each for each in document["diagnostics"] if each["path"] == "tool.py")
    assert other["code"] == "SFX102"
    assert verdicts == ["violated" if first["code"] == "SFX102" else "unproven", "violated"]
    return first["code"], first["message"]


@pytest.mark.parametrize("name", INPUTS)
def test_a_writer_is_found_or_a_limit_is_named(tmp_path, name):
    made = INPUTS[name]()
    code, message = check(tmp_path, made if isinstance(made, dict) else {"big.py": made.encode()})
    assert code == "SFX102" or (code == "SFX001" and "limit of" in message), message


def test_a_binary_file_is_named(tmp_path):
    code, message = check(tmp_path, {"big.py": random.Random(0).randbytes(200_000)})
    assert code == "SFX001"
    assert "big.py" in message
