"""Tell from a ticket's title whether it is a chore, a request or vague, and find its labels."""

import re

from copydesk.drafting.names import fold
from copydesk.drafting.vocabulary import IN_ANY_TICKET
from copydesk.prose.words import STOP_WORDS, words

_CHORE_TYPE = re.compile(r"chore|test|debt|housekeeping", re.IGNORECASE)
_CHORE = re.compile(
    r"\b(?:(?:unit|integration|automated|skipped|failing) (?:\w+ )?tests?|flaky|refactor\w*"
    r"|test (?:suite|case|app|sample|harness|dependenc)\w*|lint(?:er|ing)|typos?|coding standards"
    r"|code (?:comments|documentation|style|clean-?up)|git\w* (?:\w+ )?repo(?:sitory)?)\b"
    r"|^(?:\w+: )?(?:bump|test)\b|\btests? (?:\w+ )?fail",
    re.IGNORECASE,
)
_ASKS = re.compile(r"(?:implement|add|port|complete|support) ", re.IGNORECASE)
_TICKET_KEY = re.compile(r"\b[A-Z]{2,}-\d{2,}\b")
_FEWEST_NAMED = 2
_LABELS = re.compile(r"^(?:\w+(?: \d+)? ?: )+")  # "Hoist: Motor: …"


def is_chore(kind: str, summary: str) -> bool:
    """Whether it is upkeep of the team's own tests and code."""
    return bool(_CHORE_TYPE.search(kind) or _CHORE.search(summary))


def asks_for_a_feature(summary: str) -> bool:
    return bool(_ASKS.match(_LABELS.sub("", summary)))


def is_vague(summary: str) -> bool:
    """Whether it names too little to be understood alone, or leans on another ticket."""
    said = _LABELS.sub("", summary)
    named = {fold(word) for word in words(said) if word.isalpha() and word not in STOP_WORDS}
    return len(named - IN_ANY_TICKET) < _FEWEST_NAMED or bool(_TICKET_KEY.search(said))


def labels(title: str) -> list[str]:
    """What stands before colons at its start."""
    found = _LABELS.match(title)
    return [label.strip() for label in found[0].split(":")[:-1]] if found else []
