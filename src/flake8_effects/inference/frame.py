"""The state of one evaluation of a body, and the arguments of a call."""

from collections.abc import Hashable
from typing import TypeVar

from flake8_effects.catalog.model import Argument
from flake8_effects.inference import values as v
from flake8_effects.inference.budget import OverBudget
from flake8_effects.inference.containers import alternatives
from flake8_effects.inference.graph import Solver
from flake8_effects.inference.joins import elements_of, is_run, join, join_all
from flake8_effects.inference.nodes import PLAIN, Compute, Fact, Node
from flake8_effects.inference.scopes import Scope
from flake8_effects.inference.values import Atom, Site, Value
from flake8_effects.project.questions import Question
from flake8_effects.results import Behaviour, Qualifier
from flake8_effects.syntax.forms import Form

Env = dict[str, Value]
_ATOMS_PER_STEP = 8
_Answer = TypeVar("_Answer")


class Frame:
    """With `statement` set, the frame is lazy: names are worked out as of that statement."""

    __slots__ = (
        "breaks",
        "changes",
        "closure_marks",
        "continues",
        "env",
        "exits",
        "given",
        "log",
        "loops",
        "missed",
        "mutated",
        "node",
        "returned",
        "scope",
        "setting",
        "solver",
        "statement",
        "subject",
        "yielded",
    )

    def __init__(
        self, solver: Solver, node: Node, scope: Scope, statement: int | None = None
    ) -> None:
        self.solver = solver
        self.node = node
        self.scope = scope
        self.statement = statement
        self.subject = ""  # the name that a lazy frame is working out
        self.env: Env = {}
        self.setting = PLAIN
        self.given: Env = {}  # the arguments
        self.closure_marks = 0
        self.returned: Value = ()
        self.yielded: Value = ()
        self.exits: list[Env] = []
        self.breaks: list[Env] = []
        self.continues: list[Env] = []
        self.log: list[tuple[str, Value]] | None = None  # every binding, where a jump may see it
        self.loops = 0  # how many loops are being run
        self.missed = False  # a variable was read before it was bound
        self.changes: list[Atom] = []  # each fresh object, as each change in place left it

    def lazy(self, scope: Scope, statement: int) -> "Frame":
        self.node.asked.update(self.solver.world.questions_of(scope))
        return Frame(self.solver, self.node, scope, statement)

    def bind(self, name: str, value: Value) -> None:
        self.env[name] = value
        if self.log is not None:
            self.log.append((name, value))

    def spend(self, steps: int) -> None:
        self.node.cost += steps
        account = self.solver.account
        account.left -= steps
        if account.left < 0:
            raise OverBudget

    def spend_on_each(self, count: int) -> None:
        """For work that is repeated for each thing that a value may be."""
        if count >= _ATOMS_PER_STEP:
            self.spend(count // _ATOMS_PER_STEP)

    def ask(self, asked: Question[_Answer]) -> _Answer:
        world = self.solver.world
        self.node.asked.add(world.number(asked))
        return world.tree.ask(asked)

    def known(self, key: Hashable) -> Node | None:
        """A finished look-up, for callers that would otherwise prepare to compute it."""
        node = self.solver.values.memo.get(key)
        if node is None or not node.done:
            return None
        self.node.uses[node] = None
        return node

    def solve(self, key: Hashable, scope: Scope, compute: Compute) -> Value:
        node = self.solver.values.memo.get(key)
        if node is None or not node.done:
            return self.value_of(self.solver.values.solve(self.node, key, scope, compute))
        self.node.uses[node] = None
        return node.value

    def value_of(self, node: Node) -> Value:
        return node.value if node.done or node is self.node else v.unknown(v.UNSURE)

    def note(self, behaviour: Behaviour, label: str, at: int, state: str = "") -> None:
        if self.solver.coarseness and behaviour.qualifiers & Qualifier.RUNTIME:
            # It may only be unknown because this solver forgets arguments.
            behaviour = behaviour._replace(qualifiers=Qualifier.PROBABLY_READS, open_ended=True)
        self.node.facts[Fact(behaviour, label, at, self.setting, state)] = None

    def site(self, at: int) -> frozenset[Site]:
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


class Args:
    """`items` may hold runs, a keyword may be ABSENT, and `more` is for keywords not known."""

    __slots__ = ("form", "items", "keywords", "more")

    def __init__(
        self,
        items: tuple[Value, ...] = (),
        keywords: dict[str, Value] | None = None,
        more: Value = (),
        form: Form | None = None,
    ) -> None:
        self.items = items
        self.keywords = keywords or {}
        self.more = more
        self.form = form  # the call as written

    def after(self, *first: Value) -> "Args":
        return Args(first + self.items, self.keywords, self.more, self.form)

    def receiver_form(self) -> Form | None:
        return self.form[1][1] if self.form and self.form[1][0] == "attr" else None

    def rest(self, skipped: int) -> "Args":
        fixed = next((i for i, item in enumerate(self.items) if is_run(item)), skipped)
        return Args(self.items[min(skipped, fixed) :], self.keywords, self.more)

    def at(self, position: int | None, *names: str) -> Value:
        """An argument, with ABSENT where it may not be given."""
        found: Value = ()
        if position is not None and self.items:
            for index, item in enumerate(self.items[: position + 1]):
                if item and v.CHOICE <= item[0].kind <= v.REPEAT:  # `is_run`, written out
                    if len(options := alternatives(self.items)) > 1:
                        each = (Args(items, self.keywords, self.more) for items in options)
                        return join_all([args.at(position, *names) for args in each])
                    found = elements_of(self.items[index:])
                    break
                if index == position:
                    return item
        if not found and not self.keywords and not self.more:
            return v.MISSING
        named = [self.keywords[name] for name in names if name in self.keywords]
        sure = [value for value in named if v.MISSING[0] not in value]
        if sure:
            return v.present(join_all(named))
        if not found and not named and not self.more:
            return v.MISSING
        return join_all([found, *named, self.more if names else (), v.MISSING])

    def get(self, position: int | None, *names: str) -> Value:
        items = self.items
        if position == 0 and items and not is_run(items[0]):  # by far the commonest
            return v.present(items[0])
        return v.present(self.at(position, *names))

    def find(self, argument: Argument) -> Value:
        if argument.keywords == ("*",):
            return self.everything() or v.MISSING
        return self.at(argument.position, *argument.keywords)

    def everything(self) -> Value:
        return v.present(join_all([elements_of(self.items), *self.keywords.values(), self.more]))

    def derived(self) -> int:
        """The marks that anything computed from these arguments has."""
        marks = 0
        for value in (*self.items, *self.keywords.values(), self.more):
            for atom in value:
                marks |= atom.inner
        return marks & v.DERIVED


def open_args(value: Value) -> Args:
    """Any number of arguments and keywords, each of them `value`."""
    return Args((v.one(v.REPEAT, None, (value,)),), None, value)
