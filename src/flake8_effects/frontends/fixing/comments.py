"""Editing and writing `# effects:` comments."""

import re
from typing import NamedTuple

from flake8_effects.frontends.fixing.code import Code, Header
from flake8_effects.frontends.fixing.edits import CannotFix, Edit
from flake8_effects.syntax.effects_comments import member_named, read_words
from flake8_effects.syntax.scanner import Comment
from flake8_effects.taxonomy import Effect

_WORD = re.compile(
    r"(?i)(freshness[-_]?ttl[-_]?s\s*=\s*[\d.]+)|(read[-_]?only\s+when\s+[\w.]+)|[^\s,]+"
)
_REMARK = re.compile(r"\s--\s|\s\(")


class Word(NamedTuple):
    claim: str
    start: int
    end: int
    text: str


def declaring(header: Header) -> list[Comment]:
    return [each for each in header.comments if not read_words(each.text).assume]


def words_of(code: Code, comment: Comment) -> list[Word]:
    start = code.text.index(comment.text, code.text.index(":", comment.offset))
    end = start + len(_REMARK.split(comment.text)[0])
    return [Word(_claim(m), *m.span(), m[0]) for m in _WORD.finditer(code.text, start, end)]


def _claim(word: re.Match[str]) -> str:
    if word[2]:
        return "read_only_when"
    if member := member_named(word[0]):
        return "effect" if isinstance(member, Effect) else "side_effect_class"
    return "freshness_ttl_s" if word[1] else word[0].lower()


def spelt_like(value: str, models: list[str]) -> str:
    """`value` in the letter case of the first model, joined as the first of two parts is."""
    names = [each.rpartition(".")[2] for each in models] or [value]
    parts = value.split("_")
    joiner = "-" if any("-" in each for each in names) else "_"
    if names[0].isupper():
        return joiner.join(parts).upper()
    if names[0].islower():
        return joiner.join(parts)
    text = (joiner if joiner in names[0] else "").join(part.title() for part in parts)
    return text if names[0][0].isupper() else text[0].lower() + text[1:]


def replaced(code: Code, word: Word, value: str, neighbours: list[Word]) -> Edit:
    models = [word.text, *(each.text for each in neighbours)]
    start = word.start + word.text.rfind(".") + 1
    return code.replace(start, word.end, spelt_like(value, models))


def removed(code: Code, comment: Comment, words: list[Word], gone: list[Word]) -> list[Edit]:
    """Take words out with their commas, and the whole comment where none is left."""
    kept = [word for word in words if word not in gone]
    if not kept:
        return [_without_comment(code, comment)]
    return [
        code.replace(word.start, words[index + 1].start, "")
        if word.start < kept[0].start
        else code.replace(words[index - 1].end, word.end, "")
        for index, word in enumerate(words)
        if word in gone
    ]


def _without_comment(code: Code, comment: Comment) -> Edit:
    start, end = code.line_start(comment.offset), code.line_end(comment.offset)
    if (following := code.text.find("#", comment.offset + 1, end)) > 0:
        return code.replace(comment.offset, following, "")
    before = code.text[start : comment.offset].rstrip()
    return code.replace(start + len(before), end + (not before), "")


def written(code: Code, header: Header, values: list[str], model: Comment | None) -> Edit:
    """A new comment, in the place and the spelling of `model`."""
    words = words_of(code, model) if model else []
    label = code.text[model.offset : words[0].start] if model and words else "# effects: "
    models = [word.text for word in words if word.claim != "freshness_ttl_s"]
    text = label + ", ".join(spelt_like(value, models) for value in values)
    end = code.line_end(header.colon)
    # No comment can follow a backslash, or stand in a string that starts on this line.
    is_open = code.skeleton[end : end + 1] == '"' or code.skeleton[end - 1] == "\\"
    if not is_open and not (model and model.alone):
        line = code.text[header.colon : end]
        return code.insert(header.colon + len(line.rstrip()), f"  {text}")
    first = [*header.decorators, header.statement][0]
    if code.margin(first.start) is None:
        raise CannotFix("there is no place for a comment on its signature")
    return code.insert(first.start, f"{text}\n{first.indent}")
