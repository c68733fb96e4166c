"""Words from single glyphs, and from pieces of words."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from copydesk.readers.pdf.bidi import RIGHT_TO_LEFT
from copydesk.readers.pdf.page import SLANTED, Word

WORD_GAP = 0.15  # in font sizes; the narrowest space of a justified line is a little wider

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
# Some fonts give the radical that looks the same in place of a Han character.
_RADICALS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2F00, 0x2FD6)}
# Symbol and Wingdings, which word processors use for these, have private code points.
_SYMBOLS = dict.fromkeys([0xF0B7, 0xF0A7, 0xF0D8, 0xF076, 0xF06C, 0xF06E], "•") | {
    0xF02D: "−", 0xF02B: "+", 0xF03D: "=", 0xF03C: "<", 0xF03E: ">", 0xF0A3: "≤", 0xF0B3: "≥",
    0xF0B0: "°", 0xF0B1: "±", 0xF0B4: "×", 0xF06D: "μ", 0xF0FC: "✓", 0xF0FE: "☒", 0xF0A8: "☐",
    0xF020: "", 0x200B: "", 0xFEFF: "",
}  # fmt: skip
_PLAIN = _LIGATURES | _RADICALS | _SYMBOLS
# TeX draws an accent as a glyph of its own, before its letter.
_LOOSE_ACCENT = re.compile(r"([¨˘ˇ˜ˆ¸˚˝˙]|´(?![stdm]|ll|re|ve))([A-Za-zı])")
_ACCENTS = dict(
    zip("¨˘ˇ˜ˆ¸˚˝˙´", "\u0308\u0306\u030c\u0303\u0302\u0327\u030a\u030b\u0307\u0301", strict=True)
)
_FILLER = re.compile(r"_{3,}|\.{6,}|^\.\.(?:\.\.)?$|…{2,}|·{5,}")


def spaced_glyphs(glyphs: list[Word]) -> list[Word]:
    """The glyphs other than spaces, each told whether a space stands to its left."""
    kept: list[Word] = []
    for line in _lines(glyphs):
        previous = None
        for glyph in line:
            if glyph.text.strip():
                glyph.spaced = (
                    previous is None
                    or previous.text.isspace()
                    or glyph.left - previous.right > 0.14 * glyph.style.size
                )
                kept.append(glyph)
            previous = glyph
    return kept


def _lines(glyphs: list[Word]) -> Iterator[list[Word]]:
    """Glyphs drawn one after another on a line; from left to right where some run leftwards."""
    line: list[Word] = []
    for glyph in glyphs:
        start = line[-1 if glyph.style.turn == SLANTED else 0] if line else glyph
        if abs(glyph.baseline - start.baseline) > 0.7 * start.style.size:
            yield _as_standing(line)
            line = []
        line.append(glyph)
    yield _as_standing(line)


def _as_standing(line: list[Word]) -> list[Word]:
    if not any(RIGHT_TO_LEFT.search(glyph.text) for glyph in line):
        return line
    marks = [glyph for glyph in line if all(map(unicodedata.combining, glyph.text))]
    letters = [glyph for glyph in line if not all(map(unicodedata.combining, glyph.text))]
    bearers = [glyph for glyph in letters if glyph.text.strip()]
    if not bearers:
        return line
    for mark in marks:
        middle = (mark.left + mark.right) / 2
        bearer = min(bearers, key=lambda glyph: max(glyph.left - middle, middle - glyph.right))
        bearer.text = mark.text + bearer.text
    return sorted(letters, key=lambda glyph: glyph.left + glyph.right)


def whole_words(pieces: Iterable[Word]) -> list[Word]:
    """Pieces that touch are joined, overprinted ones dropped, and typographic forms undone."""
    words: list[Word] = []
    for piece in _without_overprints(pieces):
        if not piece.spaced and words and _continues(words[-1], piece):
            words[-1].text += piece.text
            words[-1].right = max(words[-1].right, piece.right)
        elif not (piece.text in _ACCENTS and _takes_accent(words[-3:], piece)):
            words.append(piece)
    kept: list[Word] = []
    has_dots = sum([word.text == "." for word in words]) > 3
    for word in _without_leaders(words) if has_dots else words:
        text = word.text
        if text.isascii() and ".." not in text and "__" not in text:
            kept.append(word)
        else:
            kept += _plain(word)
    for order, word in enumerate(kept):
        word.order = order
    return kept


def _takes_accent(words: list[Word], accent: Word) -> bool:
    """Put an accent that comes after its word on the nearest letter that can bear it."""
    middle = (accent.left + accent.right) / 2
    for word in (word for word in words if word.left < middle < word.right):
        place = (middle - word.left) / (word.right - word.left) * len(word.text) - 0.5
        for _, index in sorted((abs(index - place), index) for index in range(len(word.text)))[:2]:
            letter = _with_accent(word.text[index], accent.text)
            if len(letter) == 1:
                word.text = word.text[:index] + letter + word.text[index + 1 :]
                return True
    return False


def _continues(word: Word, piece: Word) -> bool:
    size = word.style.size
    if word.style.turn == piece.style.turn == SLANTED:
        return True
    return (
        word.style == piece.style
        and abs(word.baseline - piece.baseline) < 0.15 * size
        and -0.6 * size < piece.left - word.right < 0.2 * size
    )


def _without_overprints(pieces: Iterable[Word]) -> Iterator[Word]:
    """Bold and shadows are often faked by drawing the text again, a hair to the side."""
    rows: dict[int, dict[str, list[Word]]] = defaultdict(dict)
    baseline = None
    for piece in pieces:
        if piece.baseline != baseline:
            baseline = piece.baseline
            row = round(baseline / 2)
            above, own, below = rows[row - 1], rows[row], rows[row + 1]
        text = piece.text
        if text in own or text in above or text in below:
            reach = 0.3 * (piece.right - piece.left) / len(text)
            left, size = piece.left, piece.style.size
            twins = own.get(text, []) + above.get(text, []) + below.get(text, [])
            if [
                twin for twin in twins if abs(twin.left - left) < reach and twin.style.size == size
            ]:
                continue
            own.setdefault(text, []).append(piece)
        else:
            own[text] = [piece]
        yield piece


def _without_leaders(words: list[Word]) -> Iterator[Word]:
    for is_dot, group in groupby(words, lambda word: word.text == "."):
        run = list(group)
        if not is_dot or len(run) < 4:
            yield from run


def _plain(word: Word) -> Iterator[Word]:
    """The word in plain characters, in parts where dots or a blank to fill in run through it."""
    if not word.text.isascii():
        text = word.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        word.text = _LOOSE_ACCENT.sub(
            lambda pair: _with_accent(pair[2], pair[1]), text.translate(_PLAIN)
        )
    if not _FILLER.search(word.text):
        if word.text:
            yield word
        return
    pitch, start = (word.right - word.left) / len(word.text), 0
    for part in filter(None, _FILLER.split(word.text)):
        start = word.text.index(part, start)
        left = word.left + start * pitch
        yield Word(part, left, left + len(part) * pitch, word.baseline, word.style)
        start += len(part)


def _with_accent(letter: str, accent: str) -> str:
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent])
