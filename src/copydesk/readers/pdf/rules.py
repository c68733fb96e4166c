"""The straight lines among a page's drawings, which may rule a table."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from copydesk.readers.pdf.page import Box

Point = tuple[float, float]

THICKEST = 3.0


def is_rule(box: Box) -> bool:
    return min(box.width, box.height) <= THICKEST < max(box.width, box.height)


def rules_of(points: Sequence[Point], stroked: bool) -> Iterator[Box]:
    """The level and plumb strokes of an outline, or the shape itself if it is as thin as one."""
    shapes = pairwise(points) if stroked else [points]
    for shape in shapes:
        xs, ys = [x for x, _ in shape], [y for _, y in shape]
        if xs and is_rule(box := Box(min(xs), min(ys), max(xs), max(ys))):
            yield box
