"""What a read amounts to, by what is read: a file, a buffer, a stream or a URL."""

from collections.abc import Iterator

from flake8_effects.catalog import places
from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.holes import CHOSEN, TEXT, shown
from flake8_effects.catalog.places import Place
from flake8_effects.catalog.urls import split_url
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain.atom import Atom
from flake8_effects.inference.domain.lattice import elements_of, join_all
from flake8_effects.inference.domain.strings import texts_in
from flake8_effects.inference.libraries.conditions import is_of_type
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.results import Behaviour, Qualifier, Target

_DEVICES = ("/dev/", "/proc/", "/sys/", "memory:")
_USING_UP = BEHAVIOURS["probably-alter"]._replace(open_ended=False, detail="a shared stream")
_FILE_OR_URL = BEHAVIOURS["read"]._replace(open_ended=True, detail="a file or a URL")


def file_or_url(call: Invocation) -> Iterator[Behaviour]:
    """For a reader that downloads what it is given, if that is text with a scheme."""
    listed = [elements_of(a.items) if type(a) is k.Sequence else (a,) for a in call.given("target")]
    for target in join_all(listed) or (k.Unknown(),):
        if not isinstance(target, k.Text | k.Vague):
            yield BEHAVIOURS["read-file"]
            continue
        for location in texts_in((target,)):
            place = places.of_file(location)
            if place is Place.ELSEWHERE:
                yield _fetching(split_url(places.last_layer(location)).authority or "")
            else:
                yield _FILE_OR_URL if place is Place.EITHER else BEHAVIOURS["read-file"]


def _fetching(authority: str) -> Behaviour:
    is_chosen = CHOSEN in authority
    host = shown(authority.rpartition("@")[2].replace(CHOSEN, TEXT))
    return BEHAVIOURS["fetch"]._replace(
        qualifiers=Qualifier.CHOSEN_HOST if is_chosen else Qualifier.NONE,
        targets=(Target("host", host, "read", is_chosen),),
    )


def narrowed(call: Invocation, behaviour: Behaviour) -> Behaviour:
    """Only a file that is named, or that the call opened itself, holds all that a read gets."""
    if not behaviour.qualifiers & Qualifier.FILE_CONTENTS:
        return behaviour
    targets = call.given("target")
    if targets and all(_is_own_buffer(call, each) for each in targets):
        return BEHAVIOURS["pure"]
    if any(_is_shared_stream(call, each) for each in targets):
        return _USING_UP
    if all(_is_a_file(call, each) for each in targets):
        return behaviour
    return behaviour._replace(qualifiers=behaviour.qualifiers & ~Qualifier.FILE_CONTENTS)


def _is_own_buffer(call: Invocation, target: Atom) -> bool:
    is_own = type(target) is k.LibraryObject and not target.marks & m.OWNED
    return is_own and bool(is_of_type(call.frame, target, ("io.Buffer",)))


def _is_shared_stream(call: Invocation, target: Atom) -> bool:
    """An archive is read by name, and has no position that the next reader depends on."""
    if type(target) is not k.LibraryObject or not target.marks & m.SHARED:
        return False
    is_archive = is_of_type(call.frame, target, ("zipfile.ZipFile", "tarfile.TarFile"))
    return not is_archive and bool(is_of_type(call.frame, target, ("io.IOBase",)))


def _is_a_file(call: Invocation, target: Atom) -> bool:
    if any(text.startswith(_DEVICES) for text in texts_in((target,))):
        return False
    if type(target) is k.LibraryObject and is_of_type(call.frame, target, ("io.IOBase",)):
        return target.marks & (m.OPENED | m.OWNED) == m.OPENED
    # Only `open` is sure to take a value of unknown type for a name.
    is_a_name = isinstance(target, k.Vague) and call.entry.does == ("open",)
    return is_a_name or isinstance(target, k.Text | k.LibraryObject)
