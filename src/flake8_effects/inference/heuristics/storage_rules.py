"""Which changes to files and databases are housekeeping."""

from flake8_effects.catalog import housekeeping_names
from flake8_effects.catalog.behaviours import BEHAVIOURS, CREATED_IF_MISSING
from flake8_effects.catalog.holes import CHOSEN, TEMP, TEXT
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom
from flake8_effects.inference.domain.strings import texts_in
from flake8_effects.inference.heuristics import named_paths
from flake8_effects.inference.heuristics.excuses import Excuses, Ruling, excused
from flake8_effects.inference.solver.facts import FileChange
from flake8_effects.results import Behaviour, Housekeeping, Qualifier
from flake8_effects.taxonomy import Effect, SideEffectClass

_CACHES = Housekeeping.CACHES
_PICKED = Qualifier.CHOSEN_TARGET | Qualifier.CHOSEN_FOLDER | Qualifier.RANDOM_TARGET
_OWNER_ONLY = (0o600, 0o700)
_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/tty")


def recast(name: str, rule: str, behaviour: Behaviour) -> Behaviour:
    """As one of the catalog's kinds of housekeeping, which destroy nothing."""
    return BEHAVIOURS[name]._replace(targets=behaviour.targets, rule=rule)


def by_its_path(behaviour: Behaviour, change: FileChange, excuses: Excuses) -> Behaviour:
    path = change.path
    if change.operation == "mkdir" and excuses.lacks_a_path:
        made = recast("make-folder", "folder-behind-a-check", behaviour)
        behaviour = made._replace(qualifiers=made.qualifiers | behaviour.qualifiers & _PICKED)
    if path is None:
        return behaviour
    texts = texts_in((path,))
    if all(text in _STREAMS for text in texts) and not change.takes_a_real_file:
        return recast("log", "standard-stream", behaviour)
    if path.marks & m.COMMON and Effect.DESTRUCTIVE in behaviour.effects:
        # Other programs keep their files there too, so only a name says that it is ours.
        if path.marks & m.RANDOM or all(v.is_exact_text(text[-1:]) for text in texts):
            return perhaps_temporary("own-file-in-common-folder", behaviour)
    elif path.marks & m.TEMPORARY and not change.takes_a_real_file:
        if change.operation == "link":  # what is written there later reaches the original
            return perhaps_temporary("link-in-temporary-folder", behaviour)
        if any(CHOSEN in text for text in texts):  # `..` and `/` lead anywhere
            return perhaps_temporary("chosen-name-in-temporary-folder", behaviour)
        if change.may_escape:
            return perhaps_temporary("archive-in-temporary-folder", behaviour)
        return _temporary(behaviour, change, path)
    elif path.marks & m.SCRATCH and not change.takes_a_real_file:
        return recast("log", "model", behaviour)
    if (
        behaviour.housekeeping is Housekeeping.FOLDERS
        and behaviour.qualifiers & Qualifier.CHOSEN_FOLDER
    ):
        return excused("chosen-folder", Housekeeping.FOLDERS, behaviour, is_listed=True)
    return behaviour


def _temporary(behaviour: Behaviour, change: FileChange, path: Atom) -> Behaviour:
    if any(".." in text.split("/") for text in texts_in((path,))):
        return perhaps_temporary("lasting-temporary-file", behaviour)
    if path.inner & m.RANDOM:
        return recast("temporary-file", "unique-temporary-file", behaviour)
    if not path.marks & (m.COMMON | m.SHARED):
        # A descriptor or an open file has no path to go by, and its opening is judged.
        is_open = type(path) is k.Number or path.marks & m.OPENED
        is_plain = is_open or texts_in((path,)) == ["/dev/null"]
        return recast("temporary-file", "model" if is_plain else "temporary-file", behaviour)
    # It is there for the next call, and in the common folder it may be another program's.
    is_named = all(v.is_exact_text(text[1:]) for text in texts_in((path,)))
    if change.stores_input or not is_named or Effect.DESTRUCTIVE in behaviour.effects:
        return perhaps_temporary("lasting-temporary-file", behaviour)
    if behaviour.housekeeping is Housekeeping.FOLDERS:
        return recast("temporary-file", "model", behaviour)
    return recast("temporary-file", "fixed-temporary-file", behaviour)


def perhaps_temporary(rule: str, behaviour: Behaviour) -> Behaviour:
    made = recast("temporary-file", rule, behaviour)
    return excused(rule, Housekeeping.TEMPORARY_FILES, made, is_listed=True)


def is_temporary(change: FileChange) -> bool:
    if change.path is None or change.path.marks & m.COMMON:
        return False
    return all(text.startswith(TEMP) for text in texts_in((change.path,)))


def is_nameless(change: FileChange) -> bool:
    """Whether it is to one file, of whose path nothing is known but that no caller gave it."""
    if change.path is None or not change.is_one_file or change.path.inner & m.INPUT:
        return False
    return not any(text.strip(v.HOLES) for text in texts_in((change.path,)))


def _overridden_default(change: FileChange, others: list[FileChange]) -> Housekeeping | None:
    """The kind of a default path, where a setting can put the same file in another place."""
    if change.path is None:
        return None
    (text, *more) = texts_in((change.path,))
    if more or not text.startswith(TEXT):
        return None
    ending = text.lstrip(TEXT)
    defaults = (each for other in others if other.path for each in texts_in((other.path,)))
    kinds = (housekeeping_names.kind_of_storage(each) for each in defaults if each.endswith(ending))
    return next(filter(None, kinds), None)


def with_an_excuse(
    behaviour: Behaviour,
    change: FileChange | None,
    others: list[FileChange],
    excuses: Excuses,
    is_a_tally: bool,
) -> Behaviour:
    """For a change that is not proven. `others` are the paths that its call may be given."""
    qualifiers = behaviour.qualifiers
    is_local = behaviour.side_effect_class is SideEffectClass.MUTATES_LOCAL
    if qualifiers & Qualifier.CHOSEN_FOLDER:
        return behaviour._replace(rule="")
    is_a_file = change is not None and change.path is not None
    if behaviour.rule == CREATED_IF_MISSING and is_local:
        return excused(CREATED_IF_MISSING, _CACHES, behaviour, is_listed=not is_a_file)
    ruling = _telling_target(behaviour, change)
    if not ruling and is_local and change and (kind := _kind_of_database(behaviour, change)):
        ruling = "target-name", kind
    if not ruling and change and (kind := _overridden_default(change, others)):
        ruling = "default-name", kind
    if not ruling and is_local:
        ruling = (
            _telling_shape(behaviour, change, excuses, is_a_tally) if change and is_a_file else None
        )
        ruling = ruling or _telling_place(behaviour, change, excuses, is_a_file)
    if ruling is None:
        return behaviour
    return excused(*ruling, behaviour, is_listed=ruling[1] is Housekeeping.CREDENTIALS)


def _telling_target(behaviour: Behaviour, change: FileChange | None) -> Ruling:
    changed = [each for each in behaviour.targets if each.access in ("write", "delete")]
    if not changed or any(each.kind not in ("file", "table") for each in changed):
        return None
    kinds = [housekeeping_names.kind_of_storage(each.name) for each in changed]
    if not all(kinds) and change and change.path:
        named = filter(None, map(housekeeping_names.kind_of_storage, change.written_as))
        kinds = [next(named, None) or named_paths.kind_of(change.path)]
    return ("target-name", kinds[0]) if kinds[0] and all(kinds) else None


def _kind_of_database(behaviour: Behaviour, change: FileChange) -> Housekeeping | None:
    """Only the file's own name counts: databases of all kinds are kept in cache folders."""
    names = [path.rpartition("/")[2] for path in change.databases if path.strip(v.HOLES)]
    is_a_table = bool(behaviour.targets) and all(t.kind == "table" for t in behaviour.targets)
    kinds = set(map(housekeeping_names.kind_of_storage, names))
    if not is_a_table or len(kinds) != 1 or any(CHOSEN in path for path in change.databases):
        return None
    kind = kinds.pop()
    is_recorded = kind is Housekeeping.TELEMETRY and Effect.DESTRUCTIVE not in behaviour.effects
    return kind if kind is _CACHES or is_recorded else None


def _telling_shape(
    behaviour: Behaviour, change: FileChange, excuses: Excuses, is_a_tally: bool
) -> Ruling:
    is_private = all(type(a) is k.Number and a.literal in _OWNER_ONLY for a in change.mode)
    if (
        change.operation == "chmod"
        and is_private
        and not behaviour.qualifiers & Qualifier.CHOSEN_TARGET
    ):
        return "private-mode", Housekeeping.FOLDERS
    if excuses.is_on_error and change.is_one_file:
        return "error-path", Housekeeping.LOGGING
    if change.stores_input or Effect.DESTRUCTIVE in behaviour.effects:
        return None
    if excuses.lacks_a_path:
        return CREATED_IF_MISSING, _CACHES
    return ("tally", Housekeeping.COUNTERS) if is_a_tally else None


def _telling_place(
    behaviour: Behaviour, change: FileChange | None, excuses: Excuses, is_a_file: bool
) -> Ruling:
    is_chosen = not is_a_file and behaviour.qualifiers & Qualifier.CHOSEN_TARGET
    stores_input = is_chosen or (change and change.stores_input)
    if stores_input or Effect.DESTRUCTIVE in behaviour.effects:
        return None
    if excuses.is_on_error and not any(
        each.kind in ("file", "table") for each in behaviour.targets
    ):
        return "error-path", _CACHES  # starting what could not be reached, or stopping what hangs
    if excuses.filling:
        return "set-up-once", _CACHES
    if not excuses.named:
        return None
    # What goes into the file counts against its opening, which is judged by itself.
    is_open = change and change.path and change.path.marks & (m.OPENED | m.OWNED) == m.OPENED
    return "open-handle" if is_open else "function-name", excuses.named
