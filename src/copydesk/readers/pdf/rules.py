"""The straight lines among a page's drawings, which may rule a table."""

from collections.abc import Sequence
from itertools import pairwise

from copydesk.readers.pdf.page import Box, Mark, MarkKind, Page

Point = tuple[float, float]

THICKEST = 3.0
LARGEST_TICK_BOX = 18.0


def is_rule(box: Box) -> bool:
    return min(box.width, box.height) <= THICKEST < max(box.width, box.height)


def box_around(points: Sequence[Point]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def add_outline(page: Page, points: Sequence[Point], stroked: bool) -> None:
    """Add the strokes of an outline, or the shape itself if it is filled and as thin as one."""
    shapes = pairwise(points) if stroked else [points]
    page.rules += filter(is_rule, map(box_around, shapes))


def add_shape(page: Page, box: Box, segments: int, *, is_solid: bool) -> None:
    """Add a shape that is small enough to be a tick box, or its tick."""
    if max(box.width, box.height) < LARGEST_TICK_BOX:
        outline: MarkKind = "frame" if segments > 4 else "stroke"
        page.marks.append(Mark(box, "solid" if is_solid else outline))
