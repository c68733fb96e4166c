"""The values of a form, set among the words of its page."""

from collections.abc import Iterable

from copydesk.readers.pdf.bidi import reordered
from copydesk.readers.pdf.page import Box, Page, Style, Word, main_turn
from copydesk.readers.pdf.rules import LARGEST_TICK_BOX

TICKED, UNTICKED = "☒", "☐"
_MOST_MARKS = 200  # more are a plot


def add_fields(page: Page, fields: Iterable[tuple[Box, str]]) -> None:
    """Put each value where it is shown, and in the order of drawing next to its label."""
    filled = [(box, " ".join(value.split())) for box, value in fields if value.strip()]
    if not any(value in (TICKED, UNTICKED) for _, value in filled):
        filled += _drawn_tick_boxes(page)
    if not filled:
        return
    turn = main_turn(page.words)
    printed = [word for word in page.words if word.style.turn == turn]
    for box, value in filled:
        word = _placed(reordered(value), box.upright(turn), printed, turn)
        if not _is_printed(word.text, box.upright(turn), printed):
            page.words.append(word)
    page.words.sort(key=lambda word: word.order)


def _drawn_tick_boxes(page: Page) -> list[tuple[Box, str]]:
    """The small squares beside the text of a printed form, if any of them is crossed."""
    if not 0 < len(page.marks) < _MOST_MARKS:
        return []
    small = [rule for rule in page.rules if 5 < max(rule.width, rule.height) < LARGEST_TICK_BOX]
    corners = {(round(r.left), round(r.top), round(r.width), round(r.height)) for r in small}
    squares = {
        Box(left, top, left + side, top + side)
        for left, top, side, height in corners
        if not height and any((left, top, 0, side + error) in corners for error in (-1, 0, 1))
    }
    middles = [((m.left + m.right) / 2, (m.top + m.bottom) / 2) for m in page.marks]
    found = [
        (square, TICKED if any(square.holds(*middle) for middle in middles) else UNTICKED)
        for square in sorted(squares)
        if any(
            abs(word.baseline - square.bottom) < 4 and 0 < word.left - square.right < 15
            for word in page.words
        )
    ]
    return found if any(value == TICKED for _, value in found) else []


def _placed(text: str, box: Box, printed: list[Word], turn: int) -> Word:
    baseline = box.top + min(box.height, 20) * 0.7  # where the first line of the value stands

    def distance(word: Word) -> float:
        aside, off = (
            max(box.left - word.right, word.left - box.right),
            abs(word.baseline - baseline),
        )
        return aside + (2 if box.top < word.baseline < box.bottom else 8) * off

    label = min(printed, key=distance, default=Word("", 0, 0, baseline, Style(10)))
    size = min(label.style.size, 12)
    if abs(label.baseline - baseline) < max(0.7 * size, min(box.height, 40) / 2):
        baseline = label.baseline
    right = min(box.right, box.left + 0.5 * size * max(2, len(text)))
    return Word(text, box.left, right, baseline, Style(size, turn=turn), order=label.order)


def _is_printed(text: str, box: Box, printed: list[Word]) -> bool:
    """Some programs draw a value on the page and keep its field as well."""
    inside = (w.text for w in printed if box.holds((w.left + w.right) / 2, w.baseline))
    return text.replace(" ", "") == "".join(inside)
