"""The straight lines among a page's drawings, which may rule a table."""

from collections.abc import Sequence
from itertools import pairwise

from copydesk.readers.pdf.page import Box, Page

Point = tuple[float, float]

THICKEST = 3.0
LARGEST_TICK_BOX = 16.0


def is_rule(box: Box) -> bool:
    return min(box.width, box.height) <= THICKEST < max(box.width, box.height)


def add_outline(page: Page, points: Sequence[Point], stroked: bool) -> None:
    """Add the strokes of an outline, or the shape itself if it is filled and as thin as one."""
    shapes = pairwise(points) if stroked else [points]
    for shape in shapes:
        xs, ys = [x for x, _ in shape], [y for _, y in shape]
        box = Box(min(xs), min(ys), max(xs), max(ys))
        if is_rule(box):
            page.rules.append(box)
        elif stroked and THICKEST < box.width < LARGEST_TICK_BOX > box.height:
            page.marks.append(box)
