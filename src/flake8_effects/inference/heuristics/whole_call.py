"""A second look at housekeeping, once all that a function does and answers is known."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import starmap

from flake8_effects.catalog import housekeeping_names
from flake8_effects.catalog.behaviours import CREATED_IF_MISSING
from flake8_effects.catalog.names import name_says
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain.atom import Atom
from flake8_effects.inference.heuristics import side_work
from flake8_effects.inference.heuristics.excuses import excused, unexcused
from flake8_effects.inference.heuristics.pacing import reads_only_the_age
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.symbols.scopes import FunctionScope, Scope
from flake8_effects.results import Access, Behaviour, Housekeeping, Qualifier
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Expression
from flake8_effects.syntax.queries import leaf_statements
from flake8_effects.taxonomy import Effect

_BY_NAME = ("target-name", "default-name", "function-name")
_IF_ON_THE_SIDE = (
    *_BY_NAME,
    "same-state",
    "transient",
    "tally",
    "seen-set",
    "stamped",
    "refresh",
    "timestamp",
    "set-up-once",
    CREATED_IF_MISSING,
)
_IF_NO_INPUT_IS_KEPT = ("function-name", "tally", "set-up-once", CREATED_IF_MISSING)
_COUNTING = ("counter", "countdown")
_TAKES_OR_KEEPS = Qualifier.ALTERS | Qualifier.CHOSEN_TARGET | Qualifier.OVERWRITES


@dataclass
class WholeCall:
    subject: Scope
    answer: set[Atom] = field(default_factory=set)
    reads: set[tuple[str, Scope]] = field(default_factory=set)  # state's last name, and its reader
    given_input: set[str] = field(default_factory=set)  # files that the caller's input went into
    made: set[bool] = field(default_factory=set)  # `has_a_path`, of each temporary file
    behaviours: Collection[Behaviour] = ()
    memory: set[tuple[str, Access]] = field(default_factory=set)
    tended: dict[str, Housekeeping] = field(
        default_factory=dict
    )  # memory, where some change is excused

    def take_in(self, behaviours: Collection[Behaviour]) -> None:
        self.behaviours = behaviours
        for behaviour in behaviours:
            for kind, name, access, *_ in behaviour.targets:
                if kind == "memory" and name != "{}":
                    self.memory.add((name, access))
                    if behaviour.housekeeping:
                        self.tended.setdefault(name, behaviour.housekeeping)

    def _by_its_neighbours(self, behaviour: Behaviour) -> Behaviour:
        """For a change to memory in which the caller has no part."""
        name = behaviour.targets[0].name
        if name in self.tended:
            return excused("same-state", self.tended[name], behaviour, is_listed=False)
        if {(name, "write"), (name, "delete")} <= self.memory:
            return excused("transient", Housekeeping.COUNTERS, behaviour, is_listed=False)
        return behaviour

    def reconsidered(self, behaviour: Behaviour) -> Behaviour:
        if (
            not behaviour.rule
            and behaviour.targets
            and behaviour.qualifiers & ~Qualifier.ALTERS == Qualifier.IN_MEMORY
        ):
            behaviour = self._by_its_neighbours(behaviour)
        rule = behaviour.rule
        names = [target.name for target in behaviour.targets if target.access != "read"]
        if not rule:
            return behaviour
        if behaviour.housekeeping and not behaviour.qualifiers & Qualifier.GUESSED:
            is_done = _says_only_done(self.subject)
            if doubt := side_work.doubt(behaviour, self.behaviours, self.made, is_done):
                return excused(doubt, behaviour.housekeeping, behaviour, is_listed=True)
        if rule == "rate-limiter" and not all(starmap(reads_only_the_age, self._readers(names))):
            rule, behaviour = (
                "timestamp",
                excused("timestamp", Housekeeping.COUNTERS, behaviour, is_listed=True),
            )
        if rule in (*_COUNTING, "count-on-a-record", "tally") and self._readers(names):
            if any(map(_shows_a_tally, self.answer)):
                return unexcused(behaviour)
            if rule in _COUNTING:  # it may still decide what the answer is
                return excused("tally", Housekeeping.COUNTERS, behaviour, is_listed=True)
        if rule in _COUNTING and self._may_count_for_itself(behaviour):
            return excused("tally", Housekeeping.COUNTERS, behaviour, is_listed=True)
        is_on_disk = not behaviour.qualifiers & Qualifier.IN_MEMORY
        if is_on_disk and rule in _IF_NO_INPUT_IS_KEPT and not self.given_input.isdisjoint(names):
            return unexcused(behaviour)
        return (
            unexcused(behaviour)
            if rule in _IF_ON_THE_SIDE and self._is_the_work(behaviour)
            else behaviour
        )

    def _may_count_for_itself(self, behaviour: Behaviour) -> bool:
        """Counting may be its work, or use something up."""
        counted = (each.targets for each in self.behaviours if each.rule == "counter")
        return _says_only_done(self.subject) or behaviour.targets not in counted

    def _readers(self, targets: list[str]) -> list[tuple[Scope, str]]:
        wanted = {each.rpartition(".")[2] for each in targets}
        return [(scope, name) for name, scope in self.reads if name in wanted]

    def _is_the_work(self, behaviour: Behaviour) -> bool:
        subject = self.subject
        if not isinstance(subject, FunctionScope) or subject.form.is_generator:
            return False
        replies = _replies(subject)
        if not replies:
            return True
        is_weighty = (
            behaviour.qualifiers & _TAKES_OR_KEEPS or Effect.DESTRUCTIVE in behaviour.effects
        )
        if is_weighty and len(replies) == 1 and _only_acknowledges(subject, replies[0]):
            return True
        return behaviour.rule in _BY_NAME and _is_named_for(subject, behaviour)


@memoised
def _shows_a_tally(atom: Atom) -> bool:
    if not atom.inner & m.TALLY or isinstance(atom, k.Vague | k.LibraryObject):
        return False
    return isinstance(atom, k.Scalar) or any(_shows_a_tally(a) for part in atom.parts for a in part)


@memoised
def _replies(scope: FunctionScope) -> list[Expression]:
    """What a function returns when all goes well."""
    statements = [statement for _, statement in scope.statements]
    handlers = [h for each in statements if type(each) is forms.Try for h in each.handlers]
    failing = {leaf for h in handlers for top in h.body for leaf in leaf_statements(top)}
    returns = [each for each in statements if type(each) is forms.Return and each not in failing]
    return [each.value for each in returns if each.value]


@memoised
def _says_only_done(subject: Scope) -> bool:
    if not isinstance(subject, FunctionScope) or subject.form.is_generator:
        return False
    return all(_only_acknowledges(subject, reply) for reply in _replies(subject))


def _only_acknowledges(scope: FunctionScope, reply: Expression) -> bool:
    match reply:
        case forms.Const(value=value):
            return value is None or isinstance(value, str | bool)
        case forms.Dict():
            return all(_only_acknowledges(scope, entry.value) for entry in reply.entries)
        case forms.FString():
            return all(
                isinstance(part, str) or _only_acknowledges(scope, part.value)
                for part in reply.parts
            )
    return type(reply) is forms.Name and scope.form.locals.get(reply.id) == 0


def _is_named_for(subject: Scope, behaviour: Behaviour) -> bool:
    """The work of `clear_cache` or `login` is what others do on the side."""
    says = name_says(subject.name)
    if behaviour.housekeeping is Housekeeping.CREDENTIALS and housekeeping_names.is_signing_in(
        subject.name
    ):
        return not housekeeping_names.reads_about_signing_in(subject.name)
    is_on_the_side = behaviour.housekeeping in (
        Housekeeping.LOGGING,
        Housekeeping.TELEMETRY,
        Housekeeping.TEMPORARY_FILES,
    )
    return says in ("mutates", "destroys") and not is_on_the_side
