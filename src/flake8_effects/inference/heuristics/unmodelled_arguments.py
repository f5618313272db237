"""What the arguments of a call that has no model ask for: a request, an operation, a statement."""

from collections.abc import Iterable

from flake8_effects.catalog import names
from flake8_effects.catalog.graphql import operations
from flake8_effects.catalog.holes import CHOSEN
from flake8_effects.catalog.http import Request, classify_http
from flake8_effects.catalog.operations import OPERATION_KEYS, Change, change_in, change_in_statement
from flake8_effects.catalog.urls import HOLES
from flake8_effects.catalog.words import split_words
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.bodies import bodies
from flake8_effects.inference.domain.strings import plain, texts_in
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.results import MUTATING, Behaviour, Qualifier
from flake8_effects.syntax.queries import describe

_CHANGING_VERBS = ("POST", "PUT", "PATCH", "DELETE")
_VERB_KEYWORDS = ("method", "verb", "http_method")
_URL_KEYWORDS = ("url", "path", "uri", "endpoint", "resource_path")
_BODY_KEYWORDS = ("json", "data", "body", "payload")
_STATEMENT_KEYWORDS = ("query", "sql", "statement")


def _literals(value: Value) -> list[str]:
    return [plain(atom.text) for atom in v.of_kind(value, k.Text)]


def _verb_in(name: str) -> str:
    """`post`, `apost` and `http_post` all post."""
    last = "".join(split_words(name)[-1:]).upper()
    return next((verb for verb in (last, last[1:]) if verb in _CHANGING_VERBS), "")


def _changes(verb: str, url: Value, body: Value) -> bool:
    texts = texts_in(url)
    known = [text for text in texts if text.strip(HOLES + "/")] or texts
    requests = [Request(verb, text, each) for text in known for each in bodies(v.given(body))]
    return any(map(_is_work, map(classify_http, requests)))


def _is_work(found: Behaviour) -> bool:
    may_change = found.side_effect_class in MUTATING or found.open_ended
    return may_change and not found.qualifiers & Qualifier.HOUSEKEEPING


def posts_a_read(name: str, args: Args) -> bool:
    """Whether `post(path, ...)` is a search, a sign-in or the like."""
    url, body = args.get(0, *_URL_KEYWORDS), args.get(1, *_BODY_KEYWORDS)
    return _verb_in(name) == "POST" and not _changes("POST", url, body)


def change_asked_for(callee: Atom, name: str, args: Args, nearby: Iterable[Value]) -> Change | None:
    """For `request("POST", path)`, `call("DeleteRule")` or `execute("DELETE FROM ...")`."""
    if not names.is_dispatching(name):
        return _request_in(callee, name, args)
    given = args.get(0, *_STATEMENT_KEYWORDS, *OPERATION_KEYS)
    asked = next(filter(None, map(change_in, _literals(given))), None)
    return asked or _request_in(callee, name, args) or _document_behind(name, given, nearby)


def _request_in(callee: Atom, name: str, args: Args) -> Change | None:
    if not names.carries_requests(name) and not (callee.marks & m.REMOTE and args.keywords):
        return None
    first, second = args.get(0), args.get(1)
    by_keyword = args.get(None, *_URL_KEYWORDS)
    spellings = [(args.get(None, *_VERB_KEYWORDS), by_keyword or first)]
    if names.carries_requests(name):
        spellings += [(first, by_keyword or second), (second, first)]
        spellings += [(v.constant(_verb_in(name)), by_keyword or first)]
    for verbs, url in spellings:
        for verb in _literals(verbs) if url else ():
            body = args.get(2, *_BODY_KEYWORDS)
            if verb.upper() in _CHANGING_VERBS and _changes(verb, url, body):
                return Change(verb, verb.upper() == "DELETE")
    return None


def _document_behind(name: str, given: Value, nearby: Iterable[Value]) -> Change | None:
    """GraphQL that the calling function was given, and rewrote past recognition on the way."""
    if not names.speaks_of_graphql(name) or any(map(operations, _literals(given))):
        return None
    texts = (text for value in nearby for text in _literals(value))
    return next(filter(None, map(change_in_statement, filter(operations, texts))), None)


def runs_the_callers_statement(name: str, label: str, args: Args) -> bool:
    """A `query` may as well be a question in words, so some name must speak of a database."""
    given = args.get(0, *_STATEMENT_KEYWORDS) if names.is_dispatching(name) else ()
    texts = tuple(atom for atom in given if type(atom) is k.Text)
    if not any(text.lstrip().startswith(CHOSEN) for text in (texts_in(texts) if texts else ())):
        return False
    written = [describe(each) for each in args.form.arguments[:1]] if args.form else []
    callee = [describe(args.form.callee)] if args.form else []
    return any(map(names.speaks_of_statements, (label, *callee, *written, *args.keywords)))
