"""Reading state that some function changes, which makes a result vary."""

from collections.abc import Iterable
from typing import NamedTuple

from flake8_effects.inference.domain.origins import State
from flake8_effects.inference.heuristics import lazy_init
from flake8_effects.inference.solver.facts import MemoryRead
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.symbols.scopes import FunctionScope, Scope, Write
from flake8_effects.inference.symbols.writes import Annotated
from flake8_effects.project.questions import ModuleName
from flake8_effects.results import Behaviour, Qualifier, Target
from flake8_effects.syntax import forms
from flake8_effects.syntax.queries import is_none
from flake8_effects.taxonomy import SideEffectClass

_BUILDERS = ("__init__", "__post_init__", "__setstate__", "model_post_init")


class Changing(NamedTuple):
    state: State
    fillers: frozenset[Scope]  # the functions that do more to it than reset it to None
    is_certain: bool = True  # or else only something of the same name is seen to change


def changed_by(state: State, writes: Iterable[Write]) -> Changing | None:
    """None where it is settled once its module has run, or its object has been built."""
    later = [w for w in writes if isinstance(w.scope, FunctionScope) and not _builds(w)]
    fillers = frozenset(write.scope for write in later if not _resets(write))
    return Changing(state, fillers) if later else None


def _builds(write: Write) -> bool:
    is_own = type(write.owner) is forms.Name and write.scope.parameters[:1] == [write.owner.id]
    return is_own and write.scope.name in _BUILDERS


def _resets(write: Write) -> bool:
    given = [each.value if type(each) is Annotated else each for each in write.operands]
    return write.how == "assign" and any(
        type(each) is forms.Const and is_none(each) for each in given
    )


def dotted(frame: Frame, state: State) -> str:
    return f"{frame.ask(ModuleName(state.path))}.{state.name}"


def note_read(frame: Frame, changing: Changing) -> None:
    if frame.is_counting or not frame.solver.wants_effects:
        return
    name = dotted(frame, changing.state)
    behaviour = Behaviour(
        (),
        SideEffectClass.READ_ONLY,
        Qualifier.NONE if changing.is_certain else Qualifier.UNCERTAIN,
        detail="changed elsewhere",
        targets=(Target("memory", name, "read"),),
    )
    # What a function fills by itself is judged as that change.
    fillers, short = changing.fillers, name.rpartition(".")[2]
    is_alone = len(fillers) == 1 or all(lazy_init.checks(each, short) for each in fillers)
    read = MemoryRead(is_own=frame.scope in fillers and is_alone)
    frame.note(behaviour, changing.state.name, frame.at, read)
