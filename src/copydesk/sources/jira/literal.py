"""Keep text from acting as Markdown, and leave alone whatever would not.

Unlike `escape_markdown`, this looks at the whole paragraph, and it never puts a backslash inside
a word, where it would spoil a quotation or hide a secret: such a word is set as code.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from copydesk.prose.words import UNSPACED

_ALWAYS_ACTIVE = re.compile(r"`|\\(?=[!-/:-@\[-`{-~\n]|\Z)|<(?=[A-Za-z/!?])|&(?=#?\w+;)")
# A typed "1." may start a list, which reads the same; but then a block can start after it.
_LINE_START = r"(?m)^(?:\d{1,9}[.)] )*+"
_STARTS_A_BLOCK = re.compile(
    _LINE_START + r"(?=#{1,6}(?: |$)|>|[-+*](?: |$)|~~~|=+$|[*_][*_ ]{2,}$|[|: ]*+-[-|: ]*+$)"
)
_DEFINES_A_LINK = re.compile(_LINE_START + r"(?=\[(?:[^\[\]\\]|\\[\s\S])*+\]:)")
_DELIMITERS = {"*": re.compile(r"\*+"), "_": re.compile("_+"), "~": re.compile("~~+")}
_WORD = re.compile(rf"[^\s{UNSPACED}]+")


class Piece(NamedTuple):
    text: str
    kind: Literal["text", "code", "marker", "link"] = "text"


def join_pieces(pieces: Iterable[Piece], *, starts_lines: bool) -> str:
    joined = _merged(pieces)
    # What a parser would see, but for the insides of code and of link targets.
    outline = "".join(
        piece.text if piece.kind in ("text", "marker") else "!" + "," * (piece.kind == "link")
        for piece in joined
    )
    markers = {piece.text[0] for piece in joined if piece.kind == "marker"}
    active = set(_active(outline, markers))
    if starts_lines:
        active.update(found.end() for found in _STARTS_A_BLOCK.finditer(outline))
    written: list[Piece] = []
    start, in_label = 0, False
    for at, piece in enumerate(joined):
        if piece.kind != "text":
            written.append(piece)
            in_label ^= piece.kind == "link"
            start += {"marker": len(piece.text), "code": 1, "link": 2}[piece.kind]
            continue
        if in_label:
            active.update(start + found.start() for found in re.finditer(r"[\[\]]", piece.text))
        if piece.text[-1] == "!" and joined[at + 1 : at + 2] == [Piece("[", "link")]:
            active.add(start + len(piece.text) - 1)
        written += _defused(piece.text, start, active) if active else [piece]
        start += len(piece.text)
    markdown = "".join(_code(text) if kind == "code" else text for text, kind in _merged(written))
    # Last, because a definition is recognised even where its "]:" lies in code.
    return _DEFINES_A_LINK.sub(r"\g<0>\\", markdown) if starts_lines else markdown


def _merged(pieces: Iterable[Piece]) -> list[Piece]:
    """Two stretches of code that touched would run their backticks together."""
    merged: list[Piece] = []
    for kind, run in groupby((piece for piece in pieces if piece.text), lambda piece: piece.kind):
        alike = list(run)
        merged += alike if kind == "link" else [Piece("".join(text for text, _ in alike), kind)]
    return merged


def _active(outline: str, markers: set[str]) -> Iterator[int]:
    """The places of the characters that would act as inline markup."""
    yield from (found.start() for found in _ALWAYS_ACTIVE.finditer(outline))
    yield from (found.start() for found in re.finditer(r"\[", outline[: outline.rfind("](") + 1]))
    padded = f" {outline} "
    for sign, pattern in _DELIMITERS.items():
        closes_later = False
        for run in reversed(list(pattern.finditer(outline))):
            left, right = padded[run.start()], padded[run.end() + 1]
            opens = not right.isspace() and not (sign == "_" and left.isalnum())
            closes = not left.isspace() and not (sign == "_" and right.isalnum())
            if (opens and closes_later) or (sign in markers and (opens or closes)):
                yield from range(*run.span())
            closes_later |= closes


def _defused(text: str, start: int, active: set[int]) -> Iterator[Piece]:
    done = 0
    for found in _WORD.finditer(text):
        word, offset = found[0], start + found.start()
        if active.isdisjoint(range(offset, offset + len(word))):
            continue
        yield Piece(text[done : found.start()])
        done = found.end()
        places = {at for at in range(len(word)) if offset + at in active}
        if _is_split_by(word, places):
            first, last = len(word) - len(word.lstrip("(\"'")), len(word.rstrip(".,;:\"'"))
            if word[last - 1] == ")" and "(" not in word[first:]:
                last -= 1
            yield from (Piece(word[:first]), Piece(word[first:last], "code"), Piece(word[last:]))
        else:
            yield Piece("".join("\\" * (at in places) + char for at, char in enumerate(word)))
    yield Piece(text[done:])


def _is_split_by(word: str, places: set[int]) -> bool:
    """Whether backslashes at these places would be inside a name, a path or a token."""
    letters = [at for at, char in enumerate(word) if char.isalnum()]
    return bool(letters) and any(
        letters[0] < at < letters[-1] or word[at] in "_\\" for at in places
    )


def _code(text: str) -> str:
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    pad = " " * (len(ticks) > 1)
    return f"{ticks}{pad}{text}{pad}{ticks}"
