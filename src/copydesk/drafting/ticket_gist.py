"""Find what a ticket's description adds to its title: a sentence or two, and the error message."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from copydesk.drafting.excerpts import addresses_a_model
from copydesk.drafting.markup import plain
from copydesk.drafting.pieces import ITEM, Piece, length
from copydesk.prose.sentences import is_finished, sentences
from copydesk.prose.words import STOP_WORDS, camel_parts, terms, words

_SHORTEST, _ENOUGH, _LONGEST = 7, 22, 60  # words
_FEWEST_NEW, _FEWEST_NEW_AT_FIRST, _FEWEST_SHARED = 4, 3, 2  # terms, against the title's
# Prose has stop words, and a log or a program has few.
_FEWEST_STOP_WORDS, _SHARE_OF_STOP_WORDS = 1, 1 / 8
_OPENINGS_READ, _LONGEST_ERROR = 3, 160  # passages; characters
# It is unfinished, or code or a log, or about the ticket and not the product.
_ASIDE = re.compile(
    r"[:?]\)?$|https?:|\[(?:redacted|[A-Z]{4,5}\])|[{};]|@\w|\b[A-Z]+-\d+\b|#\s?\d|\bPR\b"
    r"|(?i:\b(?:steps?|tested"
    r"|this (?:code|sample|example)|(?:to|can|not) reproduce|thanks?|please|hi|hello|test ?cases?"
    r"|comments?|tickets?)\b)"
)
_ELSEWHERE = re.compile(
    r"(?i)\b(?:(?:above|below)(?! -?\d)|following|attach\w*|screenshots?|gist|here)\b"
)
_LEANS_BACK = re.compile(
    r"(?i)\W*(?:this|that|these|those|it|they|which|however|but|also|so|and|then|instead|same"
    r"|similarly|otherwise|or|now|note|even|since|because)\b"
)
_TROUBLE = re.compile(
    r"(?i)n['’]t\b|\b(?:not|no|cannot|unable|never|only|instead|fail\w*|crash\w*|errors?|wrong\w*"
    r"|incorrect\w*|missing|ignor\w*|br[eo]ak\w*|broke\w*|throw\w*|hangs?|leak\w*|caus\w+|twice)\b"
)
_ERROR = re.compile(
    r'(?<![\w.])[\w.]{0,99}(?:Error|Exception): (?:[^\s{]+ ){2}\S.*|(?<=message = ")[^"]+'
)


class Said(NamedTuple):
    text: str  # plain
    quote: str


def report(title: str, description: Sequence[Piece], *, is_fault: bool) -> Said | None:
    """How the description opens or states the symptom, where that says more than the title."""
    named = _terms(title)
    paragraphs = [*_paragraphs(description)]
    openings = [said for said, _ in paragraphs[:_OPENINGS_READ]]
    for said in [*openings, *(said for said, is_symptom in paragraphs if is_symptom)]:
        found = _run_from(said)
        told = _terms(found.text)
        is_apt = len(named & told) >= _FEWEST_SHARED and len(told - named) >= _FEWEST_NEW
        is_whole = length(found.text) >= _SHORTEST and not _LEANS_BACK.match(found.text)
        if is_apt and is_whole and (not is_fault or _TROUBLE.search(found.text)):
            return found
    # A fault's very first sentence may add just its condition.
    first = _run_from(openings[0][:1] if openings and is_fault else [])
    told = _terms(first.text)
    is_apt = bool(named & told) and len(told - named) >= _FEWEST_NEW_AT_FIRST
    is_plain = _TROUBLE.search(first.text) and not re.search(r"\bI\b|^\d", first.text)
    return first if is_apt and is_plain and not _LEANS_BACK.match(first.text) else None


def error_message(description: Sequence[Piece]) -> Said | None:
    """The first that a log gives in full on one line."""
    logs = (piece.source for piece in description if piece.has_code or piece.kind == "code")
    for found in _ERROR.finditer("\n".join(logs)):
        text = found[0].strip()
        is_message = len(words(text)) > 3 and not re.search(r"\{|\);|/\w+/\w+/", text)
        if is_message and len(text) <= _LONGEST_ERROR and not addresses_a_model(text):
            return Said(text, text)
    return None


def stands_alone(text: str) -> bool:
    """Whether plain text can be read away from its ticket."""
    is_prose = sum(word in STOP_WORDS for word in text.lower().split()) >= max(
        _FEWEST_STOP_WORDS, len(words(text)) * _SHARE_OF_STOP_WORDS
    )
    return is_prose and not (_ASIDE.search(text) or points_away(text) or addresses_a_model(text))


def points_away(text: str) -> bool:
    """Whether it refers to something that a cell cannot show."""
    return bool(_ELSEWHERE.search(text))


def _paragraphs(pieces: Sequence[Piece]) -> Iterator[tuple[list[str], bool]]:
    """The sentences of each one that is no step or note, and whether it is labelled a symptom."""
    for piece in pieces:
        label = "".join(piece.headings[-1:]).partition(" ")[0]
        if label == "Symptom" and piece.kind in ("list", "steps") and not piece.has_code:
            yield from ((sentences(item), True) for item in ITEM.split(piece.source) if item)
        elif piece.kind == "paragraph" and label not in ("Other", "Cause", "Workaround"):
            yield sentences(piece.source), label == "Symptom"


def _run_from(said: Sequence[str]) -> Said:
    """As many of the first sentences as are needed and can be read away from their ticket."""
    taken: list[str] = []
    for sentence in said:
        text, so_far = plain(sentence), length(" ".join(taken))
        is_wanted = so_far < _ENOUGH or _LEANS_BACK.match(text)
        fits = so_far + length(text) <= _LONGEST and (is_finished(text) or not taken)
        if not (is_wanted and fits and stands_alone(text)):
            break
        taken.append(sentence)
    return Said(" ".join(plain(" ".join(taken)).split()), " ".join(taken))


def _terms(text: str) -> set[str]:
    return set(terms(f"{text} {camel_parts(text)}"))
