"""The values of a form, set among the words of its page."""

from collections.abc import Iterable

from copydesk.readers.pdf.bidi import reordered
from copydesk.readers.pdf.page import Box, Page, Style, Word, main_turn
from copydesk.readers.pdf.ticks import TICKED, UNTICKED, take_tick_boxes


def add_fields(page: Page, fields: Iterable[tuple[Box, str]]) -> None:
    """Put each value where it is shown, and in the order of drawing next to its label."""
    filled = [(box, " ".join(value.split())) for box, value in fields if value.strip()]
    if not any(value in (TICKED, UNTICKED) for _, value in filled):
        filled += take_tick_boxes(page)
    if not filled:
        return
    turn = main_turn(page.words)
    printed = [word for word in page.words if word.style.turn == turn]
    for box, value in filled:
        word = _placed(reordered(value), box.upright(turn), printed, turn)
        if not _is_printed(word.text, box.upright(turn), printed):
            page.words.append(word)
    page.words.sort(key=lambda word: word.order)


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
