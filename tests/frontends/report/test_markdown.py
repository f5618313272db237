from markdown_it import MarkdownIt
from reviewed import BODIES, many, server, with_markup
from support import command, write


def tokens(folder, *words):
    text = command(folder, "report", "--format=markdown", *words).out
    blocks = MarkdownIt("commonmark").enable("table").parse(text)
    return text, [each for block in blocks for each in block.children or [block]]


def test_each_tool_has_a_row_and_its_chains(tmp_path):
    text, found = tokens(write(tmp_path, {"s.py": server(BODIES, read_only=["wipes"])}))
    assert "| `posts` | NETWORK | MUTATES_EXTERNAL |  | **sends to** `api.example.com POST" in text
    assert "- `wipes` claims `readOnlyHint=True`, but mutates local state (SFX111)" in text
    assert "- `saves` writes `/srv/data/out.txt`: `open" in text.partition("<details>")[2]
    assert sum(each.type == "tr_open" for each in found) == (1 + 8) + (1 + len(BODIES))


def test_users_text_is_only_ever_code(tmp_path):
    _, found = tokens(write(tmp_path, with_markup()), "--untrusted")
    spans = [each.content for each in found if each.type == "code_inline"]
    assert sum(each.startswith("<img") and each.endswith("é😀") for each in spans) >= 4
    rest = [each for each in found if each.type != "code_inline"]
    assert not [each for each in rest if "alert" in each.content or each.type == "link_open"]
    assert {each.content.split(">")[0] for each in rest if each.type.startswith("html")} <= {
        *("<br", "<details", "</details")
    }


def test_a_large_server_still_fits_a_comment(tmp_path):
    text, _ = tokens(write(tmp_path, {"s.py": many(1200)}))
    assert 60_000 < len(text) <= 65_536
    assert "more did not fit" in text and "| `wipes_149` |" in text
    assert text.count("<details>") == text.count("</details>")
