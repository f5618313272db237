"""The state of one evaluation of a body."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar, cast

from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.lattice import join
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.facts import PLAIN, Change, Circumstances, Fact
from flake8_effects.inference.solver.graph import Solver
from flake8_effects.inference.solver.nodes import Deferred, Key, Node, Query
from flake8_effects.inference.symbols.scopes import Scope, Sites
from flake8_effects.project.questions import Question
from flake8_effects.results import Behaviour, Qualifier
from flake8_effects.syntax.forms import Expression

Env = dict[str, Value]
_ATOMS_PER_STEP = 8
_Answer = TypeVar("_Answer")


class Pending(NamedTuple):
    """How things stood where a call was deferred."""

    at: int
    seen: int  # of the frame's changes
    circumstances: Circumstances
    outlives: bool  # whether it may go on after the function has returned


class Frame:
    """With `statement` set, the frame is lazy: names are worked out as of that statement."""

    __slots__ = (
        "at",
        "at_exit",
        "awaited",
        "breaks",
        "changes",
        "circumstances",
        "continues",
        "deferred",
        "env",
        "exits",
        "given",
        "is_closure_shared",
        "is_counting",
        "log",
        "loops",
        "missed",
        "node",
        "postponed",
        "returned",
        "scope",
        "solver",
        "statement",
        "stops",
        "subject",
        "yielded",
    )

    def __init__(
        self, node: Node, scope: Scope, statement: int | None = None, solver: Solver | None = None
    ) -> None:
        self.solver = solver or node.solver
        self.node = node
        self.scope = scope
        self.statement = statement
        self.subject = ""  # the name that a lazy frame is working out
        self.env: Env = {}
        self.circumstances = PLAIN
        self.given: Env = {}  # the arguments
        self.is_closure_shared = False
        self.is_counting = False  # whether a counter is being read only to step it
        self.at = 0  # of the statement that is being run
        self.returned: Value = ()
        self.yielded: Value = ()
        self.exits: list[Env] = []
        self.breaks: list[Env] = []
        self.continues: list[Env] = []
        self.log: list[tuple[str, Value]] | None = None  # every binding, where a jump may see it
        self.loops = 0  # how many loops are being run
        self.stops = 0  # how often it has raised, or called what never returns
        self.at_exit: list[Callable[[], None]] = []  # checks to run once the body has ended
        self.deferred: dict[Deferred, Pending] = {}
        self.postponed: Value = ()  # the changes of deferred calls, which may come at any `await`
        self.awaited: Expression | None = None  # what is being evaluated for an `await`
        self.missed = False  # a variable was read before it was bound
        self.changes: list[Atom] = []  # each fresh object, as each change in place left it

    def lazy(self, scope: Scope, statement: int) -> "Frame":
        self.node.asked.update(self.solver.program.questions_of(scope))
        return Frame(self.node, scope, statement, self.solver)

    def evaluate(self, form: Expression) -> Value:
        return self.solver.interpreter.evaluate(self, form)

    def bind(self, name: str, value: Value) -> None:
        self.env[name] = value
        if self.log is not None:
            self.log.append((name, value))

    def defer(self, callee: Value, args: Args, at: int, outlives: bool = False) -> None:
        """Have a call followed again at the end, if the objects that it was given change."""
        if self.solver.wants_effects and any([atom.reach for atom in callee + args.everything()]):
            call = Deferred(callee, args.items, tuple(args.keywords.items()), args.more)
            pending = Pending(at, len(self.changes), self.circumstances, outlives)
            self.deferred.setdefault(call, pending)

    def spend(self, steps: int) -> None:
        self.node.cost += steps
        account = self.node.account
        account.left -= steps
        if account.left < 0:
            raise account.overdraft

    def spend_on_each(self, count: int) -> None:
        """For work that is repeated for each thing that a value may be."""
        if count >= _ATOMS_PER_STEP:
            self.spend(count // _ATOMS_PER_STEP)

    def ask(self, question: Question[_Answer]) -> _Answer:
        program = self.solver.program
        self.node.asked.add(program.number(question))
        return program.tree.ask(question)

    def look_up(self, key: Key, scope: Scope) -> Value:
        return self.value_of(self.looked_up(key, scope))

    def looked_up(self, key: Key, scope: Scope) -> Node:
        solver = self.solver.look_ups
        node = solver.memo.get(key)
        if node is None or not node.done or scope.module.package:
            return solver.solve(self.node, key, scope)
        self.node.uses[node] = None
        return node

    def query(self, key: Query[_Answer], scope: Scope) -> _Answer | None:
        """None while it is being worked out."""
        node = self.looked_up(key, scope)
        return cast("_Answer", node.answer) if node.done else None

    def value_of(self, node: Node) -> Value:
        return node.value if node.done or node is self.node else v.unknown(m.MAYBE_SHARED)

    def note(self, behaviour: Behaviour, label: str, at: int, change: Change | None = None) -> None:
        if self.solver.precision.is_coarse and behaviour.qualifiers & Qualifier.RUNTIME:
            # It may only be unknown because this solver forgets arguments.
            behaviour = behaviour._replace(qualifiers=Qualifier.PROBABLY_READS, open_ended=True)
        self.node.facts[Fact(behaviour, label, at, self.circumstances, change)] = None

    def site(self, at: int) -> Sites:
        return self.scope.site(at)


def join_envs(envs: list[Env]) -> Env:
    """Join into the first of `envs`."""
    result = envs[0]
    for other in envs[1:]:
        for name, value in other.items():
            ours = result.get(name)
            if ours is not value and ours != value:
                result[name] = value if ours is None else join(ours, value)
    return result
