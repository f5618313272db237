from samples import REPORT
from support import command, write


def test_text(tmp_path):
    write(tmp_path, {**REPORT, "vague.py": "def f(g):\n    g()\n    open('a').read()\n"})
    assert command(tmp_path, "infer", "tools.py", "vague.py") == (
        0,
        "tools.py\n"
        "  4  DESTRUCTIVE  MUTATES_LOCAL     report\n"
        "                                      deletes file build\n"
        "  8  none         PURE              double\n\n"
        "vague.py\n"
        "  1  READ+        INDETERMINATE     f\n"
        "                                      reads file a\n\n"
        "3 functions: 1 PURE, 1 MUTATES_LOCAL, 1 INDETERMINATE.\n",
        "",
    )


def test_json_comes_despite_a_broken_file(tmp_path):
    write(tmp_path, {**REPORT, "broken.py": "def f(:\n"})
    done = command(tmp_path, "infer", "--format=json")
    assert done.status == 1
    assert done.err.startswith("broken.py:1:1: SFX001 broken.py cannot be checked")
    assert [(each["code"], each["path"]) for each in done.json()["diagnostics"]] == [
        ("SFX001", "broken.py")
    ]
    assert done.json()["functions"][-1] == {
        "path": "tools.py",
        "name": "double",
        "line": 8,
        "effects": [],
        "effect": None,
        "side_effect_class": "pure",
        "speculatable": True,
        "hints": {"readOnlyHint": True, "destructiveHint": False, "openWorldHint": False},
        "touches": [],
    }
