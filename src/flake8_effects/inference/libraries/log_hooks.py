"""The project's code that logging runs for a record: its handlers, formatters and the like."""

from flake8_effects.catalog.behaviours import doubt
from flake8_effects.catalog.words import word_table
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.libraries.invocation import Invocation
from flake8_effects.inference.lookup import extensions, hierarchy
from flake8_effects.inference.objects import attributes, calls, implicit_calls
from flake8_effects.inference.solver.arguments import Args

_UNREAD = doubt("the project may have a handler of its own")


def run(call: Invocation) -> None:
    """Which of them a logger has is not followed, so any may get the record.

    What one keeps in itself is part of the log, so it is taken for the call's own object.
    """
    frame = call.frame
    for name, base in word_table("names", "run-for-a-record").items():
        for hook in extensions.instances_extending(frame, base):
            if type(hook) is not k.Instance:
                frame.note(_UNREAD, call.label, call.at)
            elif v.of_kind(hierarchy.definers(frame, hook, name), k.Class):
                with implicit_calls.perhaps(frame):
                    method = attributes.special_method(frame, hook, name, call.at)
                    record = (k.LibraryObject("logging.LogRecord"),)
                    calls.call(frame, method, Args((record,)), call.at)
