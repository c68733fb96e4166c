"""Tell from a ticket's title whether it is a chore, and which labels it opens with."""

import re

_CHORE_TYPE = re.compile(r"chore|test|debt|housekeeping", re.IGNORECASE)
_CHORE = re.compile(
    r"\b(?:(?:unit|integration|automated|skipped|failing) (?:\w+ )?tests?|flaky|refactor\w*"
    r"|test (?:suite|case|app|sample|harness|dependenc)\w*|lint(?:er|ing)|typos?|coding standards"
    r"|code (?:comments|documentation|style|clean-?up)|git\w* (?:\w+ )?repo(?:sitory)?)\b"
    r"|^(?:\w+: )?bump\b",
    re.IGNORECASE,
)
_LABELS = re.compile(r"^(?:\w+(?: \d+)? ?: )+")  # "Hoist: Motor: …"


def is_chore(kind: str, summary: str) -> bool:
    """Whether it is upkeep of the team's own tests and code."""
    return bool(_CHORE_TYPE.search(kind) or _CHORE.search(summary))


def labels(title: str) -> list[str]:
    """What stands before colons at its start."""
    found = _LABELS.match(title)
    return [label.strip() for label in found[0].split(":")[:-1]] if found else []
