"""What the name and the arguments of a call that has no model suggest. Nothing here acquits."""

import re

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.holes import TEXT
from flake8_effects.catalog.names import OPERATION_KEYS, is_dispatching, name_says
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.bodies import bodies
from flake8_effects.inference.domain.strings import concatenate, plain, text, texts_in
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.modes import Precision
from flake8_effects.results import MUTATING, Behaviour, Qualifier

UNKNOWN = BEHAVIOURS["unknown"]
MAY_CHANGE_A_CONTAINER = frozenset(
    {"pop", "update", "add", "remove", "clear", "insert", "reverse", "set"}
)
_CLIENT = re.compile(
    r"client|session|connect|api|service|sdk|database|\bdb|engine|store|manager|auth|remote"
    r"|url|host|token|key|credential|user|password|endpoint|server",
    re.IGNORECASE,
)
# What is also done to objects in memory. Other mutating verbs accuse on any object.
_IN_MEMORY_VERB = re.compile(
    r"_*(add|append|insert|set|update|remove|pop|clear|merge|put|assign|rename|move|reset|apply"
    r"|replace|extend|create|drop|attach|register|enable|disable|edit|modify|resize|mark|link)",
    re.IGNORECASE,
)
_POST = re.compile("[ajr]?post")


def says_it_mutates(name: str) -> bool:
    return name_says(name) in ("mutates", "destroys")


def is_distinctive(name: str) -> bool:
    """Whether a method of this name is likely to be one of the project's own."""
    return "_" in name.strip("_")


def suspicion(callee: Atom, name: str, label: str, args: Args) -> tuple[Behaviour, str]:
    """What the call may do, and its label."""
    if _is_suspect(callee, name, args):
        return _accusing(callee, str(name_says(name))), label
    if asked := _mutation_asked_for(name, args):
        says = "destroys" if name_says(asked.removeprefix("mutation ")) == "destroys" else "mutates"
        return _accusing(callee, says), f"{label} [{asked}]"
    return UNKNOWN, label


def stand_in(owner: str, name: str, receiver: Value) -> Atom:
    """What a dependency's function or method would be if its source were not read."""
    if not receiver:
        return k.LibraryName(name)
    return k.Foreign(name, receiver[0].marks & m.OWNED | m.only_if(_CLIENT.search(owner), m.REMOTE))


def of_abstract_method(name: str) -> Behaviour:
    accused = Qualifier.MUTATING_NAME if says_it_mutates(name) else Qualifier.NONE
    return UNKNOWN._replace(qualifiers=Qualifier.UNRESOLVED | accused)


def result_of(callee: Atom, chain: str, args: Args) -> Value:
    name, texts = chain.rpartition(".")[2], v.of_kind(args.get(0), k.Text)
    if texts and name.endswith("_url"):  # how a path ends is what says whether a POST reads
        return concatenate([v.any_text(), text("/"), texts])
    is_remote = callee.marks & m.REMOTE or _CLIENT.search(" ".join([name, *args.keywords]))
    is_data = name in ("get", "json", "dict") or name.startswith(("to_", "as_", "model_"))
    return (k.Foreign(chain + "()", m.only_if(is_remote and not is_data, m.REMOTE)),)


def _is_suspect(callee: Atom, name: str, args: Args) -> bool:
    if not says_it_mutates(name) or _looks_like_a_read(name, args):
        return False
    is_own = type(callee) is k.Foreign and not callee.marks & (m.OWNED | m.REMOTE)
    is_container = name in MAY_CHANGE_A_CONTAINER and (
        callee.marks & m.UNTYPED or not args.keywords
    )
    if (is_own and _IN_MEMORY_VERB.match(name)) or (is_container and not callee.marks & m.REMOTE):
        return False
    return not (type(callee) is k.LibraryName and name[:1].isupper())  # as in CreateRequest


def _accusing(callee: Atom, says: str) -> Behaviour:
    doubt = Qualifier.UNRESOLVED if callee.marks & m.UNTYPED else Qualifier.NONE
    return UNKNOWN._replace(qualifiers=Qualifier.MUTATING_NAME | doubt, detail=says)


def _mutation_asked_for(name: str, args: Args) -> str:
    """For `call("DeleteRule")` or `execute("DELETE FROM ...")`."""
    if not is_dispatching(name):
        return ""
    from flake8_effects.catalog.operations import mutation_in

    given = v.of_kind(args.get(0, "query", "sql", "statement", *OPERATION_KEYS), k.Text)
    return next(filter(None, (mutation_in(plain(atom.text)) for atom in given)), "")


def _looks_like_a_read(name: str, args: Args) -> bool:
    """Whether `post(path, ...)`, on a client with no model, is a search or the like."""
    if not _POST.fullmatch(name):
        return False
    from flake8_effects.catalog.http import classify_http

    sent = bodies(args.get(1, "json", "data")) or [None]
    urls = texts_in(args.get(0, "url", "path"))
    found = [classify_http("POST", plain(url), body) for url in urls for body in sent]
    return not any(each.side_effect_class in MUTATING for each in found)


def may_be_a_query(frame: Frame, urls: list[str]) -> bool:
    """With no URL, go by the function's name. Recursion forgets one that was judged on the way."""
    if "".join(urls).strip(TEXT + "/"):
        return False
    return frame.solver.precision is Precision.VERBS or name_says(frame.scope.name) == "reads"
