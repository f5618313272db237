"""Where a modelled call goes, and how much say its caller has in that."""

import re

from flake8_effects.catalog import places, urls
from flake8_effects.catalog.behaviours import BEHAVIOURS, doubt
from flake8_effects.catalog.holes import TEXT
from flake8_effects.catalog.http import Request, classify_http
from flake8_effects.catalog.places import Place
from flake8_effects.catalog.remote import access_of, host_of_package
from flake8_effects.catalog.statements import on_a_server
from flake8_effects.catalog.urls import HostChoice
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.strings import Texts, any_of, text, text_of
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.results import MUTATING, Behaviour, Qualifier, qualified
from flake8_effects.taxonomy import Effect

_CHOICES = {
    HostChoice.NONE: Qualifier.NONE,
    HostChoice.BY_A_TRICK: Qualifier.OPEN_HOST,
    HostChoice.OPEN: Qualifier.CHOSEN_HOST,
}
_UNSET_HOST = re.compile(r"(\w+://([^/]*\.)?)?None([./:]|\Z)")
# A call with one of these says what it touches in its own way.
_OTHER_PLACES = frozenset({"statement", "command", "table"})
PERHAPS_A_SERVER = doubt("an embedded database or a server")


def addresses(given: Value) -> Texts:
    """A socket's address is a tuple that starts with its host."""
    hosts = [
        atom.items[0] if type(atom) is k.Sequence and atom.items else (atom,) for atom in given
    ]
    found = text_of(tuple(atom for host in hosts for atom in host))
    # A setting that was never filled in leads nowhere.
    return tuple(each for each in found if not _UNSET_HOST.match(each.text)) or found


def urls_of(call: Invocation) -> Texts:
    """A request's URL, after any base URL that its client keeps."""
    given = call.given("url")
    bases = _kept(call)
    if not bases or given == (call.receiver,):
        return addresses(given)
    return any_of(
        k.Text(whole, (base.marks | url.marks) & m.DERIVED, url.serialised)
        for base in bases
        for url in (addresses(given) if given else text(""))
        for whole in urls.under_base(base.text, url.text)
    )


def _kept(call: Invocation) -> Texts:
    receiver = call.receiver
    return text_of(receiver.kept) if type(receiver) is k.LibraryObject and receiver.kept else ()


def at_url(behaviour: Behaviour, url: k.Text, verb: str) -> Behaviour:
    target = urls.host_target(url.text, access_of(behaviour), verb)
    behaviour = behaviour._replace(targets=(*behaviour.targets, target))
    if url.marks & m.UNSURE:  # whoever changed it may have put the caller's word there
        behaviour = qualified(behaviour, Qualifier.OPEN_HOST)
    if not url.marks & m.INPUT:
        return behaviour
    choice = urls.host_choice(url.text, quotes_input=True)
    return qualified(behaviour, Qualifier.CHOSEN_TARGET | _CHOICES[choice])


def through_a_proxy(call: Invocation, behaviour: Behaviour) -> Behaviour:
    proxies = (atom for name in ("proxy", "proxies") for atom in call.args.keywords.get(name, ()))
    is_chosen = any(atom.inner & m.INPUT for atom in proxies)
    return qualified(behaviour, Qualifier.CHOSEN_HOST) if is_chosen else behaviour


def on_host(call: Invocation, behaviour: Behaviour) -> list[Behaviour]:
    """`behaviour` at each host that the call may reach, unless it has one already."""
    if "connection" in call.entry.arguments:
        return _through_a_connection(call, behaviour)
    is_remote = Effect.NETWORK in behaviour.effects
    if any(target.kind == "host" for target in behaviour.targets):
        return [behaviour]
    if given := call.given("url"):
        # Where a call also writes a file, that is no business of the host's.
        is_beside = not is_remote and len(call.entry.does) > 1
        named = () if is_beside else addresses(given)
        return [at_url(_fetching(behaviour, each), _as_url(each), "") for each in named] or [
            behaviour
        ]
    if not is_remote:
        return [behaviour]
    usual = host_of_package(call.label.partition(".")[0])
    if not usual and (behaviour.targets or not _OTHER_PLACES.isdisjoint(call.entry.arguments)):
        return [behaviour]
    # A connection keeps its address, and was charged for the caller's choice when it was made.
    keeps_its_host = usual == "{}" and "verb" not in call.entry.arguments
    kept = [each.text for each in _kept(call)] if keeps_its_host else []
    operation = behaviour.detail or ("" if call.name.startswith("__") else call.name)
    targets = [
        urls.host_target(urls.as_url(place), access_of(behaviour), operation)
        for place in kept or [usual or TEXT]
    ]
    return [behaviour._replace(targets=(*behaviour.targets, *dict.fromkeys(targets)))]


def place_of_database(call: Invocation) -> Place:
    """The farthest that the call's `connection` may lead."""
    found = {place for atom in call.given("connection") for place in _places_of(call, atom)}
    if Place.ELSEWHERE in found:
        return Place.ELSEWHERE
    return Place.HERE if found == {Place.HERE} else Place.EITHER


def _places_of(call: Invocation, connection: Atom) -> list[Place]:
    """A driver's model says where its statements run. For anything else, its URL does."""
    if type(connection) is k.LibraryObject:
        catalog, owner = call.frame.solver.catalog, connection.type_name
        cursors = [catalog.canonical(each.returns.name) for each in catalog.calls(owner, "cursor")]
        entries = [each for name in (owner, *cursors) for each in catalog.calls(name, "execute")]
        servers = {bool(each.options.get("server")) for each in entries if each.does == ("sql",)}
        if len(servers) == 1:
            return [Place.ELSEWHERE if True in servers else Place.HERE]
    return [places.of_database(each.text) for each in text_of((connection,))]


def _through_a_connection(call: Invocation, behaviour: Behaviour) -> list[Behaviour]:
    place = place_of_database(call)
    if place is Place.HERE:
        return [behaviour]
    if place is Place.EITHER:
        if behaviour.side_effect_class in MUTATING:
            return [behaviour, PERHAPS_A_SERVER]
        return [behaviour._replace(open_ended=True)]
    remote = behaviour if Effect.NETWORK in behaviour.effects else on_a_server(behaviour)
    given = v.of_kind(call.given("connection"), k.Text)
    servers = [url for url in given if places.of_database(url.text) is not Place.HERE]
    return [at_url(remote, url, "") for url in servers] or [remote]


def _fetching(behaviour: Behaviour, url: k.Text) -> Behaviour:
    """A library that downloads a URL sends a GET, whose path may give an order."""
    if behaviour != BEHAVIOURS["fetch"] or not url.text.startswith("http"):
        return behaviour
    found = classify_http(Request("GET", url.text))
    return found if found.qualifiers else behaviour


def _as_url(address: k.Text) -> k.Text:
    return k.Text(urls.as_url(address.text), address.marks)
