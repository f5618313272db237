"""Marks: who owns a value, and what went into it. Each is one bit with one meaning."""

from itertools import count
from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:

    class Marks:
        """A type of its own to mypy. At run time it is an int: an IntFlag is 40 times slower."""

        def __init__(self, bits: int) -> None: ...
        def __or__(self, other: "Marks") -> "Marks": ...
        def __and__(self, other: "Marks") -> "Marks": ...
        def __xor__(self, other: "Marks") -> "Marks": ...
        def __invert__(self) -> "Marks": ...
        def __bool__(self) -> bool: ...

else:
    Marks = int

_bits = (Marks(1 << shift) for shift in count())
NONE: Final = Marks(0)

# These hold of a join if they hold of either side.
SHARED: Final = next(_bits)  # outlives the call: changing it is an effect
ARGUMENT: Final = next(_bits)  # passed in by the caller
MAYBE_SHARED: Final = next(_bits)  # came from a caller that was not followed
INPUT: Final = next(_bits)  # the caller's input went into it
RANDOM: Final = next(_bits)
UNSURE: Final = next(_bits)  # code that was not followed may have changed it
REPEATED: Final = next(_bits)  # text that shows once what it may hold any number of times
BORROWS: Final = next(_bits)  # a shallow copy of a shared instance
MAY_BORROW: Final = next(_bits)  # its parts may belong to someone else
HID_OTHERS: Final = next(_bits)  # an instance whose forgotten fields may be someone else's
PRESUMED: Final = next(_bits)  # of this class only if the project alone builds its holder
TALLY: Final = next(_bits)  # shows how far a shared counter has got
CREDENTIAL: Final = next(_bits)  # comes from a sign-in
CACHE_PATH: Final = next(_bits)  # made from a path that is kept under the name of a cache
TOKEN_PATH: Final = next(_bits)  # the same for credentials
INEXACT: Final = next(_bits)  # an instance or a class, or one of its subclasses
UNTRACKED: Final = next(_bits)  # an object whose construction was not seen
REMOTE: Final = next(_bits)  # an unmodelled object that looks like a client
BYTES: Final = next(_bits)
CHECKED: Final = next(_bits)  # was checked in a way that is not followed, perhaps for a dash
UNTYPED: Final = next(_bits)  # a member of an unknown value, not of a library
COMMON: Final = next(_bits)  # in the temporary folder that all programs share
SWALLOWS: Final = next(_bits)  # a generator that, as a context manager, may swallow an exception
ROUTED: Final = next(_bits)  # the name of the tool that a dispatcher is called for
LENT: Final = next(_bits)  # the project's state, in a dependency's hands
ONE_SHOT: Final = next(_bits)  # a library's iterator, which is otherwise taken for a list
EVICTS: Final = next(_bits)  # a bounded deque: adding to it may drop an element
FILLS: Final = next(_bits)  # a defaultdict: reading a missing key adds it
PUBLISHED: Final = next(_bits)  # the call made it, and has since put it in shared state

# These hold of a join only if they hold of both sides.
TEMPORARY: Final = next(_bits)
READ_ONLY: Final = next(_bits)
SCRATCH: Final = next(_bits)  # changing it is housekeeping
OPENED: Final = next(_bits)  # a file whose opening was already counted
RECORD: Final = next(_bits)  # a mapping whose keys are read as attributes
NO_DASH: Final = next(_bits)  # text that was seen not to start with a dash
RUNS_NO_CODE: Final = next(_bits)  # an iterator straight over a built-in container
FROM_JSON: Final = next(_bits)  # a tool's argument: its annotation alone can make objects of it
MUST: Final = FROM_JSON | RUNS_NO_CODE | NO_DASH | TEMPORARY | READ_ONLY | SCRATCH | OPENED | RECORD

# In `Atom.inner` only: what it holds besides plain data.
HOLDS_UNKNOWN: Final = next(_bits)
HOLDS_OBJECTS: Final = next(_bits)
HOLDS_CODE: Final = next(_bits)
HOLDS_RECORDS: Final = next(_bits)  # what no command line has: dicts, instances, text with spaces

MAY: Final = ~(MUST | HOLDS_UNKNOWN | HOLDS_OBJECTS | HOLDS_CODE | HOLDS_RECORDS)
UNLIKE_ITS_TEXT: Final = UNSURE | REPEATED  # so that its text rules no branch out
OWNED: Final = SHARED | ARGUMENT | MAYBE_SHARED
OWNERSHIP: Final = OWNED | LENT | SCRATCH
# These pass to whatever is computed from a value.
NAMED_PATH: Final = CACHE_PATH | TOKEN_PATH
DERIVED: Final = INPUT | RANDOM | COMMON | CHECKED | TALLY | CREDENTIAL | UNSURE | NAMED_PATH
INHERITED: Final = OWNERSHIP | DERIVED | TEMPORARY  # passes to its parts


def only_if(condition: object, marks: Marks) -> Marks:
    return marks if condition else NONE


def of_parts(marks: Marks) -> Marks:
    """What an object with these marks passes to its parts."""
    if not marks & (BORROWS | MAY_BORROW):
        return marks & INHERITED
    return marks & INHERITED | (SHARED if marks & BORROWS else MAYBE_SHARED)


def on_forgetting(marks: Marks, inner: Marks) -> Marks:
    """For an instance that loses track of its fields."""
    return UNTRACKED | only_if(inner & (OWNED | HID_OTHERS) and not marks & OWNED, HID_OTHERS)


def joined(left: Marks, right: Marks) -> Marks:
    return (left | right) & MAY | left & right
