"""Reading what a framework's call says in its options: claims, hooks and lists of tools."""

from collections.abc import Iterator

from flake8_effects.catalog.model import Argument, Spelling, Word
from flake8_effects.inference.domain import containers as c
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import elements_of, join, join_all
from flake8_effects.inference.domain.terms import Terms
from flake8_effects.inference.libraries import conditions
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.objects import attributes, comparison
from flake8_effects.inference.solver.arguments import Args

_SAFE_VERBS = frozenset({"GET", "HEAD"})


def _with_args(call: Invocation, args: Args) -> Invocation:
    return Invocation(call.frame, call.entry, call.label, call.receiver, args, call.at)


def _kept_by(atom: Atom | None) -> k.ToolObject | None:
    """A server's tools and defaults."""
    return v.only(atom.held, k.ToolObject) if type(atom) is k.LibraryObject else None


def with_defaults(call: Invocation) -> Invocation:
    """The call, with the options that it inherits from the server or router that it is on."""
    args, keywords = call.args, dict(call.args.keywords)
    kept = _kept_by(call.receiver)
    defaults = v.only(kept.attributes, k.Mapping) if kept else None
    for key, default in defaults.entries().items() if defaults else ():
        name = str(key)
        own = v.given(keywords.get(name, ()))
        table, listed = v.only(default, k.Mapping), v.only(default, k.Sequence)
        if own and table:
            keywords[name] = (c.updated(table, own),)
        else:
            keywords[name] = join(default, own) if listed else own or default
    return _with_args(call, Args(args.items, keywords, args.more, args.form))


def keeping_options(call: Invocation, tools: Value) -> Value | None:
    """A server that remembers its tools and its defaults. None where there is none to return."""
    if "." not in call.entry.returns.name:
        return None
    kept = {name: call.args.get(None, name) for name in call.entry.registrar.inherited}
    kept = {name: value for name, value in kept.items() if value}
    held = k.ToolObject(None, tools, (c.of_keywords(kept, ()),))
    name = call.frame.solver.catalog.canonical(call.entry.returns.name)
    return (k.LibraryObject(name, (held,)),) if kept or tools else None


def all_given(call: Invocation, arguments: tuple[Argument, ...]) -> Value:
    return join_all(v.given(call.find(argument)) for argument in arguments)


def flattened(value: Value) -> Value:
    """With each list opened, and each server in place of the tools that it holds."""
    found: list[Atom] = []
    for atom in v.given(value):
        if type(atom) is k.Sequence:
            found += flattened(elements_of(atom.items))
        else:
            found += flattened(kept.handler) if (kept := _kept_by(atom)) else (atom,)
    return tuple(dict.fromkeys(found))


def hooks_in(call: Invocation) -> Value:
    """An option that takes a function often takes a flag or a message too."""
    given = flattened(all_given(call, call.entry.registrar.hooks))
    return tuple(atom for atom in given if not isinstance(atom, k.Scalar))


def safety_of(call: Invocation) -> str:
    """What a handler is, if its protocol calls it safe."""
    if call.entry.registrar.safe:
        return call.entry.registrar.safe
    default = v.constant(str(call.entry.options.get("method", "")))
    given = call.role("verb")
    verbs = join(flattened(given), default if given != v.given(given) else ())
    texts = [(v.only_text((atom,)) or "").upper() for atom in verbs]
    return "a GET handler" if texts and _SAFE_VERBS.issuperset(texts) else ""


def said_in(call: Invocation) -> Iterator[tuple[Spelling, Terms]]:
    """The claims that a call makes. Doubt counts for approval, and against any other word."""
    for claim in call.entry.registrar.claims:
        seen = _within(call, claim.within) if claim.within else call
        answers = [conditions.holds(seen, each) for each in claim.when]
        answers += [_negated(conditions.holds(seen, each)) for each in claim.unless]
        only, among, sparing = (_names(seen, a) for a in (claim.only, claim.among, claim.sparing))
        if None in (only, among, sparing):
            answers.append(None)
        if False in answers or (None in answers and claim.says is not Word.APPROVAL):
            continue
        listed = only if claim.only and only is not None else among or ("*",)
        yield (
            claim,
            Terms(call.entry.registrar.model, (claim.says,), only=listed, sparing=sparing or ()),
        )


def _negated(answer: bool | None) -> bool | None:
    return None if answer is None else not answer


def _within(call: Invocation, argument: Argument) -> Invocation:
    given = v.given(call.find(argument))
    table = v.only(given, k.Mapping)
    if table is None:
        return _with_args(call, Args(more=v.ANYTHING if given else ()))
    entries = {str(key): value for key, value in table.entries().items()}
    return _with_args(call, Args((), entries, table.other_values))


def _names(call: Invocation, argument: Argument | None) -> tuple[str, ...] | None:
    """A list's items, or the keys under which a dict is not false. None where they are computed."""
    names: list[str | None] = []
    for atom in flattened(call.find(argument)) if argument else ():
        if type(atom) is k.Mapping and not atom.other_values:
            names += [str(key) for key, held in atom.entries().items() if _may_be_true(call, held)]
        else:
            names.append(v.only_text((atom,)))
    return None if None in names else tuple(filter(None, names))


def _may_be_true(call: Invocation, value: Value) -> bool:
    return any(comparison.truth(call.frame, atom) is not False for atom in v.given(value))


def without_opt_outs(call: Invocation, tools: Value, names: frozenset[str]) -> Value:
    """The tools that set none of these attributes."""

    def opts_out(tool: Atom) -> bool:
        found = (attributes.read(call.frame, (tool,), name, call.at) for name in names)
        return any(not atom.marks & m.UNTYPED for value in found for atom in value)

    return tuple(tool for tool in tools if not opts_out(tool))
