"""A report for a terminal."""

import textwrap
from collections.abc import Iterator

from flake8_effects.frontends.output.terminal import Paint
from flake8_effects.frontends.report.actions import GRAVE, Verb
from flake8_effects.frontends.report.phrases import phrases, shortened
from flake8_effects.frontends.report.review import Group, Review
from flake8_effects.frontends.report.rows import Row
from flake8_effects.results import Finding, Verdict
from flake8_effects.rules.messages import chain_text, one_line

_LABEL = 14
_OVERVIEW_LABEL = 23
_MOST_REACHED = 20
_MOST_NOTED = 20
_MOST_CHAINS = 3
_COLOURS: dict[str, str] = {
    **dict.fromkeys(("wrong", "unasked", "destroy", Verb.DELETES, Verdict.VIOLATED), "red"),
    **dict.fromkeys(("run", "send", "write", Verb.RUNS, Verb.SENDS, Verb.WRITES), "yellow"),
    **dict.fromkeys(("reads-only", "ahead", Verdict.VERIFIED), "green"),
    **dict.fromkeys((Verb.UNKNOWN, Verb.EXCUSED, Verdict.UNPROVEN), "cyan"),
}


class _Page:
    def __init__(self, review: Review, paint: Paint, width: int) -> None:
        self._review = review
        self._paint = paint
        self._width = width

    def lines(self) -> Iterator[str]:
        review = self._review
        against = "" if review.against is None else f", against {review.against}"
        yield from self._wrapped("", 0, review.title + against, text_colour="bold")
        yield from self._wrapped("", 0, review.headline)
        sections = [
            [self._group(each) for each in review.groups()],
            list(self._reach()),
            *(list(self._row(each)) for each in review.rows),
            *(list(self._note(*each)) for each in review.notes),
        ]
        for section in filter(None, sections):
            yield from ("", *section)

    def _wrapped(
        self, label: str, indent: int, text: str, colour: str = "dim", text_colour: str = ""
    ) -> Iterator[str]:
        parts = textwrap.wrap(one_line(text), self._width - indent, break_on_hyphens=False)
        for part in parts:
            painted = self._paint(text_colour, part) if text_colour else part
            yield self._paint(colour, label) + " " * (indent - len(label)) + painted
            label = ""

    def _group(self, group: Group) -> str:
        digits = len(str(len(self._review.rows)))
        head = f"{group.label:{_OVERVIEW_LABEL}}{len(group.rows):>{digits}}"
        if not group.rows:
            return self._paint("dim", head)
        names, room = [one_line(each.name) for each in group.rows], self._width - len(head) - 2
        choices = (shortened(names, most) for most in range(min(len(names), room), 0, -1))
        fitting = next((text for each in choices if len(text := ", ".join(each)) <= room), "")
        return f"{self._paint(_COLOURS[group.key], head)}  {fitting}".rstrip()

    def _reach(self) -> Iterator[str]:
        for label, actions in self._review.reach().items():
            names = shortened([each.bare_subject for each in actions], _MOST_REACHED)
            yield from self._wrapped(label, _LABEL + 2, ", ".join(names), "bold")

    def _row(self, row: Row) -> Iterator[str]:
        yield from self._heading(row)
        colour = "yellow" if any(each.is_gain for each in row.shifts) else "dim"
        for at, shift in enumerate(row.shifts):
            text = f"{shift.what}: {shift.old} -> {shift.new}"
            yield from self._field("" if at else "changed", text, colour)
        for verdict in (Verdict.VIOLATED, Verdict.UNPROVEN, Verdict.VERIFIED):
            yield from self._claims(row, verdict)
        for sign, verb, items in phrases(row, str):
            colour = "dim" if sign == "-" else _COLOURS.get(verb, "dim")
            yield from self._field(f"{sign} {verb}".strip(), ", ".join(items), colour)
            if sign == "+" and row.status == "changed" and verb in (*GRAVE, Verb.FETCHES):
                gained = (each for each in row.actions if (each.sign, each.verb) == (sign, verb))
                by_chain = {each.finding.chain: each.finding for each in gained if each.finding}
                for finding in list(by_chain.values())[:_MOST_CHAINS]:
                    yield from self._chain(finding)
        yield from self._field("rests on", ", ".join(row.own_word), "cyan")

    def _heading(self, row: Row) -> Iterator[str]:
        name = one_line(row.name) + (f" ({row.status})" if row.status else "")
        classes = ", ".join(filter(None, (row.effect, row.class_name)))
        place = ", ".join(row.places)
        gap = self._width - len(name) - len(classes) - len(place) - 2
        if gap >= 2:
            shown = self._paint("bold", name), self._paint("dim", place)
            yield f"{shown[0]}  {classes}{' ' * gap}{shown[1]}".rstrip()
        else:
            yield from self._wrapped("", 0, f"{name}  {classes}", text_colour="bold")
            yield from self._field("at", place, "dim")

    def _claims(self, row: Row, verdict: Verdict) -> Iterator[str]:
        claims = [each for each in row.claims if each.verdict is verdict]
        for each in (each for each in claims if each.code):
            text = f"{each.text}, but {each.truth} ({each.code})"
            yield from self._field(verdict, text, _COLOURS[verdict])
            yield from self._chain(each.cause)
        if row.status != "changed":
            quiet = ", ".join(each.text for each in claims if not each.code)
            yield from self._field(verdict, quiet, _COLOURS[verdict])

    def _field(self, label: str, text: str, colour: str) -> Iterator[str]:
        indent = _LABEL + (2 if self._review.against is None else 4)
        return self._wrapped(f"  {label}", indent, text, colour)

    def _chain(self, finding: Finding | None) -> Iterator[str]:
        if finding:
            for line in self._field("", chain_text(finding, self._review.show), "dim"):
                yield self._paint("dim", line)

    def _note(self, heading: str, items: list[str]) -> Iterator[str]:
        yield from self._wrapped("", 0, heading, text_colour="bold")
        for item in shortened(items, _MOST_NOTED):
            yield from self._wrapped("", 2, item)


def text_report(review: Review, paint: Paint, width: int) -> str:
    return "".join(line + "\n" for line in _Page(review, paint, width).lines())
