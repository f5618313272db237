"""Where a file's outline and its outermost functions lie."""

from bisect import bisect_right
from typing import TypedDict


class Unit(TypedDict):
    """An outermost function. Lines are the file's, 1-based and inclusive."""

    first: int  # of its first decorator, or of an `# effects:` comment just above
    last: int
    line: int  # of `def`
    decorators: list[str]  # dotted names with any call stripped; "" for another expression


class Layout(TypedDict):
    outline: str  # the module, with a one-line stub for each unit
    outline_lines: list[list[int]]  # [outline line, file line], wherever their distance changes
    units: dict[str, Unit]  # by qualified name, with `#2`, `#3` for repeats; in source order


def file_line(layout: Layout, outline_line: int) -> int:
    """The file's line for a line of the outline. A stub stands for its `def` line."""
    breakpoints = layout["outline_lines"]
    index = bisect_right(breakpoints, outline_line, key=lambda pair: pair[0])
    in_outline, in_file = breakpoints[max(index - 1, 0)]
    return in_file + outline_line - in_outline


def unit_text(lines: list[str], unit: Unit) -> str:
    """The text to give `lower_unit`, from `text.split("\\n")`."""
    return "\n".join(lines[unit["first"] - 1 : unit["last"]]) + "\n"
