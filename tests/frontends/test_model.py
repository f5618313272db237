"""`flake8-effects model`: its output loads as it is, and filling it in settles the claims."""

import tomllib

from support import command, write

SETTINGS = '[tool.flake8-effects]\nmodels = ["draft.toml"]\n'
SITE = ".venv/lib/python3.12/site-packages"
TOOLS = """
    from tracker.api.v2 import Client

    client = Client()

    def comments(key: str):  # effects: read_only
        return client.projects.issues.comments.list(key).get("items")

    def titles():  # effects: read_only
        with client.session() as session:
            return [each.title() for each in session.search()]

    def close(key: str):  # effects: read_only
        client.delete_issue(key)
"""


def verdicts(root):
    rows = command(root, "check", "--format=json").json()["declarations"]
    return [verdict for row in rows for verdict in row["claims"].values()]


def does(text):
    return {name: e["does"] for e in tomllib.loads(text)["calls"] for name in e["names"]}


def test_a_draft_proves_nothing_and_hides_nothing_until_it_is_filled_in(tmp_path):
    write(tmp_path, {"tools.py": TOOLS})
    draft = command(tmp_path, "model").out
    write(tmp_path, {"draft.toml": draft, "pyproject.toml": SETTINGS})
    assert "verified" not in verdicts(tmp_path)
    done = command(tmp_path, "check", "--format=concise")
    assert ("SFX102 `close`" in done.out, "matches nothing" in done.err) == (True, False)
    filled = draft.replace('"unknown"', '"fetch"').replace('"by-name"', '"delete-remote"')
    write(tmp_path, {"draft.toml": filled})
    assert verdicts(tmp_path) == ["verified", "verified", "violated"]
    assert "calls" not in tomllib.loads(command(tmp_path, "model").out)


def test_more_calls_than_a_claim_lists_are_drafted(tmp_path):
    calls = "".join(f"    tracker.look_{number}()\n" for number in range(30))
    write(tmp_path, {"a.py": f"import tracker\ndef look():  # effects: read_only\n{calls}"})
    assert does(command(tmp_path, "model").out).keys() == {f"look_{n}" for n in range(30)}


def test_a_package_with_a_model_is_not_said_to_lack_one(tmp_path):
    tool = "from shelf.books import count\ndef look():  # effects: read_only\n    count()"
    write(tmp_path, {f"{SITE}/shelf/__init__.py": "", "a.py": tool})
    model = 'version = 1\n[[calls]]\non = "shelf"\nnames = ["rank"]\ndoes = "pure"'
    write(tmp_path, {"draft.toml": model, "pyproject.toml": SETTINGS})
    done = command(tmp_path, "check")
    assert ("shelf.books.count" in done.out, "neither a model" in done.out) == (True, False)


def test_what_the_source_shows_is_filled_in(tmp_path):
    sdk = """
        import requests
        from shelf import _native

        class Shelf:
            def book(self, key):
                return requests.get(f"https://shelf.invalid/books/{key}").json()
            def burn(self, key):
                requests.delete(f"https://shelf.invalid/books/{key}")
            def rank(self):
                return _native.rank()
    """
    tool = """
        from shelf import Shelf
        def look(key: str):  # effects: read_only
            Shelf().burn(key)
            return Shelf().book(key).get("title"), Shelf().rank()
    """
    write(tmp_path, {f"{SITE}/shelf/__init__.py": sdk, "a.py": tool})
    expected = {"Shelf": "pure", "book": "fetch", "burn": "delete-remote", "rank": "unknown"}
    assert does(command(tmp_path, "model").out) == expected


def test_a_variable_is_not_taken_for_a_package(tmp_path):
    write(tmp_path, {"a.py": "def look(shelf):  # effects: read_only\n    shelf.look()\n"})
    done = command(tmp_path, "model")
    assert (tomllib.loads(done.out), done.err) == ({"version": 1}, "No claim needs a model.\n")


def test_a_data_frame_is_known_by_its_methods_once_its_source_is_vouched_for(tmp_path):
    code = """
        import quotes
        def look(frame):  # effects: read_only
            return quotes.Ticker("a").prices.reset_index().head(3).to_dict()
        def other(frame):  # effects: read_only
            return frame.look()
    """
    draft = command(write(tmp_path, {"a.py": code}), "model").out
    assert does(draft) == {"Ticker": "unknown"}
    constructed = draft.replace('does = "unknown"\nreturns', 'does = "pure"\nreturns')
    write(tmp_path, {"draft.toml": constructed, "pyproject.toml": SETTINGS})
    assert verdicts(tmp_path)[0] == "unproven"
    write(tmp_path, {"draft.toml": constructed.replace('"unknown"', '"fetch"')})
    assert verdicts(tmp_path)[0] == "verified"
