"""What a request or a message does, by its verb, its URL and its body."""

from collections.abc import Iterator
from typing import NamedTuple

from flake8_effects.catalog import urls
from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.graphql import classify_graphql, operations
from flake8_effects.catalog.holes import OPERAND, TEXT
from flake8_effects.catalog.http import Request, classify_http
from flake8_effects.catalog.operations import classify_by_name, classify_message
from flake8_effects.catalog.words import word_list
from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.domain.bodies import bodies, fields_in
from flake8_effects.inference.domain.lattice import elements_of, join, join_all
from flake8_effects.inference.domain.strings import any_of, plain, text, text_of, texts_in
from flake8_effects.inference.heuristics import unmodelled
from flake8_effects.inference.libraries import hosts, http_hooks
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.lookup import hierarchy
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.objects import aliases
from flake8_effects.results import Behaviour

_SIGN_IN = BEHAVIOURS["sign-in"]


class _Parts(NamedTuple):
    """Of a request, besides its URL. Each has ABSENT where it may not be given."""

    verb: Value
    body: Value
    params: Value
    headers: Value


def _parts(call: Invocation) -> _Parts:
    """Nearly every client calls the query `params`, so a model names only the exceptions."""
    params, headers = (
        call.role(name) if name in call.entry.arguments else call.args.at(None, name)
        for name in ("params", "headers")
    )
    params += http_hooks.option(call, "params")
    headers += http_hooks.option(call, "headers")
    return _Parts(call.role("verb"), call.role("body"), params, headers)


def built_request(call: Invocation) -> Value:
    """A request that is built now and sent later keeps all that it was given."""
    name = call.frame.solver.catalog.canonical(call.entry.returns.name)
    held = c.sequence("tuple", tuple(_parts(call)))
    return (k.LibraryObject(name, held, hosts.urls_of(call), call.args.derived()),)


def add_header(call: Invocation) -> None:
    """Only a header that overrides the verb is worth keeping."""
    name, built = v.only_text(call.args.get(0, "key")) or "", call.receiver
    if name.lower() in word_list("http", "overrides") and type(built) is k.LibraryObject:
        headers = (c.of_keywords({name: call.args.get(1, "val")}, ()),)
        held = tuple(each.with_parts((*each.parts[:-1], headers)) for each in built.held)
        aliases.replace(call.frame, (built,), [built.holding(held)], call.args.receiver_form())


def request(call: Invocation) -> Iterator[Behaviour]:
    http_hooks.run_later_ones(call)
    http_hooks.doubt_unread_ones(call)
    if type(call.receiver) is k.Instance or _may_have_hooks(call):
        parts = _with_built_requests(call)
        verb = join_all(map(text, _verbs(call, parts)))
        held = c.sequence("tuple", tuple(parts._replace(verb=verb)))
        name = http_hooks.request_type(call)
        http_hooks.run(call, verb, k.LibraryObject(name, held, hosts.urls_of(call)))
    return (hosts.through_a_proxy(call, found) for found in _behaviours(call))


def _may_have_hooks(call: Invocation) -> bool:
    held = call.receiver.held if type(call.receiver) is k.LibraryObject else ()
    return bool(v.marks_within(held + call.args.get(None, "auth")) & m.HOLDS_OBJECTS)


def _behaviours(call: Invocation) -> Iterator[Behaviour]:
    parts, places = _with_built_requests(call), hosts.urls_of(call)
    for verb in dict.fromkeys(plain(each).upper() for each in _verbs(call, parts)):
        for url in places:
            for found in _classified(verb, url, parts):
                yield hosts.at_url(
                    unmodelled.unless_lost(call.frame, found, url, places), url, verb
                )


def _with_built_requests(call: Invocation) -> _Parts:
    parts = _parts(call)
    objects = v.of_kind(call.given("url"), k.LibraryObject)
    built = [
        _Parts(*each.items) if len(each.items) == len(parts) else _Parts(*[v.ANY_TEXT] * len(parts))
        for atom in objects
        for each in v.of_kind(atom.held, k.Sequence)
    ]
    if not built:
        return parts
    verb, body, params, headers = (join_all(values) for values in zip(*built, strict=True))
    if len(objects) < len(call.given("url")):  # it may be given a plain URL too
        verb, body = join(verb, parts.verb), join(body, parts.body)
    return _Parts(verb, join(body, v.present(parts.body)), params, headers)


def _verbs(call: Invocation, parts: _Parts) -> list[str]:
    named, sent = v.given(parts.verb), v.given(parts.body)
    texts = texts_in(named) if named else []
    objects = v.of_kind(call.given("url"), k.LibraryObject)
    default = call.entry.options.get("method")
    if not default and "verb" not in call.entry.arguments and not all(a.held for a in objects):
        return [*texts, TEXT]  # a request that was built elsewhere
    if any(_is_a_request(call, each) for each in v.of_kind(call.given("url"), k.Instance)):
        return [*texts, TEXT]  # a subclass can give its verb in many ways
    if len(named) == len(parts.verb):
        return texts
    if default:
        return [*texts, str(default)]
    return texts + ["POST"] * bool(sent) + ["GET"] * (len(sent) < len(parts.body) or not sent)


def _is_a_request(call: Invocation, url: k.Instance) -> bool:
    bases = (name.rpartition(".") for name in hierarchy.library_bases(call.frame, url.scope))
    made = (
        entry for owner, _, name in bases for entry in call.frame.solver.catalog.calls(owner, name)
    )
    return any(entry.options.get("intrinsic") == "request" for entry in made)


@memoised
def _classified(verb: str, url: k.Text, parts: _Parts) -> tuple[Behaviour, ...]:
    sent = bodies(v.given(parts.body))
    params, headers = fields_in(parts.params + url.serialised), fields_in(parts.headers)
    requests = (
        Request(
            verb, url.text, sent[n % len(sent)], params[n % len(params)], headers[n % len(headers)]
        )
        for n in range(max(len(sent), len(params), len(headers)))
    )
    return tuple(dict.fromkeys(map(classify_http, requests)))


def signs_in(call: Invocation) -> bool:
    """Whether the call is certainly an exchange for a token."""
    if call.entry.does != ("http",) or call.entry.options.get("method", "POST") != "POST":
        return call.entry.does == ("sign-in",)
    return all(
        found.qualifiers & _SIGN_IN.qualifiers and not found.rule for found in _behaviours(call)
    )


def message(call: Invocation) -> list[Behaviour]:
    return list(map(classify_message, bodies(call.given("body"))))


def by_name(call: Invocation) -> list[Behaviour]:
    names = texts_in(call.given("verb")) if call.given("verb") else [call.name]
    return [classify_by_name(plain(name)) for name in names]


def graphql(call: Invocation) -> list[Behaviour]:
    given = call.given("statement")
    documents = join_all(elements_of(a.items) if type(a) is k.Sequence else (a,) for a in given)
    return [
        classify_graphql(operations(text), is_constant=TEXT not in text)
        for text in map(plain, texts_in(documents))
    ]


def joined_url(call: Invocation) -> Value:
    return any_of(
        k.Text(whole, (base.marks | url.marks) & m.DERIVED, url.serialised)
        for base in text_of(call.args.get(0, "base"))
        for url in text_of(call.args.get(1, "url"))
        for whole in urls.resolved(base.text, url.text)
    )


def encoded_form(call: Invocation) -> Value:
    """Quoted text that remembers its fields, for when it is sent."""
    return (k.Text(OPERAND, call.args.derived(), call.args.get(0, "query")),)
