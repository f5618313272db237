"""What a modelled call does, where its arguments decide."""

import re
from collections.abc import Callable, Iterator

from flake8_effects.catalog import names
from flake8_effects.catalog.behaviours import BEHAVIOURS
from flake8_effects.catalog.holes import SPLAT, TEXT
from flake8_effects.catalog.modes import classify_flags, classify_mode
from flake8_effects.inference import argv, conditions, expressions, guards, library, mutation
from flake8_effects.inference import containers as c
from flake8_effects.inference import values as v
from flake8_effects.inference.frame import Args, Frame
from flake8_effects.inference.invocation import Invocation
from flake8_effects.inference.joins import elements_of, join_all
from flake8_effects.inference.texts import concatenate, only_chosen_holes, plain, text_of
from flake8_effects.inference.values import Atom, Value
from flake8_effects.results import Behaviour, Qualifier
from flake8_effects.taxonomy import Effect, SideEffectClass

_CHOSEN = Qualifier.CHOSEN_HOST | Qualifier.CHOSEN_TARGET
_MUTATING = (SideEffectClass.MUTATES_LOCAL, SideEffectClass.MUTATES_EXTERNAL)
_HOUSEKEEPING = BEHAVIOURS["housekeeping"]
_CHANGES_METADATA = re.compile(r"chmod|chown|utime|xattr|chflags|unlink|remove|rename")
_OTHER_DATABASES = re.compile(r"\b(attach|vacuum)\b|\w\.\w", re.IGNORECASE)
_MAX_BODIES = 12
Body = dict[str, str] | str | None


def note_behaviours(call: Invocation) -> None:
    for name in call.entry.does:
        found = _CLASSIFIERS[name](call) if name in _CLASSIFIERS else (BEHAVIOURS[name],)
        for behaviour in found:
            for each in _on_target(call, _on_host(call, behaviour)):
                if each.side_effect_class is not SideEffectClass.PURE:
                    call.frame.note(each, call.label, call.at)


def _texts(value: Value) -> list[str]:
    return [atom.tag for atom in text_of(value)]


def _with(behaviour: Behaviour, qualifiers: Qualifier) -> Behaviour:
    return behaviour._replace(qualifiers=behaviour.qualifiers | qualifiers)


def _urls(call: Invocation) -> list[str]:
    """Where a call goes: its URL, after any base URL that its client keeps."""
    given, receiver = call.given("url"), call.receiver
    base = receiver.parts[1] if receiver and receiver.kind == v.LIBRARY else ()
    if not base or given == (receiver,):
        return _texts(given)
    urls = text_of(given) if given else v.constant("")
    relative = tuple(url for url in urls if "://" not in url.tag)
    whole = [url.tag for url in urls if url not in relative]
    return whole + (_texts(concatenate([base, v.constant("/"), relative])) if relative else [])


def _on_host(call: Invocation, behaviour: Behaviour) -> Behaviour:
    if not call.given("url") or not v.marks_within(call.given("url")) & v.INPUT:
        return behaviour
    from flake8_effects.catalog.http import host_is_open

    if any(host_is_open(only_chosen_holes(url)) for url in _urls(call)):
        behaviour = _with(behaviour, Qualifier.CHOSEN_HOST)
    return _with(behaviour, Qualifier.CHOSEN_TARGET)


def scratch_marks(frame: Frame, atom: Atom) -> int:
    """SCRATCH for a type, such as a lock, whose constructor marks it so."""
    if atom.kind != v.LIBRARY:
        return 0
    owner, _, name = atom.tag.rpartition(".")
    return v.SCRATCH * any("scratch" in m.marks for m in frame.solver.catalog.calls(owner, name))


def _on_target(call: Invocation, behaviour: Behaviour) -> Iterator[Behaviour]:
    """A write is what its target makes it."""
    if behaviour.side_effect_class not in _MUTATING:
        yield behaviour
        return
    is_mkdir = call.entry.options.get("intrinsic") == "mkdir"
    if is_mkdir and guards.FOLDER in call.frame.setting.missing:
        behaviour = _HOUSEKEEPING
    targets = call.given("target")
    if not targets or behaviour.side_effect_class is SideEffectClass.MUTATES_EXTERNAL:
        is_chosen = "target" not in call.entry.arguments and "url" not in call.entry.arguments
        is_chosen = (
            is_chosen and call.entry.does[0] in BEHAVIOURS and bool(call.args.derived() & v.INPUT)
        )
        is_chosen = is_chosen or bool(v.marks_within(targets) & v.INPUT)
        yield _with(behaviour, Qualifier.CHOSEN_TARGET) if is_chosen else behaviour
        return
    for target in targets:
        if library.is_of_type(call.frame, target, ("io.Buffer",)):
            if target.marks & v.OWNED:
                form = call.form_of(call.entry.arguments["target"]) or ["name", "a buffer"]
                mutation.note_change(call.frame, target.marks, form, call.at, how="write")
        elif target.marks & v.COMMON and Effect.DESTRUCTIVE in behaviour.effects:
            # Other programs keep their files there too, so only a name says that it is ours.
            is_named = all(v.is_exact_text(text[-1:]) for text in _texts((target,)))
            is_ours = target.marks & v.RANDOM or is_named
            yield _with(_HOUSEKEEPING, Qualifier.GUESSED) if is_ours else behaviour
        elif target.marks & (v.TEMPORARY | v.SCRATCH) and not _moves_a_real_file(call):
            yield _HOUSEKEEPING
        elif not (target.marks & v.OPENED and _writes_to_a_handle(call)) or target.marks & v.OWNED:
            chosen = Qualifier.CHOSEN_TARGET if target.inner & v.INPUT else Qualifier.NONE
            if chosen and any(
                v.CHOSEN in text.rpartition("/")[0] or text[:1] == v.CHOSEN
                for text in _texts((target,))
            ):
                chosen |= Qualifier.CHOSEN_FOLDER
            yield _with(
                behaviour, chosen | (Qualifier.RANDOM_TARGET if target.inner & v.RANDOM else 0)
            )


def _writes_to_a_handle(call: Invocation) -> bool:
    """Content needs a handle that was opened to write; a file's mode or owner does not."""
    return not _CHANGES_METADATA.search(call.label)


def _moves_a_real_file(call: Invocation) -> bool:
    """A move into a temporary place still takes its source away."""
    return not all(atom.marks & v.TEMPORARY for atom in call.given("source"))


def _open(call: Invocation) -> list[Behaviour]:
    modes = _texts(call.given("mode")) if call.given("mode") else []
    absent = len(call.given("mode")) < len(call.role("mode"))
    return [classify_mode(plain(mode)) for mode in modes + ["r"] * absent]


def _os_open(call: Invocation) -> list[Behaviour]:
    texts = [plain(text).split("|") for text in _texts(call.given("flags"))]
    return [
        classify_flags([f if f.startswith("O_") or f == "0" else TEXT for f in flags])
        for flags in texts
    ]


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


def _http(call: Invocation) -> Iterator[Behaviour]:
    from flake8_effects.catalog.http import classify_http

    default = call.entry.options.get("method")
    verbs, body = call.role("verb"), call.role("body")
    requests = [a for a in call.given("url") if a.kind == v.LIBRARY and a.parts[0]]
    for request in (held for atom in requests for held in atom.parts[0] if held.kind == v.SEQ):
        verbs, body = request.parts[0], join_all([request.parts[1], v.present(body)])
    sent = tuple(atom for atom in body if atom.kind not in (v.ABSENT, v.NONE))
    texts = (
        _texts(named)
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
        if verb == "POST" and urls == [TEXT] and names.name_says(call.frame.scope.name) == "reads":
            urls = ["/query"]  # the function's name is all that there is to go by
        for url in urls:
            for each in bodies(sent) or [None]:
                yield classify_http(plain(verb), plain(url), each)


def looks_like_a_read(frame: Frame, name: str, args: Args) -> bool:
    """Whether `post(path, ...)`, on a client with no model, is a search or the like."""
    from flake8_effects.catalog.http import classify_http

    if name != "post":
        return False
    sent = bodies(args.get(1, "json", "data")) or [None]
    urls = _texts(args.get(0, "url", "path"))
    found = [classify_http("POST", plain(url), body) for url in urls for body in sent]
    return not any(each.side_effect_class in _MUTATING for each in found)


def _statements(call: Invocation) -> Iterator[Behaviour]:
    if call.entry.does == ("cypher",):
        from flake8_effects.catalog.cypher import classify_cypher as classify
    else:
        from flake8_effects.catalog.sql import classify_sql as classify

    receiver = call.receiver
    read_only = "read-only" in call.entry.marks or bool(receiver and receiver.marks & v.READ_ONLY)
    given = [elements_of(a.parts) if a.kind == v.SEQ else (a,) for a in call.given("statement")]
    for text in _texts(join_all(given)):
        found = classify(
            plain(text), server=bool(call.entry.options.get("server")), read_only=read_only
        )
        is_own = receiver and receiver.marks & (v.TEMPORARY | v.OWNED) == v.TEMPORARY
        is_own = is_own and not _OTHER_DATABASES.search(text)
        yield from (
            _HOUSEKEEPING if is_own and each.side_effect_class in _MUTATING else each
            for each in found
        )


def _command(call: Invocation) -> Iterator[Behaviour]:
    programs = call.frame.solver.catalog.programs
    for line in _command_lines(call):

        def classify(
            convert: Callable[[str], str], line: str | argv.Words = line
        ) -> list[Behaviour]:
            if isinstance(line, str):
                return programs.shell(convert(line))
            return programs.argv(tuple(map(convert, line)))

        found = classify(plain)
        chosen = Qualifier.NONE
        if any(each.qualifiers & _CHOSEN for each in found) and v.CHOSEN in "".join(line):
            for each in classify(lambda text: text.replace(TEXT, "x").replace(v.CHOSEN, TEXT)):
                chosen |= each.qualifiers & _CHOSEN
        for each in found:
            each = each._replace(qualifiers=each.qualifiers & ~_CHOSEN | each.qualifiers & chosen)
            if each.side_effect_class is SideEffectClass.MUTATES_LOCAL and _ends_in_temporary(call):
                each = _with(each, Qualifier.HOUSEKEEPING | Qualifier.GUESSED)
            yield _remote(each) if call.entry.options.get("server") else each


def _ends_in_temporary(call: Invocation) -> bool:
    """Where a command's last operand is a temporary place, that is likely what it writes."""
    lasts = [
        atom.parts[-1] if atom.kind == v.SEQ and atom.parts else ()
        for atom in call.given("command")
    ]
    return bool(lasts) and all(
        last and all(a.marks & (v.TEMPORARY | v.COMMON) == v.TEMPORARY for a in last)
        for last in lasts
    )


def _remote(behaviour: Behaviour) -> Behaviour:
    effects = tuple(sorted({*behaviour.effects, Effect.NETWORK}, reverse=True))
    is_mutation = behaviour.side_effect_class in _MUTATING
    kind = SideEffectClass.MUTATES_EXTERNAL if is_mutation else behaviour.side_effect_class
    return behaviour._replace(effects=effects, side_effect_class=kind)


def _command_lines(call: Invocation) -> Iterator[str | argv.Words]:
    """Shell text, or argv."""
    options, argument = call.entry.options, call.entry.arguments.get("command")
    if "program" in options or (argument and argument.keywords == ("*",)):
        yield from argv.command_lines(_words_by_argument(call))
        return
    answers = {
        conditions.truth(call.frame, a) if a.kind != v.ABSENT else False for a in call.role("shell")
    }
    in_shell = {True} if options.get("in-shell") else {True, False} if None in answers else answers
    for atom in call.given("command") or v.ANYTHING:
        if atom.kind == v.SEQ:
            lines = argv.command_lines(c.items_of(atom))
            yield from lines if False in in_shell else ()
            yield from (line[0].replace(SPLAT, TEXT) for line in lines if line and True in in_shell)
        else:
            yield from (
                text if shell else (text,)
                for text in _texts((atom,))
                for shell in sorted(in_shell, key=bool)
            )


def _words_by_argument(call: Invocation) -> c.Items:
    program, argument = call.entry.options.get("program"), call.entry.arguments.get("command")
    is_all = argument is not None and argument.keywords == ("*",)
    given = call.args.items if is_all else (call.given("command"),) if call.given("command") else ()
    if not program:
        return given
    words = [v.constant(str(program)), v.constant(call.label.rpartition(".")[2].replace("_", "-"))]
    for name, value in call.args.keywords.items():
        flag = ("-" if len(name) == 1 else "--") + name.replace("_", "-")
        if all(atom.kind <= v.BOOL or atom.kind == v.ABSENT for atom in value):
            words += [v.constant(flag)] * any(
                a.kind == v.BOOL and a.tag is not False for a in value
            )
        elif is_all:
            words.append(concatenate([v.constant(flag + "=" * (len(name) > 1)), text_of(value)]))
    words += [v.one(v.REPEAT, None, (v.ANY_TEXT,))] * bool(call.args.more)
    for item in given:
        is_list = bool(item) and all(atom.kind == v.SEQ for atom in item)
        words += expressions.items(call.frame, item, call.at) if is_list else (item,)
    return tuple(words)


def _message(call: Invocation) -> list[Behaviour]:
    return [names.classify_message(body) for body in bodies(call.given("body")) or [None]]


def _by_name(call: Invocation) -> Iterator[Behaviour]:
    for name in (
        _texts(call.given("verb")) if call.given("verb") else [call.label.rpartition(".")[2]]
    ):
        if not v.is_exact_text(name):
            yield BEHAVIOURS["runtime"]._replace(effects=(Effect.NETWORK,))
        else:
            yield BEHAVIOURS[names.REMOTE_BEHAVIOURS[names.name_says(name) or "reads"]]


_CLASSIFIERS: dict[str, Callable[[Invocation], Iterator[Behaviour] | list[Behaviour]]] = {
    "open": _open,
    "os-open": _os_open,
    "http": _http,
    "sql": _statements,
    "cypher": _statements,
    "command": _command,
    "message": _message,
    "by-name": _by_name,
}
