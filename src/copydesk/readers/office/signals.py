"""Carry through anydoc what it does not report: hidden, raised and large text.

Before a file is converted, a signal is put where the look of its text changes. Signals are
Unicode's noncharacters, which no document holds, and each lasts to the end of its paragraph.
"""

import re
from collections.abc import Iterable, Iterator

from copydesk.readers.office.inline import Run

_STATES = (None, "hidden", "superscript", "subscript")
_FIRST_STATE, _FIRST_SIZE = 0xFDD0, 0xFDD4
_SMALLEST, _LARGEST = 7, 34  # points; there are noncharacters for no more
SIGNAL = re.compile("([\ufdd0-\ufdef])")


def signal(state: str | None, points: float) -> str:
    """`state` is "hidden", "superscript", "subscript" or None."""
    size = min(max(round(points), _SMALLEST), _LARGEST)
    return chr(_FIRST_STATE + _STATES.index(state)) + chr(_FIRST_SIZE + size - _SMALLEST)


def obeyed(runs: Iterable[Run], unseen: list[str]) -> Iterator[Run]:
    """One paragraph's runs as their signals say. Hidden text goes to `unseen`."""
    state, points = None, 0
    for run in runs:
        for piece in filter(None, SIGNAL.split(run.text)):
            if not SIGNAL.match(piece):
                unseen.append(piece if state == "hidden" else " ")
                if state != "hidden":
                    set_in = run.type._replace(points=points)
                    yield run._replace(text=piece, position=state, type=set_in)
            elif ord(piece) < _FIRST_SIZE:
                state = _STATES[ord(piece) - _FIRST_STATE]
            else:
                points = ord(piece) - _FIRST_SIZE + _SMALLEST
    unseen.append(" ")
