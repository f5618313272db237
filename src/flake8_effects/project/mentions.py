"""Which names a text mentions, and how. Found without parsing, so it errs towards too many."""

import re
import unicodedata
from collections.abc import Callable
from typing import Literal

Way = Literal[
    "defines",
    "extends",
    "renames",
    "writes",
    "writes-from-outside",  # not through `self`
    "globals",
    "passes",
    "imports",
    "marks",
    "calls",
    "uses",
    "hands-on",  # whole, as an argument, a result or the value of an assignment
]

_GROWERS = (
    "append|appendleft|extend|extendleft|insert|add|update|setdefault"
    "|pop|popleft|popitem|remove|discard|clear|sort|reverse|__setitem__|__delitem__"
    "|rotate|difference_update|intersection_update|symmetric_difference_update"
)
GROWERS = frozenset(_GROWERS.split("|"))

# Patterns that end in a name are matched on the reversed text, where they start with a literal:
# that is many times faster.
_DEFINED = re.compile(r"def[ \t\\\n]+(\w+)")
_CLASS_HEADER = re.compile(r"class[ \t]+\w+[ \t]*([(\[](?:#.*|[^:#]|:(?=[^\n]*\]))*+)")
_ALIASED = re.compile(r" sa\s+(\w+)")
_ASSIGNED_ALIAS = re.compile(r"\n\w+(?:: *\w+)? *= *(?:\w+\.)*(\w+)(?:\[.*\])? *(?=[\n#])")
# Under an `if` or a `try`, or as a choice, only a name that looks like a class's is an alias.
_CLASS_ALIAS = re.compile(
    r"\n[ \t]*+_*+[A-Z]\w*+(?:: *\w+)? *= *(?:\w+\.)*+(\w++)(?:\[.*\])?"
    r"(?: if .* else (?:\w+\.)*+(\w++)(?:\[.*\])?)? *(?=[\n#])"
)
_NESTED_SUBCLASS = re.compile(r"class(?<=[ \t]class)[ \t]+\w+[(\[]")
_REGISTERED_WITH = re.compile(r"retsiger\.(\w+)")  # `Base.register`, of an abstract class
_STORED = re.compile(
    r"\.[ \t]*+(\w++)(?=[ \t]*+(?:"
    r"(?::[^=\n]{1,300}+|[-+*/|&^%@]{1,2}|<<|>>|,[^=\n(]{0,300}+(?:\([^=\n()]*+\)[^=\n(]*+)?)?=[^=]"
    r"|: [\w.]++\[[^\]\n]*+\n))"  # an annotation that goes on in the next line
)
# Targets that `=` does not follow at once: of a `for`, of a `with`, and in brackets.
_UNPACKED = (
    re.compile(r"for ([\w\s,*()\[\]]{0,200}+\.[\w\s,.*()\[\]]{1,200}?) in\b"),
    re.compile(r" as ([\w ,*(\[]*+\.[\w ,.*()\[\]]*+)"),
)
_IN_BRACKETS = re.compile(r"=(?<![=!<>]=) ?[)\]]([\w\s,.*()\[\]]{1,2000}?)[(\[][ \t]*+(?:\n|\Z)")
_ATTRIBUTE = re.compile(r"\.(\w+)")
# The name is the second argument, or else the first text: the object may have a text in it too.
_SET_BY_NAME = (
    re.compile(r"attr\((?:(?<=setattr\()|(?<=delattr\())[^,()]+,\s*['\"](\w+)"),
    re.compile(r"attr(?:(?<=setattr)|(?<=delattr))(?:__)?\([^'\"]{0,200}+['\"](\w+)"),
)
_GROWN = re.compile(rf"\((?:{_GROWERS[::-1]})\.(?:\].{{0,300}}?\[)?(\w+)")
_ITEM_STORED = re.compile(r"=(?<!==)[-+*/|&]? *\](?:[^\[\]\n]|\][^\[\n]*\[|\[\])*+\[(\w+)")
_DELETED = re.compile(r"del[ \t(]([^\n#]*(?:\]|\.\w+))")
_ITEM_LOOPED = re.compile(r"for (?:[\w, (]{0,200}[, (])?(\w+)\[")
_CALLED = re.compile(r"\((\w+)")
_DECORATOR = re.compile(r"@(?:\w+\.)*(\w+)")
_GLOBAL = re.compile(r"global[ \t]((?:[\w, \t]|\\\n)+)")
# "mcp" marks what may use the protocol's hints, through any SDK. Frameworks are told by imports.
_HANDED_ON = re.compile(
    r"""\b(?<! in )(?<![=!]= )(?<!["']\.join\()"""  # these only read it
    r"([^\W\d]\w*+)(?=[ \t]*+(?:[,)\]}\n#;]|[-+*|&^]=|(?:or|and|if|else|for|as)\b|\Z))"
)
_BOUND_GROWER = re.compile(rf"\b(?<!\()(?:{_GROWERS[::-1]})\.(\w+)")
_NAMED_GLOBAL = re.compile(r"globals\(\)\[['\"](\w+)")
_GOT_BY_NAME = re.compile(r"getattr\([^'\"]{0,200}+['\"](\w+)")
_MATCHED = re.compile(r"match (?:[^\n]{0,200}\.)?(\w+):")
_CONSTRUCTOR_CALL = re.compile(r"\.__(?:post_)?init__\((\s*self\b)?")
REFLECTS = "reflects"
REBUILDS = "rebuilds"  # may run a constructor again, on an object that is built
NESTS_A_CLASS = "nests-a-class"  # asked only of one file's units, so it is in no index
_NESTED_CLASS = re.compile(r"class(?<=[ \t]class)[ \t]+\w+[ \t]*[:(\[]")
_MARKER_WORDS = {
    REFLECTS: (
        "setattr",
        "delattr",
        "__dict__",
        "vars(",
        "globals(",
        "namespace",
        "exec(",
        "_args(",
    ),
    "comment": ("#",),
    "mcp": ("mcp", "MCP", "Hint", "only_hint", "ToolAnnot"),
    "decorated": ("@",),
}
_IMPORTED = re.compile(r"(?:from|import)[ \t]+\.*(\w+)")
_LIFESPAN = re.compile(r"lifespan *=")
_MARKERS = {
    REFLECTS: re.compile(
        r"""(?:set|del)attr(?:__)?\((?![^,()]+,\s*['"]\w+['"]\s*[,)])|namespace ?="""
        r"|(?:__dict__|vars\([\w.]*\)|globals\(\))(?: *\|?=|\.(?:update|setdefault)|"
        r"\[.*\] *=[^=]| *\n)|(?<![\w.])exec\(|\.parse_\w*args\(.*, *[\w.]+\)"
    ),
    "comment": re.compile(r"#[ \t]*(?i:effects)[ \t]*:"),
    "mcp": re.compile(
        r"mcp(?![a-z])|mcpserver|MCP(?![A-Z]{2})|(?:Only|ive|ent|orld)Hint|only_hint|ToolAnnot"
    ),
    "decorated": re.compile(
        r"@(?!staticmethod|classmethod|property|dataclass|abstractmethod)[\w(]"
    ),
}
# One pattern with no fixed start takes ten times as long as all of these.
_REGISTERING = (
    re.compile(r"Tool\("),
    re.compile(r"\.(?:add_)?tool\b"),
    re.compile(r"""update ?= ?\{\s*["']annotations"""),
    *(re.compile(rf"{word}(?<!\w{word}) ?=") for word in ("tools", "on_call_tool", "annotations")),
)
_MARKS = (*_MARKERS, "registers", REBUILDS)
_WORD = re.compile(r"\w+")
_NO_PUNCTUATION = bytes(n if n > 127 or _WORD.match(chr(n)) else ord(" ") for n in range(256))


def _words(text: str) -> list[str]:
    """Four times as quick as `_WORD`. Outside ASCII, punctuation can only be in prose."""
    spaced = text.encode(errors="replace").translate(_NO_PUNCTUATION)
    return [word.decode() for word in set(spaced.split())]


def _backwards(pattern: re.Pattern[str], text: str) -> list[str]:
    return [name[::-1] for name in set(pattern.findall(text[::-1]))]


def _bases(text: str) -> list[str]:
    names = _WORD.findall(" ".join(_CLASS_HEADER.findall(text)))
    if ".register" in text:
        names += _backwards(_REGISTERED_WITH, text)
    # A function may rename the base of a class that it makes.
    return names + _renamed(text) if _NESTED_SUBCLASS.search(text) else names


def _renamed(text: str) -> list[str]:
    chosen = [name for choices in _CLASS_ALIAS.findall(text) for name in choices if name]
    return _backwards(_ALIASED, text) + _ASSIGNED_ALIAS.findall(text) + chosen


def _written(text: str) -> list[str]:
    text = text.replace("\\\n", " ")
    stored = [each for pattern in (_STORED, *_SET_BY_NAME) for each in pattern.findall(text)]
    targets = [each for pattern in _UNPACKED for each in pattern.findall(text)]
    stored += _ATTRIBUTE.findall(" ".join(targets + _backwards(_IN_BRACKETS, text)))
    stored += _WORD.findall(" ".join(_DELETED.findall(text))) + _ITEM_LOOPED.findall(text)
    return stored + _backwards(_GROWN, text) + _backwards(_ITEM_STORED, text)


def _reached_indirectly(text: str) -> list[str]:
    patterns = (_NAMED_GLOBAL, _GOT_BY_NAME, _MATCHED)
    return _backwards(_BOUND_GROWER, text) + [n for each in patterns for n in each.findall(text)]


def imports(text: str, dotted: str) -> bool:
    """Whether text has an absolute import of a package, which may be in a namespace."""
    top, _, inner = dotted.partition(".")
    rest = rf"(?:\.|[ \t]+import[\s(](?:[\w\s,]*?[\s,])?){inner}" if inner else ""
    return bool(re.search(rf"(?:from|import)[ \t]+{top}{rest}\b", text))


def _rebuilds(text: str) -> bool:
    for call in _CONSTRUCTOR_CALL.finditer(text):
        start = call.start()
        is_of_a_base = call[1] or text[start - 1] == ")"
        inside = max(text.rfind("def ", 0, start), 0)
        if not is_of_a_base or not text.startswith(("def __init__", "def __post_init__"), inside):
            return True
    return False


def has_mark(text: str, name: str) -> bool:
    if name == REBUILDS:
        return _rebuilds(text)
    if name == NESTS_A_CLASS:
        return bool(_NESTED_CLASS.search(text))
    if name == "registers":
        return any(pattern.search(text) for pattern in _REGISTERING)
    # Plain searches rule most texts out many times faster than a pattern with no fixed start.
    return any(map(text.__contains__, _MARKER_WORDS[name])) and bool(_MARKERS[name].search(text))


_FINDERS: dict[Way, Callable[[str], list[str]]] = {
    "defines": _DEFINED.findall,
    "extends": _bases,
    "renames": _renamed,
    "writes": _written,
    "writes-from-outside": lambda text: _written(text.replace("self.", "self")),
    "globals": lambda text: _WORD.findall(" ".join(_GLOBAL.findall(text))),
    "passes": lambda text: ["lifespan"] if _LIFESPAN.search(text) else [],
    "imports": _IMPORTED.findall,
    "marks": lambda text: [name for name in _MARKS if has_mark(text, name)],
    "hands-on": lambda text: _HANDED_ON.findall(text) + _reached_indirectly(text),
    "uses": _words,
    "calls": lambda text: _backwards(_CALLED, text) + _DECORATOR.findall(text),
}


def normalised(text: str) -> str:
    """`text` with identifiers as Python compares them."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text)


def mentioned(way: Way, text: str) -> list[str]:
    """The names that normalised text mentions in one way."""
    return sorted(set(_FINDERS[way](text)))
