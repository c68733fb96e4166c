"""What is painted on a page, in which order, and which text may therefore be out of sight."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from copydesk.readers.pdf.page import Box

Colour = tuple[int, int, int]

WHITE = (255, 255, 255)
_ALIKE = 40  # of 255; colours nearer than this may not be told apart
_BAND = 16  # points; patches are filed by the bands of the page that they touch
_DEEPEST = 3


class Patch(NamedTuple):
    """An opaque area. A picture or a gradient has no colour."""

    box: Box
    order: int
    colour: Colour | None = None
    is_rectangle: bool = False
    is_annotation: bool = False


class Text(NamedTuple):
    """What one instruction writes. Unpainted text has no colour."""

    address: int
    box: Box
    order: int
    colour: Colour | None
    is_screened: bool  # it is in a layer that may be off, or outside the area to which it is cut


class Doubt(NamedTuple):
    """Why text may be out of sight. Texts with the same doubt seldom overlap."""

    covers: int  # how many patches are painted over it
    is_faint: bool
    is_unpainted: bool


@dataclass
class Paint:
    page: Box
    texts: list[Text] = field(default_factory=list)
    veils: list[Box] = field(
        default_factory=list
    )  # shapes that may show behind text, but hide none
    _patches: list[Patch] = field(default_factory=list)
    _bands: dict[int, list[Patch]] = field(default_factory=lambda: defaultdict(list))

    def add(self, patch: Patch) -> None:
        self._patches.append(patch)
        top = max(patch.box.top, self.page.top)
        bottom = min(patch.box.bottom, self.page.bottom, top + 1000 * _BAND)
        for band in range(int(top // _BAND), int(bottom // _BAND) + 1):
            self._bands[band].append(patch)

    def patches_at(self, box: Box) -> list[Patch]:
        """Those that lie across the box's middle line, in the order of painting."""
        if not self._bands:
            return []
        left, top, right, bottom = box
        y = (top + bottom) / 2
        if bottom - top > max(3 * _BAND, right - left):  # it runs down the page
            near = [p for p in self._patches if p.box.left < right and p.box.meets(box)]
            return sorted(near, key=lambda patch: patch.order)
        if not (band := self._bands.get(int(y // _BAND))):
            return []
        return [
            patch
            for patch in band
            if (area := patch.box).left < right - 1 and left + 1 < area.right
            if area.top < y < area.bottom
        ]

    def is_covered(self, box: Box, order: int) -> bool:
        return any(patch.order > order for patch in self.patches_at(box))

    def is_white_on_white(self, text: Text) -> bool:
        """Whether that is plain without a look. Large text may be in a gradient, given as white."""
        is_small = min(text.box.width, text.box.height) < 9
        is_bare = not self.patches_at(text.box) and not any(
            v.share_of(text.box) for v in self.veils
        )
        return text.colour == WHITE and is_small and is_bare

    def scan_layer(self) -> set[int]:
        """The text that OCR has put unseen over or under a scan, if that is most of the page's."""
        layer = [
            text
            for text in self.texts
            if any(
                text.colour is None or patch.order > text.order
                for patch in self.patches_at(text.box)
                if patch.colour is None and not patch.is_annotation
            )
        ]
        is_most = 2 * _length(layer) > _length(self.texts)
        return {text.address for text in layer} if is_most else set()

    def doubts(self) -> Iterator[tuple[int, Doubt]]:
        """By address. Only a look at the page can settle them."""
        for text in self.texts:
            covers, ground = 0, None
            for patch in self.patches_at(text.box):
                if patch.order > text.order:
                    covers += 1
                else:
                    ground = patch
            is_faint = text.is_screened or _is_faint(text, ground)
            if covers or is_faint:
                yield text.address, Doubt(min(covers, _DEEPEST), is_faint, text.colour is None)


@lru_cache(maxsize=256)
def are_alike(one: Colour, other: Colour) -> bool:
    red, green, blue = one
    return (
        -_ALIKE < red - other[0] < _ALIKE
        and -_ALIKE < green - other[1] < _ALIKE
        and -_ALIKE < blue - other[2] < _ALIKE
    )


def _is_faint(text: Text, ground: Patch | None) -> bool:
    if text.colour is None or (ground and ground.colour and are_alike(text.colour, ground.colour)):
        return True
    if not are_alike(text.colour, WHITE):
        return False
    return not (ground and ground.is_rectangle and ground.box.share_of(text.box) > 0.8)


def _length(texts: list[Text]) -> float:
    return sum(max(text.box.width, text.box.height) for text in texts)
