"""Listings: lines in a fixed pitch amid proportional type, which keep their breaks."""

import re
from collections.abc import Iterator
from itertools import groupby

from copydesk.readers.pdf.blocks import Code
from copydesk.readers.pdf.lines import Line

_SYNTAX = re.compile(r"[=;{}<>\[\]|\\_]|\w\(|^[#$%] | --?[a-z]", re.M)


def with_listings(lines: list[Line]) -> Iterator[Code | list[Line]]:
    """The lines in their order, with those of a listing replaced by it."""
    pending: list[Line] = []
    for fixed_pitch, group in groupby(lines, _has_fixed_pitch):
        run = list(group)
        above = pending[-1] if pending else None
        # A lone line may be a long name or address within a paragraph.
        is_inline = len(run) == 1 and above and run[0].top - above.bottom < 0.4 * above.size
        if fixed_pitch and not is_inline and _is_code(run):
            if pending:
                yield pending
            pending = []
            yield Code(_listing(run))
        else:
            pending += run
    if pending:
        yield pending


def _has_fixed_pitch(line: Line) -> bool:
    return line.words[0].style.fixed_pitch and line.style.fixed_pitch


def _is_code(lines: list[Line]) -> bool:
    """Typewritten prose and tables have a fixed pitch too."""
    return sum(bool(_SYNTAX.search(line.text)) for line in lines) * 3 >= len(lines)


def _listing(lines: list[Line]) -> str:
    margin, rows = min(line.left for line in lines), []
    for line in lines:
        row, word = "", line.words[0]
        pitch = max((word.right - word.left) / len(word.text), 0.4 * line.size)
        for phrase in line.phrases:
            row = row.ljust(round((phrase.left - margin) / pitch)) + phrase.text + " "
        rows.append(row.rstrip())
    return "\n".join(rows)
