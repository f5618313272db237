"""A report for a pull request's comment. Users' text appears only in code spans."""

from collections.abc import Iterator

from flake8_effects.frontends.output.markdown import code
from flake8_effects.frontends.report.actions import GRAVE, Verb
from flake8_effects.frontends.report.phrases import item_text, phrases, shortened
from flake8_effects.frontends.report.review import Review
from flake8_effects.frontends.report.rows import Row
from flake8_effects.results import Finding, Verdict
from flake8_effects.rules.messages import chain_text

_LONGEST = 65_000  # characters; GitHub refuses a comment of more than 65,536
_LONGEST_PART = 8_000
_MOST_NAMES = 6
_MOST_UNFOLDED = 15
_MOST_NOTED = 20
_SIGNS = {"": "", "+": "**+** ", "-": "**\N{MINUS SIGN}** "}
_CUT = "{} more did not fit. `--format html` has them all."


def markdown_report(review: Review) -> str:
    against = "" if review.against is None else f", against {code(review.against)}"
    head = [f"## Tool effects: {code(review.title)}{against}", review.headline]
    head += [_overview(review), _fitted(list(_reach(review)), _LONGEST_PART)]
    if reports := _fitted(list(_reports(review)), _LONGEST_PART):
        head += ["### Wrong and suspect claims", reports]
    notes = [
        f"**{heading}**\n\n{_fitted(_bullets(items), _LONGEST_PART // 2)}"
        for heading, items in review.notes
    ]
    room = _LONGEST - sum(map(len, [*head, *notes]))
    table = _table(review, room)
    chains = _fitted([c for row in review.rows for c in _chains(row, review)], room - len(table))
    parts = [*head, table, chains and _folded("The calls behind each action", chains), *notes]
    return "\n\n".join(filter(None, parts)) + "\n"


def _fitted(lines: list[str], room: int) -> str:
    """As many lines as fit. They come riskiest first."""
    for count, line in enumerate(lines):
        room -= len(line) + 1
        if room < 0:
            return "\n".join([*lines[:count], "", _CUT.format(len(lines) - count)])
    return "\n".join(lines)


def _bullets(items: list[str]) -> list[str]:
    return [f"- {each}" for each in shortened(list(map(code, items)), _MOST_NOTED)]


def _folded(summary: str, text: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{text}\n\n</details>"


def _cells(*cells: str) -> str:
    """A table takes `|` for a border even in a code span."""
    return "| " + " | ".join(each.replace("|", "\\|") for each in cells) + " |"


def _names(names: list[str], most: int = _MOST_NAMES) -> str:
    return ", ".join(shortened(list(map(code, names)), most))


def _overview(review: Review) -> str:
    lines = [
        _cells(group.label, str(len(group.rows)), _names([each.name for each in group.rows]))
        for group in review.groups()
    ]
    return _fitted(["| | tools | which |", "|---|--:|---|", *lines], _LONGEST_PART) if lines else ""


def _reach(review: Review) -> Iterator[str]:
    for label, actions in review.reach().items():
        yield f"- **{label}:** {_names([each.bare_subject for each in actions], _MOST_NOTED)}"


def _way(finding: Finding, review: Review) -> str:
    return code(chain_text(finding, review.show))


def _reports(review: Review) -> Iterator[str]:
    for row in review.rows:
        for claim in row.claims:
            if claim.cause:
                said = f"{code(row.name)} claims {code(claim.text)}, but {claim.truth}"
                yield f"- {said} ({claim.code}): {_way(claim.cause, review)}"


def _table(review: Review, room: int) -> str:
    if not review.rows:
        return ""
    last = "touches" if review.against is None else "changes"
    head = [_cells("tool", "effect", "class", "claims", last), "|---|---|---|---|---|"]
    table = _fitted([*head, *map(_row, review.rows)], room)
    is_long = len(review.rows) > _MOST_UNFOLDED
    return _folded(f"All {len(review.rows)}, the riskiest first", table) if is_long else table


def _row(row: Row) -> str:
    name = code(row.name) + (f" ({row.status})" if row.status else "")
    claims = [f"{code(each.text)} {_verdict(each.verdict)}" for each in row.claims]
    does = [f"{code(each.what)}: {each.old} → {each.new}" for each in row.shifts]
    for sign, verb, items in phrases(row, code):
        label = f"**{verb}**" if verb in GRAVE and sign != "-" else verb
        does.append(f"{_SIGNS[sign]}{label} {', '.join(items)}")
    if row.own_word:
        does.append(f"rests on {_names(list(row.own_word))}")
    return _cells(name, row.effect, row.class_name, "<br>".join(claims), "<br>".join(does))


def _verdict(verdict: Verdict) -> str:
    return f"**{verdict}**" if verdict is Verdict.VIOLATED else verdict


def _chains(row: Row, review: Review) -> Iterator[str]:
    for action in row.actions:
        if action.finding and (action.verb in (*GRAVE, Verb.FETCHES) or row.status == "changed"):
            does = f"{code(row.name)} {action.verb} {item_text(action, code)}"
            yield f"- {does}: {_way(action.finding, review)}"
