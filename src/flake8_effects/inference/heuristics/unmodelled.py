"""What the name and the arguments of a call that has no model suggest. Nothing here acquits."""

import re
from collections.abc import Iterable

from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.holes import CHOSEN
from flake8_effects.catalog.names import CHANGES, method_says, speaks_of_statements
from flake8_effects.catalog.statements import behaviour
from flake8_effects.catalog.urls import HOLES, is_absolute
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.strings import Texts, concatenate, text
from flake8_effects.inference.heuristics import unmodelled_arguments as arguments
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.modes import Precision
from flake8_effects.results import Behaviour, Qualifier, qualified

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
_CALLERS_STATEMENT = behaviour("runtime", "the caller's statement")
_PATH = re.compile(rf"/?[\w-]+(/[\w{HOLES}-]+)+")


def says_it_mutates(name: str) -> bool:
    return method_says(name) in CHANGES


def is_distinctive(name: str) -> bool:
    """Whether a method of this name is likely to be one of the project's own."""
    return "_" in name.strip("_")


def suspicion(
    callee: Atom, name: str, label: str, args: Args, nearby: Iterable[Value] = ()
) -> tuple[Behaviour, str]:
    """What the call may do, and its label. `nearby` is what the calling function was given."""
    if _is_suspect(callee, name, args) and not arguments.posts_a_read(name, args):
        return _accusing(callee, method_says(name) == "destroys"), label
    if change := arguments.change_asked_for(callee, name, args, nearby):
        return _accusing(callee, change.destroys), f"{label} [{change.words}]"
    if arguments.runs_the_callers_statement(name, label, args):
        return _CALLERS_STATEMENT, label
    return UNKNOWN, label


def stand_in(owner: str, name: str, receiver: Value) -> Atom:
    """What a dependency's function or method would be if its source were not read.

    `owner` is its class, after its package.
    """
    if not receiver:
        return k.LibraryName(name)
    is_remote = _CLIENT.search(owner.rpartition(".")[2]) or speaks_of_statements(owner)
    return k.Foreign(name, receiver[0].marks & m.OWNED | m.only_if(is_remote, m.REMOTE))


def of_abstract_method(name: str) -> Behaviour:
    accused = Qualifier.MUTATING_NAME if says_it_mutates(name) else Qualifier.NONE
    return UNKNOWN._replace(qualifiers=Qualifier.UNRESOLVED | accused)


def result_of(callee: Atom, chain: str, args: Args) -> Value:
    owner, _, name = chain.rpartition(".")
    texts = v.of_kind(args.get(0), k.Text)
    is_named = _CLIENT.search(" ".join([name, *args.keywords]))
    is_remote = callee.marks & m.REMOTE or is_named or any(is_absolute(each.text) for each in texts)
    # `client.issues.get(key)` gives an issue, where `client.get(path)` and `get("key")` give data.
    is_by_key = len(args.items) == 1 and all(not each.text.strip(HOLES) for each in texts)
    is_data = name in ("json", "dict") or name.startswith(("to_", "as_", "model_"))
    is_data = is_data or (name == "get" and (owner.endswith(")") or not is_by_key))
    result = k.Foreign(chain + "()", m.only_if(is_remote and not is_data, m.REMOTE))
    # It may make a URL of a path, and how that ends is what says whether a POST to it reads.
    paths = tuple(each for each in texts if _PATH.fullmatch(each.text))
    if paths and type(callee) is k.Foreign and name != "get":
        return (result, *concatenate([v.any_text(), text("/"), paths]))
    return (result,)


def _is_suspect(callee: Atom, name: str, args: Args) -> bool:
    if not says_it_mutates(name):
        return False
    is_own = type(callee) is k.Foreign and not callee.marks & (m.OWNED | m.REMOTE)
    is_container = name in MAY_CHANGE_A_CONTAINER and (
        callee.marks & m.UNTYPED or not args.keywords
    )
    is_a_future = name == "cancel" and callee.marks & m.UNTYPED  # it is taken for its result
    if (is_own and (is_a_future or _IN_MEMORY_VERB.match(name))) or (
        is_container and not callee.marks & m.REMOTE
    ):
        return False
    return not (type(callee) is k.LibraryName and name[:1].isupper())  # as in CreateRequest


def _accusing(callee: Atom, destroys: bool) -> Behaviour:
    doubt = Qualifier.UNRESOLVED if callee.marks & m.UNTYPED else Qualifier.NONE
    detail = "destroys" if destroys else "mutates"
    return UNKNOWN._replace(qualifiers=Qualifier.MUTATING_NAME | doubt, detail=detail)


def unless_lost(frame: Frame, found: Behaviour, url: k.Text, urls: Texts) -> Behaviour:
    """A POST that says nothing is quiet where its URL is only the unknown side of a known one.

    That is a setting with a default, or a URL that recursion forgot after it was judged.
    """
    if found.detail != "POST" or url.text.strip(HOLES + "/"):
        return found
    has_default = CHOSEN not in url.text and any(each.text.strip(HOLES + "/") for each in urls)
    is_lost = has_default or frame.solver.precision is Precision.VERBS
    return qualified(BEHAVIOURS["probably-fetch"], Qualifier.ALTERS) if is_lost else found
