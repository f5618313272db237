"""What a request or a message does, by its verb, its URL and its body."""

import re
from collections.abc import Iterator

from flake8_effects.catalog import names
from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.holes import TEXT
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Args, Frame
from flake8_effects.inference.invocation import Invocation
from flake8_effects.inference.joins import join_all
from flake8_effects.inference.texts import concatenate, only_chosen_holes, plain, text_of, texts_in
from flake8_effects.inference.values import Atom, Value
from flake8_effects.results import MUTATING, Behaviour, Qualifier, qualified
from flake8_effects.taxonomy import Effect

_MAX_BODIES = 12
_POST = re.compile("[ajr]?post")
Body = dict[str, str] | str | None


def _base_url(call: Invocation) -> Value:
    return call.receiver.parts[1] if call.receiver and call.receiver.kind == v.LIBRARY else ()


def _urls(call: Invocation) -> list[str]:
    """Where a call goes: its URL, after any base URL that its client keeps."""
    given, receiver = call.given("url"), call.receiver
    base = _base_url(call)
    if not base or given == (receiver,):
        return texts_in(given)
    urls = text_of(given) if given else v.constant("")
    relative = tuple(url for url in urls if "://" not in url.tag)
    whole = [url.tag for url in urls if url not in relative]
    return whole + (texts_in(concatenate([base, v.constant("/"), relative])) if relative else [])


def on_host(call: Invocation, behaviour: Behaviour) -> Behaviour:
    given = call.given("url")
    if not given or not v.marks_within(given + _base_url(call)) & v.INPUT:
        return behaviour
    from flake8_effects.catalog.http import host_is_open

    if any(host_is_open(only_chosen_holes(url)) for url in _urls(call)):
        behaviour = qualified(behaviour, Qualifier.CHOSEN_HOST)
    return qualified(behaviour, Qualifier.CHOSEN_TARGET)


def bodies(value: Value) -> list[Body]:
    """What may be sent: the known string fields of a dict, or raw text."""
    found: list[Body] = []
    for atom in value:
        if atom.kind == v.STR and atom.parts:
            found += bodies(atom.parts[0])
        elif atom.kind == v.MAP:
            found += _variants(_string_fields(atom, 2))
        else:
            found.append(plain(atom.tag) if atom.kind == v.STR else TEXT)
    return found[:_MAX_BODIES] + [TEXT] * (len(found) > _MAX_BODIES)


def _string_fields(atom: Atom, depth: int) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = {}
    for key, value in c.entries_of(atom).items():
        if texts := [plain(each.tag) for each in value if each.kind == v.STR]:
            fields[str(key)] = texts + [TEXT] * any(
                v.BROKEN < each.kind <= v.FOREIGN for each in value
            )
        elif any(v.BROKEN < each.kind <= v.FOREIGN for each in value):
            fields[str(key)] = [TEXT]
    for value in atom.parts[:-2] if depth > 1 else ():
        for inner in (each for each in value if each.kind == v.MAP):
            fields = {**_string_fields(inner, depth - 1), **fields}
    return fields


def _variants(fields: dict[str, list[str]]) -> list[Body]:
    most = max(map(len, fields.values()), default=1)
    return [{key: texts[n % len(texts)] for key, texts in fields.items()} for n in range(most)]


def request(call: Invocation) -> Iterator[Behaviour]:
    from flake8_effects.catalog.http import classify_http

    default = call.entry.options.get("method")
    verbs, body = call.role("verb"), call.role("body")
    requests = [a for a in call.given("url") if a.kind == v.LIBRARY and a.parts[0]]
    for request in (held for atom in requests for held in atom.parts[0] if held.kind == v.SEQ):
        verbs, body = request.parts[0], join_all([request.parts[1], v.present(body)])
    sent = tuple(atom for atom in body if atom.kind not in (v.ABSENT, v.NONE))
    texts = (
        texts_in(named)
        if (named := tuple(a for a in verbs if a.kind not in (v.ABSENT, v.NONE)))
        else []
    )
    if len(named) < len(verbs):
        is_unseen = (
            not default and not requests and any(a.kind == v.LIBRARY for a in call.given("url"))
        )
        implied = ["POST"] * bool(sent) + ["GET"] * (len(sent) < len(body) or not sent)
        texts += [str(default)] if default else [TEXT] if is_unseen else implied
    for verb in dict.fromkeys(text.upper() for text in texts):
        if verb == "GET":
            yield classify_http(verb, "", None)
            continue
        urls = _urls(call)
        if TEXT in urls and len(urls) > 1:  # a setting, whose default says what it is for
            urls.remove(TEXT)
            yield BEHAVIOURS["probably-fetch"]
        if verb == "POST" and _are_blank(urls) and _may_be_a_query(call.frame):
            urls = ["/query"]
        for url in urls:
            for each in bodies(sent) or [None]:
                yield classify_http(plain(verb), plain(url), each)


def _are_blank(urls: list[str]) -> bool:
    return not "".join(urls).strip(TEXT + "/")


def _may_be_a_query(frame: Frame) -> bool:
    """With no URL, go by the function's name. Recursion forgets one that was judged on the way."""
    return frame.solver.coarseness == 1 or names.name_says(frame.scope.name) == "reads"


def looks_like_a_read(name: str, args: Args) -> bool:
    """Whether `post(path, ...)`, on a client with no model, is a search or the like."""
    from flake8_effects.catalog.http import classify_http

    if not _POST.fullmatch(name):
        return False
    sent = bodies(args.get(1, "json", "data")) or [None]
    urls = texts_in(args.get(0, "url", "path"))
    found = [classify_http("POST", plain(url), body) for url in urls for body in sent]
    return not any(each.side_effect_class in MUTATING for each in found)


def message(call: Invocation) -> list[Behaviour]:
    return [names.classify_message(body) for body in bodies(call.given("body")) or [None]]


def by_name(call: Invocation) -> Iterator[Behaviour]:
    for name in (
        texts_in(call.given("verb")) if call.given("verb") else [call.label.rpartition(".")[2]]
    ):
        if not v.is_exact_text(name):
            yield BEHAVIOURS["runtime"]._replace(effects=(Effect.NETWORK,))
        else:
            yield BEHAVIOURS[names.REMOTE_BEHAVIOURS[names.name_says(name) or "reads"]]
