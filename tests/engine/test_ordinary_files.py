"""Files as people save them give the same result as clean ones."""

import pytest
from support import command, write

TOOL = """\
# a tool
from helper import wipe

def tidy(path):  # effects: read_only
    if path:
        wipe(path)

def size(text: str):  # effects: pure
    return len(text + "é")

def save(path):  # effects: read_only
    open(path, "w")
"""
HELPER = "# a helper\nimport os\n\ndef wipe(path):\n    os.remove(path)\n"


def first_line(new):
    return lambda text: new + text[text.index("\n") :]


FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "cookie": lambda text: first_line("# coding: latin-1")(text).encode("latin-1"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "form feeds": lambda text: text.replace("\n\ndef", "\n\f\n\fdef").encode(),
    "separators in a comment": lambda text: first_line("# a\u2028b\x85c\fd")(text).encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "type statement": lambda text: first_line("type Pair[T = int] = tuple[T, T]")(text).encode(),
    "type parameters": lambda text: text.replace("def wipe(", "def wipe[T](").encode(),
    "nested quotes": lambda text: first_line('A = f"{"a"}", t"{1}"')(text).encode(),
}


def results(root, files):
    write(root, {"pyproject.toml": "", **files})
    document = command(root, "check", "--format=json").json()
    return (
        [(each["code"], each["line"], each["message"]) for each in document["diagnostics"]],
        {each["name"]: each["claims"]["side_effect_class"] for each in document["declarations"]},
    )


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    found = results(tmp_path_factory.mktemp("clean"), {"tool.py": TOOL, "helper.py": HELPER})
    assert found[1] == {"tidy": "violated", "size": "verified", "save": "violated"}
    return found


@pytest.mark.parametrize("form", FORMS)
def test_a_form_changes_nothing(tmp_path, clean, form):
    files = {"tool.py": FORMS[form](TOOL), "helper.py": FORMS[form](HELPER)}
    assert results(tmp_path, files) == clean


def test_names_and_paths_need_not_be_ascii(tmp_path, clean):
    def renamed(text):
        return text.replace("helper", "hjälp").replace("wipe", "消す")

    files = {"outil é.py": renamed(TOOL), "hjälp.py": renamed(HELPER)}
    expected = [
        (code, line, renamed(text).replace("tool.py", "outil é.py"))
        for code, line, text in clean[0]
    ]
    assert results(tmp_path / "мой проект", files) == (expected, clean[1])


@pytest.mark.parametrize(
    "content",
    [
        b"def wipe(path:\n",
        b"def wipe(path):\n    return 1 +* 2\n",
        b"def wipe(path):\n    return '\xff'\n",
        b"# coding: nothing\ndef wipe(path): pass\n",
        HELPER.encode("utf-16"),
    ],
    ids=["unclosed", "invalid body", "not utf-8", "unknown coding", "utf-16"],
)
def test_an_unusable_import_leaves_the_other_findings(tmp_path, clean, content):
    found, verdicts = results(tmp_path, {"tool.py": TOOL, "helper.py": content})
    assert verdicts == {**clean[1], "tidy": "unproven"}
    assert any(each[:2] == ("SFX001", 4) and "helper.py" in each[2] for each in found)
    assert clean[0][-1] in found
