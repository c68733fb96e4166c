"""Drop caps: the large first letter of a paragraph, set beside its first lines."""

import re

from copydesk.readers.pdf.page import Word

_INITIAL = re.compile(r"[\"'“‘«]?[^\W\d_]")
# "A" and "I" are words themselves, unless they start one of these or one that the page has.
_OPENINGS = re.compile(
    r"a(?:bout|ccording|cross|fter|gain(?:st)?|ll|lmost|long|lready|lso|lthough|mong|n|nd|nother"
    r"|ny\w*|re|round|s|t)|i(?:f|magine|n|nside|nstead|nto|s|t|ts)"
)


def with_initials_joined(words: list[Word]) -> list[Word]:
    """The words, with each drop cap moved to the start of the word that it begins."""
    if not words:
        return words
    body = sorted([word.style.size for word in words[:: 1 + len(words) // 50]])
    large = 1.6 * body[len(body) // 2]
    for initial in [word for word in words if word.style.size > large and len(word.text) < 3]:
        if _INITIAL.fullmatch(initial.text) and (starts := _lines_beside(initial, words)):
            words = [word for word in words if word is not initial]
            first = starts[0]
            space = " " if _stands_alone(initial, starts, words) else ""
            first.text = initial.text + space + first.text
    return words


def _lines_beside(initial: Word, words: list[Word]) -> list[Word]:
    """The first word of each line that the letter is sunk into, from the top."""
    size = initial.style.size
    level = [
        word
        for word in words
        if initial.baseline - 0.8 * size < word.baseline < initial.baseline + 0.15 * size
        if word is not initial and initial.left - 0.3 * size < word.right
        if word.left < initial.right + 0.5 * size
    ]
    if any(word.left < initial.left or word.style.size > 0.65 * size for word in level):
        return []  # it is part of a heading or a formula
    starts: dict[int, Word] = {}
    for word in sorted(level, key=lambda word: word.left):
        starts.setdefault(round(word.baseline / 3), word)
    lines = sorted(starts.values(), key=lambda word: word.baseline)
    if not lines or lines[0].baseline > initial.baseline - 0.25 * size:
        return []
    # Beside a letter of an index or a "Q" for a question, the text starts with its own capital.
    return lines if lines[0].text[0].isalpha() and not lines[0].text.istitle() else []


def _stands_alone(initial: Word, starts: list[Word], words: list[Word]) -> bool:
    first = starts[0]
    if initial.text[-1] not in "AIÀ":
        return False
    if len(starts) > 1 and first.left > starts[1].left + 0.15 * first.style.size:
        return True
    joined = initial.text[-1].lower() + re.split(r"\W", first.text.lower())[0]
    known = {word.text.lower().strip(".,;:") for word in words}
    return not (joined in known or _OPENINGS.fullmatch(joined))
