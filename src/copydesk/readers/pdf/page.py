"""What stands on a page, whichever library or model found it.

Lengths are in points, and y grows downwards. A `turn` counts the quarter turns clockwise by which
text is rotated.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from math import atan2, pi
from typing import Literal, NamedTuple

ASCENT, DESCENT = 0.8, 0.2  # of the font size; the fonts' own figures are too often wrong
SLANTED = 4  # the `turn` of text that follows no edge of the page
STRUCK = "\u0336"  # Unicode's stroke through the character before it

MarkKind = Literal["frame", "solid", "stroke"]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def upright(self, turn: int) -> "Box":
        """The box as one sees it who holds the page so that text of this turn is upright."""
        left, top, right, bottom = self
        for _ in range(turn % 4):
            left, top, right, bottom = top, -right, bottom, -left
        return Box(left, top, right, bottom)

    def meets(self, other: "Box") -> bool:
        left, top, right, bottom = other
        return self.left < right and left < self.right and self.top < bottom and top < self.bottom

    def coincides(self, other: "Box") -> bool:
        return self.share_of(other) > 0.7 and other.share_of(self) > 0.7

    def share_of(self, other: "Box") -> float:
        """How much of the other box this one covers."""
        width = min(self.right, other.right) - max(self.left, other.left)
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return width * height / (other.width * other.height) if min(width, height) > 0 else 0.0


class Mark(NamedTuple):
    """A small shape, which may be a tick box or its tick."""

    box: Box
    kind: MarkKind


class Strike(NamedTuple):
    """A line that strikes out the text, if any, that it runs through."""

    box: Box
    is_meant: bool = False  # an annotation, which cannot be a rule that meets text by chance


class Style(NamedTuple):
    size: float
    bold: bool = False
    fixed_pitch: bool = False
    turn: int = 0


@dataclass(slots=True)
class Word:
    """Characters in one style, as they stand from left to right, placed as seen upright."""

    text: str
    left: float
    right: float
    baseline: float
    style: Style
    spaced: bool = True  # whether the file puts a space before it
    order: int = 0  # its rank in the order of drawing

    @property
    def box(self) -> Box:
        size = self.style.size
        return Box(
            self.left, self.baseline - ASCENT * size, self.right, self.baseline + DESCENT * size
        )


@dataclass
class Page:
    """`box` and `rules` are placed for turn 0, and each word for its own turn."""

    box: Box
    words: list[Word] = field(default_factory=list)  # in the order of drawing
    rules: list[Box] = field(default_factory=list)  # level and plumb lines
    strikes: list[Strike] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    hidden: list[Word] = field(default_factory=list)  # characters that are there, but out of sight
    notes: list[str] = field(default_factory=list)  # comments attached to the page
    shapes: int = 0  # how many paths are drawn; letters may be among them
    skipped: int = 0  # how many pieces of text are drawn, yet may be missing from `words`
    unmapped_share: float = 0.0  # of the characters, those whose font does not say what they are
    scanned: bool = False  # the text comes from OCR, so its sizes are rough

    @property
    def picture_share(self) -> float:
        return sum(picture.share_of(self.box) for picture in self.pictures)

    @cached_property
    def text(self) -> str:
        """To be asked for only once the words are complete."""
        return "".join([f" {word.text}" if word.spaced else word.text for word in self.words])


def turn_of(dx: float, dy: float) -> int:
    """The turn of text that runs in this direction."""
    quarters = atan2(dy, dx) / (pi / 2)
    return round(quarters) % 4 if abs(quarters - round(quarters)) < 0.12 else SLANTED


def main_turn(words: Iterable[Word]) -> int:
    lengths = [0] * (SLANTED + 1)
    for word in words:
        lengths[word.style.turn] += len(word.text)
    return max(range(4), key=lengths.__getitem__)


def on_the_paper(page: Page) -> Iterator[Word]:
    """Without the words that are cropped away, but with those of a line that runs over the edge."""
    boxes = [page.box.upright(turn) for turn in range(SLANTED + 1)]
    last = None
    for word in page.words:
        left, top, right, bottom = boxes[word.style.turn]
        is_shown = word.right > left and word.left < right and top < word.baseline < bottom + 5
        if is_shown or (last and abs(word.left - last.right) < word.style.size):
            last = word
            yield word
