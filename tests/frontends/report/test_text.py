import re

from reviewed import BODIES, many, server, with_markup
from support import REPOSITORY, command, write


def overview(text):
    rows = re.findall(r"^(\S.*?) +(\d+)(?:  (.*))?$", text.split("\n\n")[1], re.MULTILINE)
    return {label: names.split(", ") if names else [] for label, _, names in rows}


def blocks(text):
    found = (each for each in text.split("\n\n")[2:] if re.match(r"\S+  [A-Za-z+]+, [A-Z_]+", each))
    return {each.split()[0]: " ".join(each.split()) for each in found}


def test_the_overview_answers_a_reviewers_questions(tmp_path):
    write(tmp_path, {"s.py": server(BODIES, read_only=["saves", "logs", "asks"])})
    done = command(tmp_path, "report")
    assert done.status == 1
    assert "8 tools. 3 claims: 1 verified, 1 violated, 1 unproven." in done.out
    assert overview(done.out) == {
        "Make a wrong claim": ["saves"],
        "Can destroy": ["wipes"],
        "Run programs": ["shells"],
        "Change what others see": ["posts"],
        "Write on this host": ["saves"],
        "Not fully known": ["shells", "asks"],
        "Only read, proven": ["lists", "logs", "adds"],
        "Safe to run ahead": ["lists", "adds"],
    }
    rows = blocks(done.out)
    assert list(rows) == ["wipes", "shells", "posts", "saves", "asks", "lists", "logs", "adds"]
    assert "deletes some file (the caller picks)" in rows["wipes"]
    assert "sends to api.example.com POST /items reads env TOKEN" in rows["posts"]
    assert "violated readOnlyHint=True, but mutates local state (SFX111) open" in rows["saves"]
    assert "writes /srv/data/out.txt" in rows["saves"]
    assert "unknown tracker.ask" in rows["asks"]
    assert "housekeeping logging" in rows["logs"] and "writes" not in rows["logs"]


def test_a_program_that_is_run_in_several_ways_is_listed_once(tmp_path):
    body = "subprocess.run(['git', 'branch']); subprocess.run(['git', 'branch', '-D', 'old'])"
    out = command(write(tmp_path, {"s.py": server({"a": body})}), "report").out
    assert "\nPrograms        git\n" in out
    assert blocks(out)["a"].count("git branch") == 1 and "(destroys)" in blocks(out)["a"]


def test_the_example_in_the_docs_is_real():
    manual = (REPOSITORY / "docs" / "reviewing.md").read_text(encoding="utf-8")
    examples = re.findall(r"```console\n\$ flake8-effects (.*)\n((?:.*\n)*?)```", manual)
    assert len(examples) == 2
    for words, shown in examples:
        assert command(REPOSITORY, *words.split()).out == shown


def test_no_noqa_setting_or_baseline_hides_a_wrong_claim(tmp_path):
    text = server({"a": BODIES["wipes"]}, ["a"]).replace("str):", "str):  # noqa")
    write(tmp_path, {"s.py": text, "pyproject.toml": "[tool.flake8-effects]\nignore = ['SFX1']"})
    assert command(tmp_path, "check").status == 0
    assert "(SFX111)" in command(tmp_path, "report").out


def test_it_says_what_it_takes_on_the_projects_word(tmp_path):
    body = "shutil.rmtree(word)  # effects: assume read, read_only"
    write(tmp_path, {"s.py": server({"a": body}, ["a"])})
    trusting, wary = command(tmp_path, "report"), command(tmp_path, "report", "--untrusted")
    assert (trusting.status, wary.status) == (0, 1)
    assert "rests on assume at s.py:6" in blocks(trusting.out)["a"]
    assert "--untrusted would ignore" in trusting.out
    assert overview(wary.out)["Can destroy"] == ["a"]
    assert "s.py:6: # effects: assume read, read_only" in wary.out


def test_a_tests_name_hides_no_tool_of_untrusted_code(tmp_path):
    write(tmp_path, {"test_helpers.py": server({"a": BODIES["wipes"]})})
    assert "No tool was found." in command(tmp_path, "report").out
    assert overview(command(tmp_path, "report", "--untrusted").out)["Can destroy"] == ["a"]


def test_declared_functions_have_rows_unless_they_are_a_tools(tmp_path):
    text = server({"a": BODIES["lists"]}).replace("str):", "str):  # effects: pure")
    write(tmp_path, {"s.py": text + "def helper():  # effects: read\n    os.getcwd()\n"})
    out = command(tmp_path, "report").out
    assert "1 tool, and 1 declared function." in out
    assert list(blocks(out)) == ["a", "s.helper"] and "violated PURE" in blocks(out)["a"]


def test_a_file_that_cannot_be_read_is_never_passed_over(tmp_path):
    done = command(write(tmp_path, {"s.py": server({"a": "pass"}), "b.py": "def (:"}), "report")
    assert done.status == 1
    assert "(SFX001)\n  b.py:1:" in done.out


def test_it_fits_a_terminal_and_users_text_stays_text(tmp_path):
    write(tmp_path, {**with_markup(), "more.py": many(200), "n.py": server({"x" * 500: "pass"})})
    out = command(tmp_path, "report").out
    assert "203 tools" in out and "\\x1b[2J\\u202e" in out
    assert all(len(line) <= 100 and line.isprintable() for line in out.split("\n"))
    assert command(tmp_path, "report", "--no-cache", "-j2").out == out
