"""Tell from a ticket's title whether it is a chore, and whether it can be understood alone."""

import re

from copydesk.drafting.names import TOKEN, fold
from copydesk.drafting.vocabulary import VAGUE
from copydesk.prose.words import STOP_WORDS

_CHORE_TYPE = re.compile(r"chore|test|debt|housekeeping", re.IGNORECASE)
_CHORE = re.compile(
    r"\b(?:(?:unit|integration|automated|skipped|failing) (?:\w+ )?tests?|flaky|refactor\w*"
    r"|test (?:suite|case|app|sample|harness|dependenc)\w*|lint(?:er|ing)|typos?|coding standards"
    r"|code (?:comments|documentation|style|clean-?up)|git\w* (?:\w+ )?repo(?:sitory)?)\b"
    r"|^(?:\w+: )?bump\b",
    re.IGNORECASE,
)
_LABELS = re.compile(r"^(?:\w+(?: \d+)? ?: )+")  # "Hoist: Motor: …"
_POINTS_AWAY = re.compile(  # to another ticket, to its own text, or to an answer
    r"\b[A-Z]{2,}-\d{3,}\b|(?i:\bsee (?:the )?(?:description|below|attach)|^how\b)|\?$"
)
_IN_CODE = re.compile(r"[a-z][A-Z]")
_FEWEST_WORDS = 4  # that carry meaning


def is_chore(kind: str, summary: str) -> bool:
    """Whether it is upkeep of the team's own tests and code."""
    return bool(_CHORE_TYPE.search(kind) or _CHORE.search(summary))


def labels(title: str) -> list[str]:
    """What stands before colons at its start."""
    found = _LABELS.match(title)
    return [label.strip() for label in found[0].split(":")[:-1]] if found else []


def is_thin(summary: str) -> bool:
    """Whether it says too little, or points to what it leaves out. A name in code counts twice."""
    said = TOKEN.findall(_LABELS.sub("", summary))
    telling = {word for word in said if word.lower() not in STOP_WORDS and fold(word) not in VAGUE}
    names = [word for word in telling if _IN_CODE.search(word)]
    return len(telling) + len(names) < _FEWEST_WORDS or bool(_POINTS_AWAY.search(summary))
