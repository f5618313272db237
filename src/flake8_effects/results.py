"""What the analysis finds, as plain data. Every later stage speaks in these terms."""

from enum import IntFlag, StrEnum, auto
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from flake8_effects.taxonomy import Effect, SideEffectClass, most_restrictive


class Qualifier(IntFlag):
    """Finer distinctions on a behaviour."""

    NONE = 0
    HOUSEKEEPING = auto()
    OVERWRITES = auto()  # may replace what its target held
    APPENDS = auto()  # adds to a file each time
    RANDOM_TARGET = auto()  # writes under a fresh random name
    CHOSEN_TARGET = auto()  # the caller picks what is written
    CHOSEN_FOLDER = auto()  # and not only its name
    CHOSEN_HOST = auto()  # the caller picks the host that is contacted
    IN_MEMORY = auto()  # changes an object or a variable
    ARGUMENT = auto()  # changes only what the caller passed in
    CHOSEN_KEY = auto()  # the caller picks which entry changes, but not what it holds
    GUESSED = auto()  # probably housekeeping: hints keep quiet about it, and are not verified
    # Each of these says why a behaviour's class is INDETERMINATE.
    RUNTIME = auto()  # a run-time command, statement, verb, mode or code, or an unknown program
    UNRESOLVED = auto()  # a call that cannot be resolved
    MUTATING_NAME = auto()  # unresolved, under a name that says it mutates
    PROBABLY_READS = auto()  # looks like a read: quiet, and never verified
    LIMIT = auto()  # needs a file that is broken, or passes a limit
    OPTION = auto()  # the caller's word can be an option that writes or runs something
    ALTERS = auto()  # updates, stops or revokes what is there, and need not do the same twice
    FILE_CONTENTS = auto()  # reads what a file holds, and nothing else that varies
    OPEN_HOST = auto()  # the caller gives a path or a port, in a place where a host would do too
    ASSUMED_IDEMPOTENT = auto()
    ASSUMED_ADDITIVE = auto()
    UNGUARDED = auto()  # also happens under the condition for which its function is read-only
    UNCERTAIN = auto()  # a read that may not happen, or of state that may never change
    AT_WORST_LOCAL = auto()  # it changes something on this host, or nothing

    if not TYPE_CHECKING:  # A flag's own operators are ten times slower than a look-up.
        __and__, __or__ = cache(IntFlag.__and__), cache(IntFlag.__or__)


class Housekeeping(StrEnum):
    """The kinds of change that are not a tool's work."""

    LOGGING = "logging"
    TELEMETRY = "telemetry"
    CACHES = "caches"
    COUNTERS = "counters"
    TEMPORARY_FILES = "temporary-files"
    FOLDERS = "folders"
    CREDENTIALS = "credentials"


TargetKind = Literal["file", "host", "program", "table", "memory", "variable"]
Access = Literal["read", "write", "delete", "run"]


class Target(NamedTuple):
    """What a behaviour touches."""

    kind: TargetKind
    name: str  # with `{}` for each part that is not known
    access: Access
    chosen: bool = False  # whether the caller picks it
    detail: str = ""  # for a host, the verb and the path


class Behaviour(NamedTuple):
    """What one call does, on both axes."""

    effects: tuple[Effect, ...]  # those that are proven, in PRECEDENCE order
    side_effect_class: SideEffectClass
    qualifiers: Qualifier = Qualifier.NONE
    # Whether effects above the proven ones are possible.
    open_ended: bool = False
    # A few words for messages, such as "git push" or "DELETE FROM".
    detail: str = ""
    targets: tuple[Target, ...] = ()
    housekeeping: Housekeeping | None = None  # its kind, whether proven or guessed
    rule: str = ""  # the name of the rule that took it for housekeeping, or excused it

    @property
    def is_a_command(self) -> bool:
        return Effect.EXECUTE in self.effects or Effect.SPAWN in self.effects

    @property
    def is_at_worst_local(self) -> bool:
        """Whether all that is in doubt is if something on this host is changed."""
        is_untold = self.side_effect_class is SideEffectClass.INDETERMINATE
        return is_untold and bool(self.qualifiers & Qualifier.AT_WORST_LOCAL)


MUTATING = (SideEffectClass.MUTATES_LOCAL, SideEffectClass.MUTATES_EXTERNAL)


def qualified(behaviour: Behaviour, qualifiers: Qualifier) -> Behaviour:
    return behaviour._replace(qualifiers=behaviour.qualifiers | qualifiers)


class Step(NamedTuple):
    """One call on the way from a function to what it does. Paths here are absolute."""

    path: str
    line: int
    column: int  # 0-based, in code points
    call: str


class Place(NamedTuple):
    """A step whose position is relative to its unit, so that moving a function leaves it alone."""

    path: str
    unit: str
    at: int
    call: str


class RawFinding(NamedTuple):
    behaviour: Behaviour
    chain: tuple[Place, ...]


class Finding(NamedTuple):
    """A behaviour that a function reaches, with the shortest chain of calls to it.

    The last step is the call that has the behaviour. For a LIMIT, its `call` is the path of the
    file that is needed, and the behaviour's `detail` is the cause.
    """

    behaviour: Behaviour
    chain: tuple[Step, ...]
    # Where the way leads through a dependency, all of it. `chain` has only the project's steps.
    through: tuple[Step, ...] = ()

    @property
    def is_in_dependency(self) -> bool:
        """Whether `chain` ends on a call into the dependency that has the behaviour."""
        return bool(self.through) and self.through[-1] != self.chain[-1]

    def has(self, qualifiers: Qualifier) -> bool:
        return bool(int.__and__(self.behaviour.qualifiers, qualifiers))  # a flag's `&` is slow


class Ground(NamedTuple):
    """Something besides the project's code and the built-in models that a verdict rests on."""

    kind: Literal["assume", "model", "tolerate", "dependency"]
    name: str  # the file of a comment or a model, an entry of `tolerate`, or a distribution
    line: int = 0  # of a comment
    detail: str = ""  # a model's entry, or a distribution's version


class Tolerated(NamedTuple):
    finding: Finding
    entries: tuple[str, ...]  # those of `tolerate` that cover it


class Inference(NamedTuple):
    """All that a function reaches, shortest chains first."""

    findings: tuple[Finding, ...]
    tolerated: tuple[Tolerated, ...] = ()  # what counts as no effect, and is not among `findings`
    grounds: tuple[Ground, ...] = ()

    @property
    def effects(self) -> list[Effect]:
        """The proven effects, in PRECEDENCE order."""
        found = {effect for finding in self.findings for effect in finding.behaviour.effects}
        return sorted(found, reverse=True)

    @property
    def effect(self) -> Effect | None:
        return most_restrictive(effects) if (effects := self.effects) else None

    @property
    def side_effect_class(self) -> SideEffectClass:
        behaviours = [finding.behaviour for finding in self.findings]
        if any(each.side_effect_class is SideEffectClass.MUTATES_LOCAL for each in behaviours):
            # One more local change, or one fewer, makes no difference.
            behaviours = [each for each in behaviours if not each.is_at_worst_local]
        found = {each.side_effect_class for each in behaviours}
        return next((each for each in _WORST_FIRST if each in found), SideEffectClass.PURE)


_WORST_FIRST = (
    SideEffectClass.MUTATES_EXTERNAL,
    SideEffectClass.INDETERMINATE,
    SideEffectClass.MUTATES_LOCAL,
    SideEffectClass.READ_ONLY,
)


class FunctionRef(NamedTuple):
    path: str
    name: str  # qualified within its module: "Class.method", "outer.inner"
    line: int  # of the `def`
    column: int


class Provenance(NamedTuple):
    """Where a declaration comes from, besides what it states."""

    framework: str = ""  # for a tool, where that is known
    takes_hints: bool = True
    runs_unasked: bool = False  # its framework offers approval, and none is asked
    inherited_from: str = ""  # "its class", "its module" or "the settings"


class Declaration(NamedTuple):
    """A declared function or a tool, where its claims are made, and what its code does."""

    path: str
    line: int
    column: int
    name: str
    tool: str | None
    function: FunctionRef | None
    # What is written, under "effect", "side_effect_class", "speculatable", "freshness_ttl_s" and
    # the four hints' camelCase names. A hint that is computed at run time is None, and so is
    # "hints" where they cannot be worked out at all. Where a framework makes the claim,
    # "speculatable" is its word, such as "cached", and "safe" says what the handler is.
    # "read_only_when" names the condition.
    stated: dict[str, str | bool | float | None]
    problems: tuple[str, ...]  # why it is malformed
    inference: Inference
    origin: Provenance = Provenance()


class Diagnostic(NamedTuple):
    code: str
    message: str
    path: str
    line: int
    column: int
    function: FunctionRef | None = None
    claim: str | None = None  # its key in `Declaration.stated`
    # Every finding that breaks the claim. The message shows the first.
    causes: tuple[Finding, ...] = ()
    tool: str | None = None

    @property
    def chain(self) -> tuple[Step, ...]:
        return self.causes[0].chain if self.causes else ()


class Verdict(StrEnum):
    VERIFIED = "verified"
    VIOLATED = "violated"
    UNPROVEN = "unproven"


class Checked(NamedTuple):
    declaration: Declaration
    verdicts: dict[str, Verdict]  # by claim; a hint that accepts everything is no claim
    # What keeps the unproven claims from being verified.
    blockers: tuple[Finding, ...]


class Inferred(NamedTuple):
    function: FunctionRef
    inference: Inference
