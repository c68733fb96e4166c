"""What a page shows and its Markdown lacks: words that the layout has dropped, and pictures."""

import re
from collections import Counter

from copydesk.readers.pdf.page import Box, Page, main_turn

_WORD = re.compile(r"[A-Za-zÀ-ÖØ-öø-ɏͰ-ӿ]{4,}")
_TOLERATED_WORDS = 3  # of a page; marks and accents may part a word in one count only
_MARGIN = 0.12  # of the page's height, where letterheads have their logos
_SMALLEST_SHARE = 0.008  # of the page; one line of text across half of it


class Tally:
    """The words that the library found, to be held against what is written after the layout."""

    def __init__(self) -> None:
        self._first_pages: dict[str, int] = {}

    def add(self, page: Page, index: int) -> None:
        for word in {word.text for word in page.words}.difference(self._first_pages):
            self._first_pages[word] = index

    def lost(self, texts: list[str]) -> dict[str, int]:
        """Each word that no page's text holds, with the index of the page on which it stands."""
        written = set(" ".join(texts).split())
        lost: dict[str, int] = {}
        for token in self._first_pages.keys() - written:
            index = self._first_pages[token]
            # A word may have been joined to its other half, or be a header that stood earlier.
            near = "".join(texts[max(0, index - 1) : index + 1])
            lost |= {word: index for word in _WORD.findall(token) if word not in near}
        counts = Counter(lost.values())
        return {w: index for w, index in sorted(lost.items()) if counts[index] > _TOLERATED_WORDS}


def pictures_apart(page: Page) -> list[Box]:
    """The pictures that could hold text, and are no backdrop of the page's own."""
    paper = page.box
    return [
        picture
        for picture in ([] if page.scanned else _whole(page.pictures))
        if picture.share_of(paper) > _SMALLEST_SHARE and min(picture.width, picture.height) > 12
        if max(picture.width, picture.height) > 100 and not _is_logo(picture, paper)
        if not _is_backdrop(picture, page)
    ]


def pages_with_own(pictures: dict[int, list[Box]]) -> list[int]:
    """The pages with a picture, other than a small one that has the same place on most pages."""
    places = Counter(picture for own in pictures.values() for picture in set(own))
    usual = max(2, len(pictures) / 2)
    return [
        index
        for index, own in pictures.items()
        if any(places[picture] <= usual or picture.height > 100 for picture in own)
    ]


def _whole(pictures: list[Box]) -> list[Box]:
    """Printer drivers cut a picture into strips."""
    whole: list[Box] = []
    for strip in sorted(pictures, key=lambda box: (round(box.left), box.top)):
        last = whole[-1] if whole else None
        if last and abs(last.left - strip.left) < 1 and abs(last.bottom - strip.top) < 1:
            whole[-1] = last._replace(bottom=strip.bottom)
        else:
            whole.append(strip)
    return whole


def _is_logo(picture: Box, paper: Box) -> bool:
    from_edge = min(picture.middle[1] - paper.top, paper.bottom - picture.middle[1])
    return from_edge < _MARGIN * paper.height and picture.share_of(paper) < 0.04


def _is_backdrop(picture: Box, page: Page) -> bool:
    box = picture.upright(main_turn(page.words))
    on_it = (word.box for word in page.words if box.holds(word.left, word.baseline))
    return sum(word.width * word.height for word in on_it) > 0.04 * box.width * box.height
