"""The tick boxes that are drawn beside a page's text."""

from copydesk.readers.pdf.page import Box, Mark, Page, Word
from copydesk.readers.pdf.rules import LARGEST_TICK_BOX

TICKED, UNTICKED = "☒", "☐"
_TYPED_TICKS = frozenset("xX×✓✔✕✖✗✘√")
_MOST_SHAPES = 600  # more are a plot


def take_tick_boxes(page: Page) -> list[tuple[Box, str]]:
    """Each box with its state. A cross that is typed into a box is taken from the page's words."""
    if len(page.marks) > _MOST_SHAPES:
        return []
    shapes = {*page.marks, *(Mark(box, "frame") for box in _ruled_squares(page))}
    squares: list[Box] = []
    for box, kind in sorted(shapes, key=lambda shape: (-shape.box.width, shape)):
        if kind != "stroke" and _is_square(box) and not any(s.holds(*box.middle) for s in squares):
            squares.append(box)
    found = []
    for square in sorted(squares):
        level = [word for word in page.words if abs(word.baseline - square.bottom) < 5]
        typed = [word for word in level if word.box.share_of(square) > 0.3]
        if all(word.text in _TYPED_TICKS for word in typed) and _has_label(square, level):
            inside = [shape for shape in shapes if square.holds(*shape.box.middle)]
            if state := TICKED if typed else _state(square, inside):
                found.append((square, state))
                page.words = [word for word in page.words if word not in typed]
    is_used = any(state == TICKED for _, state in found)
    return found if is_used or _is_blank_form([square for square, _ in found]) else []


def _state(square: Box, shapes: list[Mark]) -> str:
    """Nothing for what is no tick box, such as an icon or the colours of a chart's key."""
    outer = {kind for box, kind in shapes if box.share_of(square) > 0.7}
    inner = {kind for box, kind in shapes if box.share_of(square) <= 0.7}
    if "stroke" in outer | inner or ("frame" in outer and "solid" in inner):
        return TICKED
    return UNTICKED if outer == {"frame"} else ""


def _is_blank_form(squares: list[Box]) -> bool:
    """A lone empty square may be anything, and small ones are bullets."""
    return len(squares) > 1 and all(
        square.width > 7
        and sum(abs(square.left - s.left) < 1 or abs(square.top - s.top) < 1 for s in squares) > 1
        for square in squares
    )


def _ruled_squares(page: Page) -> set[Box]:
    small = [rule for rule in page.rules if 5 < max(rule.width, rule.height) < LARGEST_TICK_BOX]
    level = [rule for rule in small if rule.width > rule.height][:_MOST_SHAPES]
    corners = {(round(r.left), round(r.top), round(r.height)) for r in small if r.width < r.height}
    return {
        Box(rule.left, rule.top, rule.right, rule.top + rule.width)
        for rule in level
        if any(
            (round(rule.left) + aside, round(rule.top) + down, round(rule.width) + more) in corners
            for aside, down, more in ((0, 0, 0), (0, 0, 1), (0, 0, -1), (0, 1, -1), (0, 1, -2))
        )
    }


def _is_square(box: Box) -> bool:
    return box.width > 5 and abs(box.width - box.height) < 0.1 * box.width


def _has_label(square: Box, level: list[Word]) -> bool:
    return any(-1 < w.left - square.right < 20 or 0 < square.left - w.right < 12 for w in level)
