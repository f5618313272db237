import random
import re
from pathlib import Path

import pytest

from flake8_effects.catalog import builtin
from flake8_effects.catalog.errors import ModelError
from flake8_effects.catalog.holes import HOME
from flake8_effects.catalog.library import Catalog
from flake8_effects.catalog.model import (
    Argument,
    Attribute,
    Call,
    Condition,
    Origin,
    Placeholder,
    Shape,
)
from flake8_effects.catalog.shapes import parse_shape

MODEL = """
version = 1
calls = [
  { on = "lib", names = ["*"], does = "pure" },
  { on = "lib", names = ["connect"], does = "pure", returns = "lib.Client" },
  { on = ["lib.sub", "lib.deep.er"], names = ["go"], does = "send" },
  { on = "lib.Client", names = ["*"], does = "unknown" },
  { on = "lib.Client", names = ["get_*", "*_of_*s"], does = "fetch" },
  { on = "lib.Client", names = ["get_lock", "meta_call"], does = "send" },
  { on = "lib.Client", names = ["save"], does = "read", when = [{ arg = "dry", truthy = true }] },
  { on = "lib.impl.Base", names = ["save"], does = "write" },
]
attributes = [
  { on = "lib.Client", names = ["get_url"], type = "str", value = "u", does = "read" },
  { on = "lib.Client", names = ["meta_*"], type = "lib.Meta" },
]
[aliases]
"lib.impl" = "lib"
"lib.impl.Old" = "lib.impl.Client"
"lib.a" = "lib.b"
"lib.b" = "lib.a"
"lib.core" = "lib.core.v2"
[bases]
"lib.Client" = ["lib.Left", "lib.Right"]
"lib.Left" = ["lib.Base"]
"lib.Right" = ["lib.impl.Base"]
"lib.Base" = ["lib.Client"]
"""


@pytest.fixture(scope="module")
def catalog():
    return Catalog([("lib.toml", MODEL)])


def one_call(keys):
    return f'version = 1\n[[calls]]\non = "lib"\nnames = ["f"]\n{keys}'


def does(catalog, owner, name):
    return " ".join(call.does[0] for call in catalog.calls(owner, name))


@pytest.mark.parametrize(
    ("owner", "name", "expected"),
    [
        ("lib.Client", "get_lock", "send"),
        ("lib.Client", "get_user", "fetch"),
        ("lib.Client", "list_of_users", "fetch"),
        ("lib.Client", "list_of_user", "unknown"),
        ("lib.Client", "save", "read write"),
        ("lib.Client", "__enter__", ""),
        ("lib.Client", "get_url", ""),
        ("lib.Client", "meta_data", ""),
        ("lib.Client", "meta_call", "send"),
        ("lib", "Client", "pure"),
        ("lib", "sub", ""),
        ("lib", "deep", ""),
        ("other", "f", ""),
    ],
)
def test_calls(catalog, owner, name, expected):
    assert does(catalog, owner, name) == expected


def test_attributes(catalog):
    origin = Origin("lib.toml", "attributes[1] (lib.Client: get_url)")
    expected = Attribute(Shape("str"), ("read",), (), "u", origin=origin)
    assert catalog.attribute("lib.Client", "get_url") == expected
    assert catalog.attribute("lib.Client", "meta_data").type == Shape("lib.Meta")
    assert catalog.attribute("lib.Client", "meta_call") is None


def test_aliases(catalog):
    assert catalog.canonical("lib.impl.Old.get") == "lib.Client.get"
    assert catalog.canonical("lib.implement") == "lib.implement"
    assert catalog.canonical("lib.a.f") == "lib.a.f"
    assert catalog.canonical("lib.core.f") == catalog.canonical("lib.core.v2.f") == "lib.core.v2.f"


def test_a_shared_base_comes_last_and_a_cycle_ends(catalog):
    assert catalog.ancestors("lib.Client") == ("lib.Client", "lib.Left", "lib.Right", "lib.Base")


def test_what_is_known(catalog):
    assert catalog.covers("lib")
    assert not catalog.covers("other")
    assert all(map(catalog.is_owner, ("lib", "lib.Left", "lib.Meta")))
    assert not catalog.is_owner("lib.connect")


def test_a_users_model_wins_and_leaves_the_rest():
    text = 'version = 1\ncalls = [{ on = "os", names = ["rem*"], does = "pure" }]'
    catalog = Catalog([("mine.toml", text)])
    assert does(catalog, "os", "remove") == "pure"
    assert does(catalog, "os", "unlink") == does(Catalog(), "os", "remove") == "delete"


PATTERNS = """
version = 1
calls = [
  { on = "lib.*", names = ["get", "put"], does = "unknown" },
  { on = "lib.*Client", names = ["get", "list_*"], does = "fetch" },
  { on = "lib.MailClient", names = ["get"], does = "send" },
]
"""


@pytest.mark.parametrize(
    ("owner", "name", "expected"),
    [
        ("lib.MailClient", "get", "send"),
        ("lib.MailClient", "list_boxes", "fetch"),
        ("lib.deep.UserClient", "get", "fetch"),
        ("lib.UserClient", "put", "unknown"),
        ("lib.Clients", "list_users", ""),
        ("lib", "get", ""),
        ("library.Client", "get", ""),
    ],
)
def test_on_takes_patterns(owner, name, expected):
    assert does(Catalog([("m", PATTERNS)]), owner, name) == expected


def test_only_a_users_entries_have_an_origin():
    catalog = Catalog([("m", PATTERNS)])
    [call] = catalog.calls("lib.UserClient", "get")
    assert catalog.user_entries()[1] == call.origin == ("m", "calls[2] (lib.*Client: get, list_*)")
    assert len(catalog.user_entries()) == 3
    assert catalog.calls("os", "remove")[0].origin is None


def test_a_namespace_is_covered_package_by_package():
    assert Catalog().covers("google.auth")
    assert not Catalog().covers("google.no_such_service")


def test_only_the_files_of_a_package_are_parsed():
    builtin.load.cache_clear()
    catalog = Catalog()
    assert catalog.covers("shutil")
    assert builtin.load.cache_info().currsize == 0
    assert catalog.calls("shutil", "rmtree")
    assert builtin.load.cache_info().currsize == len(builtin.paths_by_package()["shutil"])


def test_every_key_of_a_call():
    keys = """does = "command"\ncommand = "0|args"\nin-shell = true\nchanges = ["self"]
        calls = ["*"]\npassing = ["item:1", "rest"]\nmarks = ["shared"]\nstores = ["k"]
        when = [{ arg = "1", equals = ["a", 2] }]\nuses = ["show"]\ntext = "~/{name:1}-{}"
        """
    second = Argument(1, ())
    assert Catalog([("m", one_call(keys))]).calls("lib", "f") == (
        Call(
            does=("command",),
            returns=Shape("unknown"),
            when=(Condition(second, "equals", ("a", 2)),),
            arguments={"command": Argument(0, ("args",))},
            changes=(Argument(None, ("self",)),),
            stores=(Argument(None, ("k",)),),
            calls=(Argument(None, ("*",)),),
            passing=(Shape("item", argument=second), Shape("rest")),
            marks=("shared",),
            options={"in-shell": True},
            text=(f"{HOME}/", Placeholder(second, "name"), "-", Placeholder(None)),
            uses=("show",),
            origin=Origin("m", "calls[1] (lib: f)"),
        ),
    )


def test_shapes():
    many = Shape("tuple", (Shape("a.B", (Shape("str"),)), Shape("...")))
    assert parse_shape("tuple[a.B[str], ...] or None") == Shape("|", (many, Shape("None")))
    assert parse_shape("list") == parse_shape("list[unknown]")


def test_the_documented_example_loads():
    page = (Path(__file__).parents[2] / "docs" / "models.md").read_text(encoding="utf-8")
    [text] = re.findall(r"# effects/tracker.toml\n(.*?)```", page, re.DOTALL)
    assert does(Catalog([("tracker.toml", text)]), "tracker.Client", "get_issue") == "fetch"


@pytest.mark.parametrize(
    ("text", "key", "cause"),
    [
        ("version = ", "", "invalid TOML"),
        pytest.param("a = " + "[" * 5000, "", "invalid TOML", id="deep"),
        ("", "version", "version = 1"),
        ("version = true", "version", "version = 1"),
        ("version = 1\nalias = {}", "alias", "'aliases'"),
        ('version = 1\n[aliases]\nlib.a = "b"', "aliases.lib", "quotes"),
        ("version = 1\n[calls]", "calls", "expected a list, found a table"),
        ('version = 1\n[[calls]]\non = "a"\nname = ["f"]', "calls[1].name", "'names'"),
        ('version = 1\n[[calls]]\non = "*.A"\nnames = ["f"]', "calls[1].on", "whole name"),
        (one_call(""), "calls[1].does", "required"),
        (one_call('does = "raed"'), "calls[1].does", "'read'"),
        (one_call('does = ["sql", "read"]'), "calls[1].does", "alone"),
        (one_call('does = "sql"'), "calls[1].statement", "required"),
        (one_call('does = "write"\ntakes-urls = true'), "calls[1].target", "required"),
        *[
            (one_call(f'does = "pure"\n{keys}'), f"calls[1].{key}", cause)
            for keys, key, cause in [
                ('return = "str"', "return", "'returns'"),
                ('returns = "string"', "returns", "'str'"),
                ('returns = "list[str"', "returns", "']'"),
                ('returns = "dict[str]"', "returns", "takes 2"),
                (f'returns = "{"list[" * 40}"', "returns", "too deeply"),
                ("target = 0", "target", "expected a string"),
                ('target = "a|0"', "target", "not an argument"),
                ('marks = ["temp"]', "marks", "'temporary'"),
                ('uses = ["iterates"]', "uses", "'iterate'"),
                ('text = "{0"', "text", "not a template"),
                ('text = "{foldr:0}"', "text", "'folder'"),
                ('waits = "no"', "waits", "true or false"),
                ('when = [{ arg = "0" }]', "when[1]", "exactly one"),
                ('when = [{ arg = "0", matches = "(" }]', "when[1].matches", "regular expression"),
            ]
        ],
    ],
)
def test_a_mistake_names_its_file_and_key(text, key, cause):
    with pytest.raises(ModelError) as caught:
        Catalog([("mine.toml", text)])
    error = caught.value
    assert (error.path, error.key) == ("mine.toml", key)
    assert cause in error.cause
    assert all(part in str(error) for part in ("mine.toml", key, cause))


def test_a_huge_file():
    entries = "".join(f'{{ on = "lib.T{n}", names = ["f"], does = "read" }},' for n in range(3000))
    bases = "".join(f'"lib.T{n + 1}" = ["lib.T{n}"]\n' for n in range(5000))
    catalog = Catalog([("m", f"version = 1\ncalls = [{entries}]\n[bases]\n{bases}")])
    assert does(catalog, "lib.T5000", "f") == "read"


def test_a_users_programs_are_checked_at_once():
    with pytest.raises(ModelError) as caught:
        Catalog([("mine.toml", "version = 1\nprograms = 3")])
    assert caught.value.path == "mine.toml"


def test_a_damaged_file_loads_or_raises_a_model_error():
    rng = random.Random(3)
    tokens = re.findall(r'"[^"]*"|\w+|.', MODEL, re.DOTALL)
    values = [index for index, token in enumerate(tokens) if len(token) > 1]
    spare = ["1", "[]", "{}", '""', "[[1]]", "true", "2020-01-01", '"a\\nb"', '"list["', "when"]
    spare += [tokens[index] for index in values]
    outcomes = set()
    for _ in range(600):
        damaged = tokens.copy()
        damaged[rng.choice(values)] = rng.choice(spare)
        try:
            Catalog([("m", "".join(damaged))]).calls("lib.Client", "save")
            outcomes.add("loaded")
        except ModelError as error:
            assert "\n" not in str(error)
            outcomes.add("refused")
    assert outcomes == {"loaded", "refused"}
