"""Which variables a test shows not to start with a dash, so that no program takes them for options.

This reads the test as written, and the checks at the top of a helper that it calls.
"""

from collections.abc import Iterable
from itertools import pairwise

from msgspec.structs import replace

from flake8_effects.catalog.commands.patterns import refuses_a_dash
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import marks as m
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Atom, Value
from flake8_effects.inference.domain.strings import texts_in
from flake8_effects.inference.memo import memoised
from flake8_effects.inference.solver.frame import Env, Frame
from flake8_effects.inference.symbols.scopes import Scope
from flake8_effects.syntax import forms
from flake8_effects.syntax.forms import Expression
from flake8_effects.syntax.queries import (
    Block,
    blocks_of,
    bound_names,
    is_name,
    is_none,
    leaf_statements,
    names_in,
    uncommented,
)

_Names = frozenset[str]
_NONE: _Names = frozenset()
_CLASS_TESTS = ("isalnum", "isalpha", "isdecimal", "isdigit", "isidentifier", "isnumeric")
_KEEP_A_DASH = ("strip", "lstrip", "rstrip", "lower", "upper")
_NEGATIVE = ("!=", "not in", "is not")
_DEEPEST_HELPER = 2
_PART = ".*"  # after a name: what is checked is a field or an entry of it, which is not followed


def after_test(frame: Frame, form: Expression, holds: Env | None, fails: Env | None) -> None:
    form = _with_its_call(frame, form)
    if _tests_input(frame, form):
        for env, outcome in ((holds, True), (fails, False)):
            if env is not None:
                _mark(env, _Reader(frame).shown(form, outcome))


def _with_its_call(frame: Frame, form: Expression) -> Expression:
    """The test of `error = problem(word)`, as if the call stood in place of the variable."""
    subject = form.first if type(form) is forms.Compare else form
    call: Expression | None = None
    if type(subject) is forms.Walrus and subject.id not in names_in(subject.value):
        call = subject.value
    elif type(subject) is forms.Name and frame.solver.wants_effects:
        call = _tested_results(frame.scope).get((frame.at, subject.id))
    if type(call) is not forms.Call:
        return form
    return _compared(form, call) if type(form) is forms.Compare else call


@memoised
def _compared(test: forms.Compare, first: Expression) -> Expression:
    return replace(test, first=first)


@memoised
def _tested_results(scope: Scope) -> dict[tuple[int, str], Expression]:
    """For each `if` and variable, the call that the statement before it assigns."""
    blocks = [scope.body, *(block for _, each in scope.statements for block in blocks_of(each))]
    found: dict[tuple[int, str], Expression] = {}
    for first, second in (pair for block in blocks for pair in pairwise(map(uncommented, block))):
        match first, second:
            case forms.Assign(
                targets=[forms.Name(id=name)], value=forms.Call() as call
            ), forms.If():
                if name not in names_in(call) and not bound_names(second):
                    found[second.at, name] = call
    return found


def after_statement(frame: Frame, statement: forms.Expr | forms.For) -> None:
    """A call or a loop that would have raised on a dash."""
    if _tests_input(
        frame, statement.value if isinstance(statement, forms.Expr) else statement.iterable
    ):
        _mark(frame.env, _Reader(frame).passed([statement], None))


def _tests_input(frame: Frame, form: Expression) -> bool:
    """Whether the caller's text is where a check has its subject. It is asked of every test."""
    env = frame.env
    for name in _subjects(form) if frame.solver.wants_effects else ():
        for atom in env.get(name, ()):
            if atom.inner & m.INPUT:
                return True
    return False


@memoised
def _subjects(form: Expression) -> list[str]:
    if type(form) is forms.Name:
        return [form.id]
    if type(form) is forms.Call:
        inner = [*form.arguments, *[each.value for each in form.keywords], form.callee]
    elif type(form) is forms.Attribute or type(form) is forms.Subscript:
        inner = [form.owner]
    elif type(form) is forms.Compare:
        inner = [form.first]
    elif type(form) is forms.Comprehension:
        inner = [form.clauses[0].iterable]
    elif type(form) is forms.Boolean:
        inner = form.operands
    else:
        inner = form.items if type(form) is forms.Display else []
    return [name for each in inner for name in _subjects(each)]


def _mark(env: Env, names: Iterable[str]) -> None:
    for name in names:
        whole = name.removesuffix(_PART)
        if whole in env:
            env[whole] = _checked(env[whole]) if whole == name else v.marked(env[whole], m.CHECKED)


@memoised
def _checked(value: Value) -> Value:
    return tuple(_checked_atom(atom) if atom.inner & m.INPUT else atom for atom in value)


def _checked_atom(atom: Atom) -> Atom:
    if isinstance(atom, k.Text | k.Unknown | k.Data) and not v.is_constant(atom):
        return atom.with_marks(atom.marks | m.NO_DASH)
    if not isinstance(atom, k.Sequence | k.Run) or atom.nesting > 1:
        return atom
    return atom.with_parts(tuple(tuple(map(_checked_atom, part)) for part in atom.parts))


class _Reader:
    """Answers with the names of variables: each a word, or a list of words."""

    def __init__(self, frame: Frame, depth: int = 0) -> None:
        self._frame = frame
        self._depth = depth

    def shown(self, form: Expression, outcome: bool) -> _Names:
        """What cannot start with a dash where `form` has that truth."""
        match form:
            case forms.Name() if not outcome:
                return frozenset([form.id])
            case forms.Unary(operator="not"):
                return self.shown(form.operand, not outcome)
            case forms.Boolean():
                each = [self.shown(operand, outcome) for operand in form.operands]
                all_ran = outcome is (form.operator == "and")
                return _NONE.union(*each) if all_ran else each[0].intersection(*each)
            case forms.Compare(rest=[operation]):
                is_met = outcome is not (operation.operator in _NEGATIVE)
                return self._comparison(form.first, operation, is_met)
            case forms.Call():
                return self._call(form, outcome)
        return _NONE

    def passed(self, block: Block, outcome: bool | None) -> _Names:
        """What holds at the end of `block`, or where it returns what has the truth `outcome`."""
        found = _NONE
        for statement in map(uncommented, block):
            match statement:
                case forms.If() if self._are_refusals(statement, outcome):
                    found = found.union(*(self.shown(b.test, False) for b in statement.branches))
                case forms.If(branches=[branch], orelse=[]) if not _jumps(branch.body):
                    found |= self.shown(branch.test, False) & self.passed(branch.body, outcome)
                case forms.For(target=forms.Name() as word) if self._only_refuses(
                    statement.body, outcome
                ):
                    if word.id in self.passed(statement.body, outcome):
                        found |= _walked(statement.iterable, word.id, statement.body)
                    if _jumps(statement.orelse):
                        break
                case forms.Expr(value=forms.Call() as call):
                    found |= self._helper(call, None)
                case forms.Return(value=value) if value and outcome is not None:
                    return found | self.shown(value, outcome)
                case _ if _jumps([statement]):
                    break
        return found

    def _only_refuses(self, block: Block, outcome: bool | None) -> bool:
        """Whether every way out of `block`, but its end, is a refusal."""
        return all(
            not _jumps([each]) or (type(each) is forms.If and self._are_refusals(each, outcome))
            for each in map(uncommented, block)
        )

    def _are_refusals(self, statement: forms.If, outcome: bool | None) -> bool:
        return not statement.orelse and all(
            branch.body and not _jumps(branch.body[:-1]) and self._refuses(branch.body[-1], outcome)
            for branch in statement.branches
        )

    def _refuses(self, last: forms.Statement, outcome: bool | None) -> bool:
        if type(last) is not forms.Return:
            return type(last) is forms.Raise
        if not self._depth:  # it leaves the function that goes on to run the command
            return True
        result = last.value or forms.Const(None)
        return outcome is not None and _truth_of(result) is (not outcome)

    def _comparison(self, left: Expression, operation: forms.Operation, is_met: bool) -> _Names:
        right = operation.operand
        if is_none(right):
            return self.shown(left, False) if is_met else self._call_only(left)
        if type(left) is forms.Subscript and _is_first_character(left.index):
            is_equality = operation.operator in ("==", "!=")
            is_dash = type(right) is forms.Const and right.value == "-"
            return _word(left.owner) if is_equality and is_dash and not is_met else _NONE
        if operation.operator.endswith("in") and is_met and type(left) is forms.Name:
            letters = v.only_text(self._value(right))
            if letters is not None:  # a part of a text that has no dash
                return _NONE if "-" in letters else _word(left)
        if type(right) is forms.Name and operation.operator.endswith("in") and is_met:
            known = self._value(right)  # then it is a word that the caller does not make up
            is_collection = bool(known) and v.of_kind(known, k.Container) == known
            is_fixed = is_collection and not v.marks_within(known) & m.INPUT
            return _word(left) if is_fixed and type(left) is forms.Name else _NONE
        return _NONE

    def _call_only(self, form: Expression) -> _Names:
        """`is not None` says that a match was found, but not that a helper's result is true."""
        return self._match(form) if type(form) is forms.Call else _NONE

    def _call(self, call: forms.Call, outcome: bool) -> _Names:
        callee, arguments = call.callee, call.arguments
        if is_name(callee, "bool") and len(arguments) == 1:
            return self.shown(arguments[0], outcome)
        if is_name(callee, "all" if outcome else "any") and len(arguments) == 1:
            return self._each(arguments[0], outcome)
        if type(callee) is not forms.Attribute:
            return self._helper(call, outcome)
        if callee.name == "startswith" and len(arguments) == 1:
            starts = self._texts(arguments[0])
            if not outcome:
                return _word(callee.owner) if "-" in starts else _NONE
            is_other = starts and all(each[:1].isalnum() or each[:1] in "/." for each in starts)
            return _word(callee.owner) if is_other and "" not in starts else _NONE
        if callee.name in _CLASS_TESTS:
            return _word(callee.owner) if outcome else _NONE
        return (self._match(call) if outcome else _NONE) or self._helper(call, outcome)

    def _each(self, form: Expression, outcome: bool) -> _Names:
        match form:
            case forms.Comprehension(clauses=[forms.Clause(target=forms.Name() as word) as clause]):
                skipped = [self.shown(each, False) for each in clause.conditions]
                if all(word.id in each for each in (self.shown(form.element, outcome), *skipped)):
                    return _walked(clause.iterable, word.id, [])
        return _NONE

    def _match(self, call: forms.Call) -> _Names:
        callee = call.callee
        if type(callee) is not forms.Attribute or not call.arguments or call.keywords:
            return _NONE
        if callee.name not in ("match", "fullmatch", "search"):
            return _NONE
        owner = self._value(callee.owner)
        if (compiled := v.only(owner, k.LibraryObject)) and compiled.type_name == "re.Pattern":
            patterns, words = texts_in(compiled.kept), call.arguments
        elif owner == (k.LibraryName("re"),):
            patterns, words = self._texts(call.arguments[0]), call.arguments[1:]
        else:
            return _NONE
        is_anchored = callee.name != "search"
        is_strict = all(v.is_exact_text(p) and refuses_a_dash(p, is_anchored) for p in patterns)
        return _word(words[0]) if patterns and is_strict and len(words) == 1 else _NONE

    def _helper(self, call: forms.Call, outcome: bool | None) -> _Names:
        if self._depth >= _DEEPEST_HELPER or forms.Star in map(type, call.arguments):
            return _NONE
        callee = self._value(call.callee)
        bound = v.only(callee, k.BoundMethod)
        function = v.only(bound.function if bound else callee, k.Function)
        if not function or function.scope.form.is_generator or function.scope.form.is_async:
            return _NONE
        scope = function.scope
        reader = _Reader(self._frame.lazy(scope, 0), self._depth + 1)
        checked = {n for n in reader.passed(scope.body, outcome) if not scope.form.locals.get(n, 1)}
        given: list[tuple[str | None, Expression]] = [(w.name, w.value) for w in call.keywords]
        parameters = [
            each for each in scope.form.parameters[bool(bound) :] if each.kind != "keyword"
        ]
        for index, argument in enumerate(call.arguments):
            if parameters and (index < len(parameters) or parameters[-1].kind == "star"):
                given.append((parameters[min(index, len(parameters) - 1)].name, argument))
        return _NONE.union(*(_word(argument) for name, argument in given if name in checked))

    def _value(self, form: Expression) -> Value:
        """Of a form that costs nothing, and does nothing, to evaluate again."""
        root = form.owner if type(form) is forms.Attribute else form
        return self._frame.evaluate(form) if isinstance(root, forms.Name | forms.Const) else ()

    def _texts(self, form: Expression) -> list[str]:
        """Every text of a constant, or of a tuple of them; none where any is not known."""
        items = form.items if type(form) is forms.Display else [form]
        values = [self._value(item) for item in items]
        if len(values) == 1 and (several := v.only(values[0], k.Sequence)):
            values = list(several.items)
        texts = [v.only_text(value) for value in values]
        return [] if None in texts else [each for each in texts if each is not None]


def _truth_of(literal: Expression) -> bool | None:
    match literal:
        case forms.Const():
            return bool(literal.value)
        case forms.FString() if any(isinstance(part, str) and part for part in literal.parts):
            return True
        case forms.Dict() if any(entry.key for entry in literal.entries):
            return True
    return None


def _word(form: Expression) -> _Names:
    """The variable that `form` is, or is made from in a way that keeps a leading dash."""
    match form:
        case forms.Name():
            return frozenset([form.id])
        case forms.Call(callee=forms.Attribute() as method, arguments=[]):
            return _word(method.owner) if method.name in _KEEP_A_DASH else _NONE
        case (
            forms.Attribute(owner=forms.Name() as whole)
            | forms.Subscript(owner=forms.Name() as whole, index=forms.Const(value=str()))
        ):
            return frozenset([whole.id + _PART])
    return _NONE


def _walked(iterable: Expression, word: str, body: Block) -> _Names:
    """The variables whose every word a loop sees, unless it binds any of them anew."""
    bound = {name for each in body for leaf in leaf_statements(each) for name in bound_names(leaf)}
    if word in bound:
        return _NONE
    if type(iterable) is forms.Boolean and iterable.operator == "or":  # `words or []`
        iterable = iterable.operands[0]
    items = iterable.items if type(iterable) is forms.Display else [iterable]
    return frozenset(each.id for each in items if type(each) is forms.Name) - bound - {word}


def _is_first_character(index: Expression) -> bool:
    match index:
        case forms.Const(value=0):
            return True
        case forms.Slice(lower=None | forms.Const(value=0), upper=forms.Const(value=1), step=None):
            return True
    return False


def _jumps(block: Block) -> bool:
    inner = (leaf for statement in block for leaf in leaf_statements(statement))
    return any(isinstance(each, forms.Return | forms.Break | forms.Continue) for each in inner)
