"""A report as one page. It is built as a tree, so users' text cannot become markup."""

from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from importlib.resources import files
from itertools import groupby
from xml.etree.ElementTree import Element, tostring

from flake8_effects.frontends.output.source import line_at, span
from flake8_effects.frontends.output.terminal import printable
from flake8_effects.frontends.output.wording import behaviour_text, place_text, shown_chain
from flake8_effects.frontends.report.actions import GRAVE, Action, Verb
from flake8_effects.frontends.report.phrases import shortened
from flake8_effects.frontends.report.review import Group, Review
from flake8_effects.frontends.report.rows import Cell, Claim, Row, Shift
from flake8_effects.results import Finding, Step
from flake8_effects.rules.messages import one_line
from flake8_effects.taxonomy import PRECEDENCE

_CELLS: dict[Cell, tuple[str, str]] = {
    "yes": ("●", "yes"),
    "housekeeping": ("○", "only as housekeeping"),
    "unknown": ("?", "not ruled out"),
    "no": ("·", "no"),
}
_SIGNS = {"": "", "+": "gained", "-": "lost"}
_MOST_MILD = 25  # of one verb, for one tool
_MOST_IN_ROW = 2
_MOST_REACHED = 40
_CONTEXT = 1  # lines of source on each side of a call
_LONGEST_LINE = 240


def _tag(tag: str, /, *children: Element | str, **attributes: str) -> Element:
    """`kind` is the class, and `_` in another attribute's name stands for `-`."""
    element = Element(tag)
    for name, value in attributes.items():
        element.set("class" if name == "kind" else name.replace("_", "-"), one_line(value))
    for child in children:
        if not isinstance(child, str):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + one_line(child)
        else:
            element.text = (element.text or "") + one_line(child)
    return element


def _asset(tag: str, name: str) -> tuple[Element, str]:
    """With the hash under which the page's policy allows it, and nothing else."""
    element = Element(tag)
    element.text = (files(__package__) / name).read_text(encoding="ascii")
    return element, f"'sha256-{b64encode(sha256(element.text.encode()).digest()).decode()}'"


def html_report(review: Review) -> str:
    (style, style_hash), (script, script_hash) = (
        _asset("style", "page.css"),
        _asset("script", "page.js"),
    )
    policy = f"default-src 'none'; style-src {style_hash}; script-src {script_hash}"
    head = _tag(
        "head",
        _tag("meta", charset="utf-8"),
        _tag("meta", http_equiv="Content-Security-Policy", content=policy),
        _tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        _tag("title", f"Tool effects: {review.title}"),
        style,
    )
    page = _tag("html", head, _tag("body", *_Page(review).parts(), script), lang="en")
    return f"<!DOCTYPE html>\n{tostring(page, 'us-ascii', method='html').decode()}\n"


class _Page:
    def __init__(self, review: Review) -> None:
        self._review = review
        self._groups = list(review.groups())
        # Many chains share a step, so its excerpt is stored once, and copied when a chain opens.
        self._steps: dict[Step, int] = {}

    def parts(self) -> Iterator[Element]:
        review = self._review
        against = [] if review.against is None else [_tag("small", f" against {review.against}")]
        yield _tag(
            "header",
            _tag("p", "flake8-effects report", kind="eyebrow"),
            _tag("h1", review.title, *against),
            _tag("p", review.headline),
        )
        matrix = [self._tiles(), self._reach(), self._controls(), self._matrix()]
        yield _tag("main", *(matrix if review.rows else ()), *self._notes())
        yield _tag("template", *map(self._excerpt, self._steps), id="steps")

    def _tiles(self) -> Element:
        return _tag("div", *map(_tile, self._groups), kind="tiles", role="group", aria_label="Show")

    def _reach(self) -> Element:
        listing = _tag("dl", kind="reach")
        for label, actions in self._review.reach().items():
            names = shortened([each.bare_subject for each in actions], _MOST_REACHED)
            listing.extend([_tag("dt", label), _tag("dd", *(_tag("code", n) for n in names))])
        return listing

    def _notes(self) -> Iterator[Element]:
        for heading, items in self._review.notes:
            listing = _tag("ul", *(_tag("li", _tag("code", each)) for each in items))
            yield _tag("section", _tag("h2", heading), listing, kind="note")

    def _controls(self) -> Element:
        label = "Filter by tool, file or target"
        legend = (
            _tag("span", _tag("b", mark, kind=f"mark {cell}"), f" {text}")
            for cell, (mark, text) in _CELLS.items()
        )
        return _tag(
            "div",
            _tag("input", type="search", id="search", placeholder=label, aria_label=label),
            _tag("button", "Clear filters", type="button", id="clear"),
            _tag("span", id="count", role="status"),
            _tag("span", *legend, kind="legend"),
            kind="controls",
        )

    def _matrix(self) -> Element:
        effects = (
            _tag("button", each.value, type="button", data_filter=each.name, aria_pressed="false")
            for each in PRECEDENCE
        )
        last = "Touches" if self._review.against is None else "Changes"
        head = _tag(
            "tr",
            _tag("th", "Tool", scope="col"),
            *(_tag("th", each, scope="col", kind="effect") for each in effects),
            *(_tag("th", each, scope="col") for each in ("Class", "Claims", last)),
        )
        members = {group.key: {row.key for row in group.rows} for group in self._groups}
        bodies = (
            self._tool(row, number, [key for key, keys in members.items() if row.key in keys])
            for number, row in enumerate(self._review.rows)
        )
        table = _tag("table", _tag("thead", head), *bodies, aria_label="Tools, the riskiest first")
        return _tag("div", table, kind="matrix")

    def _tool(self, row: Row, number: int, groups: list[str]) -> Element:
        cells = list(zip(PRECEDENCE, row.cells, strict=True))
        effects = [effect.name for effect, cell in cells if cell == "yes"]
        more = f"tool-{number}"
        toggle = _tag("button", row.name, type="button", aria_expanded="false", aria_controls=more)
        is_marked = row.status in ("new", "removed")
        status = [_tag("span", row.status, kind=f"badge {row.status}")] if is_marked else []
        summary = _tag(
            "tr",
            _tag("th", toggle, *status, scope="row"),
            *(_cell(effect.value, cell) for effect, cell in cells),
            _tag("td", row.class_name, kind="class"),
            _tag("td", *map(_badge, row.claims)),
            _tag("td", *_glance(row), kind="glance"),
            kind="summary",
        )
        details = _tag("td", *self._details(row), colspan=str(len(summary)))
        words = [row.name, *row.places, *(f"{a.subject} {a.detail}" for a in row.actions)]
        return _tag(
            "tbody",
            summary,
            _tag("tr", details, id=more, kind="more", hidden=""),
            data_filters=" ".join([*groups, *effects]),
            data_words=" ".join(dict.fromkeys(words)),
        )

    def _details(self, row: Row) -> Iterator[Element]:
        classes = ", ".join(filter(None, (row.effect, row.class_name)))
        yield _tag("p", _tag("b", classes), *(_tag("code", each) for each in row.places))
        listing = _tag("dl")
        for label, kind, items in self._fields(row):
            if items:
                listing.extend([_tag("dt", label, kind=kind), _tag("dd", *items)])
        yield listing

    def _fields(self, row: Row) -> Iterator[tuple[str, str, list[Element]]]:
        yield "changed", "", [_tag("div", _shift_text(each)) for each in row.shifts]
        for claim in row.claims:
            if claim.cause:
                text = _tag("code", claim.text), f", but {claim.truth} ({claim.code})"
                yield claim.verdict, claim.verdict, [self._leading_to(claim.cause, *text)]
        for (sign, verb), grouped in groupby(row.actions, lambda each: (each.sign, each.verb)):
            actions = list(grouped)
            shown = actions if verb in GRAVE else actions[:_MOST_MILD]
            items = [self._leading_to(each.finding, *_said(each)) for each in shown]
            if left := len(actions) - len(shown):
                items.append(_tag("div", f"and {left} more, which flake8-effects explain shows"))
            yield f"{sign} {verb}".strip(), _verb_kind(shown[0]), items
        yield "rests on", "", [_tag("div", _tag("code", each)) for each in row.own_word]

    def _leading_to(self, finding: Finding | None, *text: Element | str) -> Element:
        if finding is None:
            return _tag("div", *text)
        chain = shown_chain(finding, self._review.show)
        numbers = (self._steps.setdefault(step, len(self._steps)) for step in chain)
        return _tag(
            "details",
            _tag("summary", *text),
            data_steps=" ".join(map(str, numbers)),
            data_outcome=behaviour_text(finding.behaviour),
        )

    def _excerpt(self, step: Step) -> Element:
        lines = self._review.lines(step.path)
        source = _tag("pre")
        for number in range(max(step.line - _CONTEXT, 1), step.line + _CONTEXT + 1):
            text = line_at(lines, number)
            if text.strip():
                parts = _marked(text, step.column) if number == step.line else [_source(text)]
                source.append(_tag("span", *parts, data_line=str(number)))
        place = place_text(step.path, step.line, self._review.show)
        return _tag("li", _tag("div", _tag("b", step.call), " ", _tag("code", place)), source)


def _source(text: str) -> str:
    return printable(text.replace("\t", "    ")[:_LONGEST_LINE])


def _marked(text: str, column: int) -> list[Element | str]:
    start, end = span(text, column)
    before = text[:start] if start < _LONGEST_LINE else "…" + text[start - 40 : start]
    return [_source(before), _tag("mark", _source(text[start:end])), _source(text[end:])]


def _tile(group: Group) -> Element:
    tile = _tag("button", _tag("b", str(len(group.rows))), " ", _tag("span", group.label))
    tile.attrib |= {"type": "button", "data-filter": str(group.key), "aria-pressed": "false"}
    tile.attrib |= {} if group.rows else {"disabled": ""}
    return tile


def _cell(effect: str, cell: Cell) -> Element:
    mark, text = _CELLS[cell]
    shown = _tag("span", mark, role="img", aria_label=text, title=f"{effect}: {text}")
    return _tag("td", shown, kind=f"mark {cell} {effect}")


def _badge(claim: Claim) -> Element:
    """The verdict is also a word, for those who do not see its colour."""
    return _tag("span", _tag("b", claim.verdict), f" {claim.text}", kind=f"badge {claim.verdict}")


def _verb_kind(action: Action) -> str:
    return f"{action.verb.name.lower()} {_SIGNS[action.sign]}".rstrip()


def _said(action: Action) -> list[Element | str]:
    said: list[Element | str] = [_tag("code", f"{action.subject} {action.detail}".rstrip())]
    return [*said, _tag("i", f" {', '.join(action.remarks)}")] if action.remarks else said


def _glance(row: Row) -> Iterator[Element]:
    """The gravest that it does. The rest is one step away."""
    is_changed = row.status == "changed"
    actions = [each for each in row.actions if is_changed or each.verb is not Verb.HOUSEKEEPING]
    lines = [
        [_tag("b", f"{each.sign} {each.verb}".strip(), kind=_verb_kind(each)), " ", *_said(each)]
        for each in actions[:_MOST_IN_ROW]
    ] or [[_shift_text(each)] for each in row.shifts[:_MOST_IN_ROW]]
    left = len(actions or row.shifts) - len(lines)
    for line in lines:
        more = [_tag("i", f" {left} more")] if left and line is lines[-1] else []
        yield _tag("div", _tag("span", *line), *more)


def _shift_text(shift: Shift) -> str:
    return f"{shift.what}: {shift.old} → {shift.new}"
