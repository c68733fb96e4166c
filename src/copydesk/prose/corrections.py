"""Find the sentences of a prompt that tell an agent to do things otherwise. English only."""

import re
from functools import lru_cache

from copydesk.prose.sentences import markdown_sentences
from copydesk.prose.words import terms

_LONGEST = 300  # characters; more is a task, not a habit
_PLAIN_VERBS = {"add", "make", "put", "run", "use", "want", "write"}
_REBUKE = re.compile(
    r"(?:(?:no|nope|wrong|again|actually|remember|that'?s (?:wrong|not right))"
    r"\s*(?:[,.:;!]+\s*|[—–]\s*|- |$)"
    r"|(?:(?:as |like )?I(?:'ve| have)? (?:already )?(?:said|told you|asked you|keep telling you)"
    r"(?: before| already)?(?: to| that)?\b[,.:;]?\s*))+",
    re.IGNORECASE,
)
_RULE = re.compile(
    r"(?:please,? )?(?:(?:you|we) (?:should |must )?)?"
    r"(?:always|never(?! ?mind)|don'?t(?! (?:worry|know|think))|do not|stop \w+ing|avoid)\b"
    r"|no \w.*, please|from now on|(?:I|we)(?:'d)? (?:prefer|would rather)"
    r"|(?:please,? |we )?use\b.*\b(?:not|never|instead|rather than)\b",
    re.IGNORECASE,
)
_REJECTION = re.compile(
    r"\b(?:not|don'?t|never|stop|avoid|no|without|instead of|rather than|over)\b(.*?)(?:[,;:—]|$)",
    re.IGNORECASE,
)


def corrections_in(prompt: str) -> list[str]:
    """Each without its "No," or "I told you", so that it can stand as a rule."""
    found = []
    prose = re.sub(r"(?s)```.*?(?:```|\Z)", "", prompt).replace("’", "'")
    for line in prose.splitlines():
        is_rebuked = False
        for sentence in markdown_sentences(line.strip()):
            rebuke = _REBUKE.match(sentence)
            rule = sentence[rebuke.end() :] if rebuke else sentence
            is_rule = is_rebuked or rebuke or _RULE.match(rule)
            if is_rule and len(terms(rule)) >= 2 and len(rule) <= _LONGEST and rule[-1] != "?":
                found.append(rule[0].upper() + rule[1:])
            is_rebuked = not rule
    return found


def are_opposed(one: str, other: str) -> bool:
    """Whether either rejects what the other asks for, as "tabs, not spaces" does its reverse."""
    wanted, rejected = _sides(one)
    other_wanted, other_rejected = _sides(other)
    return bool(wanted & other_rejected or rejected & other_wanted)


@lru_cache(maxsize=4096)
def _sides(rule: str) -> tuple[set[str], set[str]]:
    """The stems that it asks for, and of each thing that it rejects the first telling one."""
    clauses = ([t for t in terms(c) if t not in _PLAIN_VERBS] for c in _REJECTION.findall(rule))
    rejected = {clause[0] for clause in clauses if clause}
    return set(terms(_REJECTION.sub(" ", rule))) - rejected, rejected
