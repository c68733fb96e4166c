"""Whether the text that a page yields is the text that it shows."""

import re

from copydesk.readers.pdf.page import Page

_UNREADABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_WORDLIKE = re.compile(r"\W*(?:[A-Z]?[a-z]*[aeiouy][a-z]*|[AI][a-z]*|\d[\d.,]*)\W*")
_OUTLINED_LETTERS = 40  # as many shapes on a page without text may be its letters


def unreadable_share(page: Page) -> float:
    text = page.text
    if text.isprintable() and "\ufffd" not in text:  # far quicker
        return 0
    return len(_UNREADABLE.findall(text)) / len(text)


def is_garbled(page: Page) -> bool:
    """Whether its fonts hide their letters. Many that name none still use ASCII's codes."""
    if unreadable_share(page) > 0.2:
        return True
    if page.unmapped_share < 0.4:
        return False
    words = page.text.split()
    return sum(bool(_WORDLIKE.fullmatch(word)) for word in words) < 0.3 * len(words)


def is_scan(page: Page) -> bool:
    """Whether it shows a picture, and no more text than a stamp or a page number."""
    if not page.words:
        return page.picture_share > 0.01 or page.shapes >= _OUTLINED_LETTERS
    if page.picture_share < 0.3:
        return False
    return len(page.text) < (150 if page.picture_share > 0.85 else 25)
