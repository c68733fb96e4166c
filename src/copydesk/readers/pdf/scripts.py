"""Raised and lowered characters, written so that they join no word or number."""

import re

from copydesk.readers.pdf.page import Word
from copydesk.readers.raised import scripted

_BRACKETED = re.compile(r"\(?\d+\)")
_RAISED = str.maketrans("0123456789()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾")


def beside(word: Word, base: Word) -> str | None:
    """How a word is written that is set above or below the line of its neighbour, if it is."""
    lift = (base.baseline - word.baseline) / base.style.size
    is_smaller = word.style.size < 0.85 * base.style.size
    if lift > 0.2 and (is_smaller or (lift > 0.3 and word.text.isdigit() and not word.spaced)):
        if _BRACKETED.fullmatch(word.text):
            return word.text.translate(_RAISED)
        written = scripted(word.text, "superscript", before=base.text)
    elif lift < -0.1 and is_smaller and base.text[-1].isdigit():
        written = scripted(word.text, "subscript", before=base.text)
    else:
        return None
    return written if written != word.text else None
