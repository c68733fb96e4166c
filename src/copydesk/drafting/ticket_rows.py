"""Choose what a ticket's row says beside its title, and tell chores from work that users notice."""

import re
from collections.abc import Sequence

from copydesk.drafting.excerpts import addresses_a_model
from copydesk.drafting.markup import plain
from copydesk.drafting.pieces import Piece, length
from copydesk.prose.sentences import sentences
from copydesk.prose.words import terms

_CHORE_TYPE = re.compile(r"chore|test|debt|housekeeping", re.IGNORECASE)
_CHORE = re.compile(
    r"\b(?:(?:unit|integration|automated|skipped|failing) (?:\w+ )?tests?|flaky|refactor\w*"
    r"|test (?:suite|case|app|sample|harness|dependenc)\w*|lint(?:er|ing)|typos?|coding standards"
    r"|code (?:comments|documentation|style|clean-?up)|git\w* (?:\w+ )?repo(?:sitory)?)\b"
    r"|^(?:\w+: )?bump\b",
    re.IGNORECASE,
)
_SENTENCES_READ, _FEWEST_WORDS, _MOST_WORDS = 8, 8, 50
_FULL_SUMMARY, _FEWEST_NEW = 9, 4  # words that carry meaning
_TROUBLE = re.compile(
    r"(?:not|n['’]t)\b|\b(?:no|none|never|only|instead|unable|missing|(?:in|un)\w+ed|wrong"
    r"|(?:error|crash|fail|throw|leak|warn|hang|caus|incorrect|ignor|stop)\w*)\b",
    re.IGNORECASE,
)
_WISH = re.compile(r"\b(?:should|needs?|wants?|would|allows?|in order to|so that)\b", re.IGNORECASE)
# A sentence that needs what stands around it, speaks to the ticket's readers, or is a log's line.
_NOT_ALONE = re.compile(
    r"^\W*(?:\w+ )?(?:this|that|it|they|here|then|now|also|however|but|and|so|even|both|same"
    r"|see|note|hi|hello)\b|^\\?[\[\"]|https?:|\?|[:;{}]$|\[redacted"
    r"|\b(?:above|below|following|attach\w*|screenshots?|please|thanks?|ticket|reproduc\w*|again"
    r"|these|those|this (?:error|would)|I (?:think|guess))\b",
    re.IGNORECASE,
)


def is_chore(kind: str, summary: str) -> bool:
    """Whether it is upkeep of the team's own tests and code."""
    return bool(_CHORE_TYPE.search(kind) or _CHORE.search(summary))


def explanation(summary: str, description: Sequence[Piece], *, is_fault: bool) -> str | None:
    """For a short summary, the first sentence that states its trouble or wish more fully."""
    known = set(terms(summary))
    if len(known) >= _FULL_SUMMARY:
        return None
    prose = (piece for piece in description if piece.kind == "paragraph")
    said = [sentence for piece in prose for sentence in sentences(piece.source)]
    for sentence in said[:_SENTENCES_READ]:
        text = plain(sentence)
        own = set(terms(text))
        is_fuller = len(own & known) > 1 and len(own - known) >= _FEWEST_NEW
        is_to_the_point = _TROUBLE.search(text) or (not is_fault and _WISH.search(text))
        is_alone = "\n" not in sentence and not _NOT_ALONE.search(sentence)
        fits = _FEWEST_WORDS <= length(text) <= _MOST_WORDS
        if is_fuller and is_to_the_point and is_alone and fits and not addresses_a_model(text):
            return sentence
    return None
