"""Raised and lowered characters, written so that they join no word or number."""

import re

from copydesk.readers.pdf.page import Word

_RAISED = str.maketrans(
    "0123456789+-−–=()./abcdefghijklmnoprstuvwxyz",
    "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾·ᐟᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ",
)
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_RAISABLE = re.compile(r"[-+−–=(),./\d]*(?:[a-z]{1,2}[-+−–=(),./\d]*)?")
_ORDINAL = re.compile(r"st|nd|rd|th|e|er|re|o")


def beside(word: Word, base: Word) -> str | None:
    """How a word is written that is set above or below the line of its neighbour, if it is."""
    lift = (base.baseline - word.baseline) / base.style.size
    is_smaller = word.style.size < 0.85 * base.style.size
    follows_figure = base.text[-1].isdigit()
    if lift < -0.1 and is_smaller and follows_figure and word.text.isdigit():
        return word.text.translate(_LOWERED)
    if lift < 0.2 or not (is_smaller or (lift > 0.3 and word.text.isdigit() and not word.spaced)):
        return None
    if follows_figure and _ORDINAL.fullmatch(word.text):
        return None
    if _RAISABLE.fullmatch(word.text):
        return word.text.translate(_RAISED)
    return f"^{word.text}" if follows_figure and word.text[0].isalnum() else None
