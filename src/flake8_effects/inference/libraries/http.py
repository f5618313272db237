"""What a request or a message does, by its verb, its URL and its body."""

from collections.abc import Iterator

from flake8_effects.catalog import names
from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.holes import CHOSEN, TEXT
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.bodies import bodies
from flake8_effects.inference.domain.lattice import join
from flake8_effects.inference.domain.strings import concatenate, plain, text, text_of, texts_in
from flake8_effects.inference.heuristics import unmodelled
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.results import Behaviour, Qualifier, qualified
from flake8_effects.taxonomy import Effect


def _base_url(call: Invocation) -> Value:
    return call.receiver.kept if type(call.receiver) is k.LibraryObject else ()


def _urls(call: Invocation) -> list[str]:
    """Where a call goes: its URL, after any base URL that its client keeps."""
    given, base = call.given("url"), _base_url(call)
    if not base or given == (call.receiver,):
        return texts_in(given)
    urls = text_of(given) if given else text("")
    relative = tuple(url for url in urls if "://" not in url.text)
    whole = [url.text for url in urls if url not in relative]
    return whole + (texts_in(concatenate([text_of(base), text("/"), relative])) if relative else [])


def on_host(call: Invocation, behaviour: Behaviour) -> Behaviour:
    given = call.given("url")
    if not given or not v.marks_within(given + _base_url(call)) & m.INPUT:
        return behaviour
    from flake8_effects.catalog.http import host_is_open

    if any(host_is_open(_only_chosen_holes(url)) for url in _urls(call)):
        behaviour = qualified(behaviour, Qualifier.CHOSEN_HOST)
    return qualified(behaviour, Qualifier.CHOSEN_TARGET)


def _only_chosen_holes(url: str) -> str:
    if url.startswith(TEXT):
        url = "https://host/" + url[1:]
    return url.replace(TEXT, "x").replace(CHOSEN, TEXT)


def request(call: Invocation) -> Iterator[Behaviour]:
    from flake8_effects.catalog.http import classify_http

    verbs, sent = _verbs_and_body(call)
    for verb in dict.fromkeys(each.upper() for each in verbs):
        if verb == "GET":
            yield classify_http(verb, "", None)
            continue
        urls = _urls(call)
        if TEXT in urls and len(urls) > 1:  # a setting, whose default says what it is for
            urls.remove(TEXT)
            yield BEHAVIOURS["probably-fetch"]
        if verb == "POST" and unmodelled.may_be_a_query(call.frame, urls):
            urls = ["/query"]
        for url in urls:
            for each in bodies(sent) or [None]:
                yield classify_http(plain(verb), plain(url), each)


def _verbs_and_body(call: Invocation) -> tuple[list[str], Value]:
    verbs, body = call.role("verb"), call.role("body")
    objects = v.of_kind(call.given("url"), k.LibraryObject)
    for built in (each for atom in objects for each in v.of_kind(atom.held, k.Sequence)):
        verbs, held = built.items[:2]
        body = join(held, v.present(body))
    named, sent = v.given(verbs), v.given(body)
    texts = texts_in(named) if named else []
    if len(named) == len(verbs):
        return texts, sent
    if default := call.entry.options.get("method"):
        return [*texts, str(default)], sent
    if objects and not any(atom.held for atom in objects):  # a request that was built elsewhere
        return [*texts, TEXT], sent
    return texts + ["POST"] * bool(sent) + ["GET"] * (len(sent) < len(body) or not sent), sent


def message(call: Invocation) -> list[Behaviour]:
    return [names.classify_message(body) for body in bodies(call.given("body")) or [None]]


def by_name(call: Invocation) -> Iterator[Behaviour]:
    for name in texts_in(call.given("verb")) if call.given("verb") else [call.name]:
        if not v.is_exact_text(name):
            yield BEHAVIOURS["runtime"]._replace(effects=(Effect.NETWORK,))
        else:
            yield BEHAVIOURS[names.REMOTE_BEHAVIOURS[names.name_says(name) or "reads"]]
