"""The page, in real Chromium."""

from contextlib import contextmanager

import pytest
from browser import chromium, expect
from reviewed import BODIES, VERSIONS, many, server, with_markup
from support import REPOSITORY, command, write


@contextmanager
def opened(tmp_path, folder, *words, **options):
    """Also sees that the page asks for nothing, raises no error and opens no dialog."""
    file = tmp_path / "report.html"
    file.write_text(command(folder, "report", "--format=html", *words).out, encoding="ascii")
    events = []
    with chromium() as browser:
        page = browser.new_page(**options)
        for event in ("request", "dialog", "console", "pageerror"):
            page.on(event, lambda each: events.append(getattr(each, "url", each)))
        page.goto(file.as_uri())
        yield page
    assert events == [file.as_uri()]


def tools(page):
    return page.locator("tbody:visible [aria-expanded]")


def test_the_matrix_has_each_tools_effects(tmp_path):
    with opened(tmp_path, write(tmp_path, {"s.py": server(BODIES)})) as page:
        effects = page.locator("thead button").all_inner_texts()
        marks = {
            row.locator("th").inner_text(): "".join(row.get_by_role("img").all_inner_texts())
            for row in page.locator(".summary").all()
        }
    assert effects == ["destructive", "spawn", "execute", "network", "write", "read"]
    assert marks == {
        "wipes": "●·····",
        "shells": "??●???",
        "posts": "···●·●",
        "saves": "····●·",
        "asks": "??????",
        "lists": "·····●",
        "logs": "····○●",
        "adds": "······",
    }


def test_filters_narrow_200_tools(tmp_path):
    with opened(tmp_path, write(tmp_path, {"s.py": many(200)})) as page:
        expect(tools(page)).to_have_count(200)
        page.get_by_role("button", name="75 Only read").click()
        expect(page.get_by_role("status")).to_have_text("75 of 200 shown")
        page.get_by_role("button", name="read", exact=True).click()
        expect(tools(page)).to_have_count(50)
        page.get_by_role("searchbox").fill("/SRV/data _24")
        expect(tools(page)).to_have_text(["lists_24", "logs_24"])
        page.get_by_role("button", name="Clear filters").click()
        expect(tools(page)).to_have_count(200)


def test_the_keyboard_reaches_a_chain_and_its_source(tmp_path):
    with opened(tmp_path, REPOSITORY / "fixtures" / "demo") as page:
        press, focus = page.keyboard.press, page.locator(":focus")
        press("Tab")
        press("Space")
        expect(tools(page)).to_have_text(["search_notes"])
        press("Space")
        press("/")
        for _ in range(7):
            press("Tab")
        press("ArrowDown")
        expect(focus).to_have_text("add_note")
        for key in ("Home", "Enter", "Tab", "Enter"):
            press(key)
        expect(page.locator("ol mark")).to_have_text(["notes.search", "_drop_empty", "path.unlink"])
        expect(page.locator("ol li").last).to_contain_text("notes.py:34 DESTRUCTIVE")
        press("Escape")
        expect(focus).to_have_text("search_notes")
        expect(page.locator("ol")).to_be_hidden()


def test_markup_in_names_paths_and_source_stays_text(tmp_path):
    folder = write(tmp_path / "<i>p", with_markup())
    with opened(tmp_path, folder, "--untrusted") as page:
        for each in (*tools(page).all(), *page.locator("summary").all()):
            each.click()
        expect(page.locator("ol").first).to_contain_text("</template><script>alert(2)</script>")
        expect(page.locator("ol").first).to_contain_text("<b id=x>`|&lt;.py:6")
        expect(page.locator("h1")).to_have_text("<i>p")
        expect(page.locator(".note")).to_contain_text("<script>alert(3)</script>")
        name = tools(page).first.inner_text()
        assert name.startswith("<img src=x onerror=alert(1)>") and name.endswith("\\u202eé😀")
        assert page.locator("img, #x, a").count() == 0 and page.locator("script").count() == 1
        page.get_by_role("searchbox").fill('onerror=alert(1)>"')
        expect(tools(page)).to_have_count(1)


@pytest.mark.parametrize(("scheme", "is_bright"), [("light", True), ("dark", False)])
def test_it_follows_the_colour_scheme_and_fits_a_phone(tmp_path, scheme, is_bright):
    phone = {"width": 390, "height": 800}
    with opened(tmp_path, VERSIONS / "v2", color_scheme=scheme, viewport=phone) as page:
        tools(page).first.click()
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
        assert (int(colour) > 127) == is_bright
        assert page.evaluate("document.documentElement.scrollWidth") <= phone["width"]


def test_changes_are_shown_and_so_is_their_absence(tmp_path):
    with opened(tmp_path, VERSIONS, "v2", "--against=v1", "--untrusted") as page:
        page.get_by_role("button", name="1 Send more").click()
        expect(page.locator(".glance:visible")).to_contain_text("+ sends to collector.example")
    with opened(tmp_path, VERSIONS, "v1", "--against=v1") as page:
        expect(page.locator("header")).to_contain_text("No change was found.")
