"""From an abstract list to the command lines that it may be."""

import itertools
import math

from flake8_effects.catalog.holes import SPLAT
from flake8_effects.inference import values as v
from flake8_effects.inference.containers import Items
from flake8_effects.inference.joins import is_run
from flake8_effects.inference.texts import text_of
from flake8_effects.inference.values import Value

Words = tuple[str, ...]
_MAX_LINES = 24
_HOLES = v.HOLES.replace(SPLAT, "")


def command_lines(items: Items) -> list[Words]:
    """Every line where there are few. Else each option, among the fewest and the most others."""
    slots = [_options(item) for item in items]
    if math.prod(map(len, slots)) <= _MAX_LINES:
        picks = list(itertools.product(*slots))
    else:
        picks = []
        for extreme in (min, max):
            base = [extreme(options, key=len) for options in slots]
            for index, options in enumerate(slots):
                picks += [(*base[:index], each, *base[index + 1 :]) for each in options]
    return list(dict.fromkeys(tuple(itertools.chain.from_iterable(pick)) for pick in picks))


def _options(item: Value) -> list[Words]:
    if not is_run(item):
        given = tuple(atom for atom in item if atom.kind != v.NONE)
        return [(text.tag,) for text in text_of(given)]
    run = item[0]
    if run.kind == v.CHOICE:
        lines = [line for (option,) in run.parts for line in command_lines(option.parts)]
        return list(dict.fromkeys(lines))
    lines = command_lines(run.parts)
    splats = [
        (SPLAT,) if len(line) == 1 and line[0] and not line[0].strip(_HOLES) else line
        for line in lines
    ]
    return list(dict.fromkeys(splats if (SPLAT,) in splats else [(), *splats]))
