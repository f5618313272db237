"""What a record runs on itself once its fields are set."""

from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Value
from flake8_effects.inference.lookup import hierarchy
from flake8_effects.inference.objects import calls, instances
from flake8_effects.inference.solver.arguments import Args
from flake8_effects.inference.solver.frame import Frame
from flake8_effects.inference.solver.nodes import Key, Node
from flake8_effects.inference.symbols.scopes import ClassScope
from flake8_effects.project.questions import DecoratorNames
from flake8_effects.syntax import forms

_AFTER_INIT = ("__post_init__", "__attrs_post_init__", "model_post_init")


def validated(frame: Frame, cls: ClassScope, args: Args, at: int) -> Value:
    """A record built from data that is not known."""
    (instance,) = v.of_kind(v.any_instance(cls, args.derived()), k.Instance)
    return run_validators(frame, instance, at)


def run_validators(frame: Frame, record: k.Instance, at: int) -> Value:
    cls = record.scope
    instance: Value = (record,)
    for hook in frame.look_up(_Validators(cls), cls):
        function = v.function_in(hook)
        if function and function.receiver == "self":
            instance = instances.run_on(frame, instance, (hook,), Args((v.ANYTHING,) * 2), at)
        elif function:
            receiver = [(k.Class(cls),)] if function.receiver else []
            method = hook.getter if type(hook) is k.Descriptor else (hook,)
            calls.call(frame, method, Args((*receiver, v.ANY_DATA, v.ANYTHING)), at)
    return instance


class _Validators(Key, frozen=True):
    cls: ClassScope

    def compute(self, node: Node) -> Value:
        frame = Frame(node, self.cls, len(self.cls.body))
        found: dict[str, Value] = {}
        for each in reversed(hierarchy.ancestors(frame, self.cls)):
            for _, statement in each.statements:
                if type(statement) is forms.Stub:
                    name = statement.name
                    used = frame.ask(DecoratorNames(each.module.path, statement.unit))
                elif type(statement) is forms.Def:
                    method = each.function(statement.function)
                    name, used = method.name, method.decorator_names
                else:
                    continue
                if name in _AFTER_INIT or any(dotted.endswith("validator") for dotted in used):
                    found[name] = hierarchy.own_member(frame, each, name)
        return tuple(atom for hook in found.values() for atom in hook)
