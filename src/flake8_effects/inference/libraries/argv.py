"""From an abstract list to the command lines that it may be."""

import itertools
import math

from flake8_effects.catalog.holes import SPLAT
from flake8_effects.inference.domain import kinds as k
from flake8_effects.inference.domain import values as v
from flake8_effects.inference.domain.atom import Items, Value
from flake8_effects.inference.domain.strings import texts_in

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
    if chosen := v.only(item, k.Choice):
        return list(dict.fromkeys(line for each in chosen.options for line in command_lines(each)))
    if not (repeated := v.only(item, k.Repeat)):
        return [(text,) for text in texts_in(v.not_none(item))]
    splats = [
        (SPLAT,) if len(line) == 1 and line[0] and not line[0].strip(_HOLES) else line
        for line in command_lines(repeated.items)
    ]
    return list(dict.fromkeys(splats if (SPLAT,) in splats else [(), *splats]))
