"""Tell from its wording whether a sentence of a ticket states a cause, a workaround or a fix."""

import re
from enum import IntEnum


class Cue(IntEnum):
    """How a sentence gives itself away, from the surest way to the least sure."""

    LABEL = 0  # it stands under "Workaround:"
    NAME = 1  # it calls itself one: "As a workaround, …"
    REMEDY = 2  # it says that doing something ends the trouble: "Restarting it helps"
    ADVICE = 3  # it tells the reader what to do: "Use the side door instead"
    CONTRAST = 4  # it says when the trouble stays away: "If the door is shut, it works"
    CHANGE = 5  # it tells of something that was altered: "The door now shuts by itself"
    RESULT = 6  # it links to what was made: "The new drawing: https://…"


FIXED_ELSEWHERE = re.compile(
    r"(?<!\bbe )(?<!not )\b(?i:fixed|resolved|addressed) "
    r"(?:by|in|via|with|as a result of) (?-i:[A-Z]+-\d+)"
)
_WORKAROUND = r"(?:work(?:ed)?|hack)[- ]?arounds?"
_DO = (
    r"(?:use|set|add|call|change|remove|delete|put|pass|run|try|write|switch|move|wrap|replace"
    r"|disable|enable|turn|restart|rename|install|update|upgrade|downgrade|drop|edit|do|create)"
)
_DOING = (
    r"(?:us|sett|add|call|chang|remov|delet|putt|pass|switch|mov|wrapp|replac|disabl|enabl|turn"
    r"|restart|renam|(?:re)?install|updat|upgrad|downgrad|clear|revert|commenting out|specify)ing"
)
_DONE = r"(?:used|set|added|changed|removed|deleted|placed|put|moved|replaced|disabled|renamed)"
_CHANGED = r"(?:added|changed|removed|replaced|disabled|renamed|implemented|switched|reverted)"
_MADE, _LAST_LINK = r"(?:new|created|begun|written|published|documented)", r"<?https?://\S+$"
_WELL = (
    r"(?:works?|worked|succeeds?|helps|helped|go(?:es)? away|went away|(?:fixe|solve|resolve)[sd]"
    r"|will (?:fix|solve)|(?:will|would) (?:be \w+ correct|behave as expected))"
)
_CUES = [
    (
        "Cause",
        Cue.NAME,
        r"\broot cause (?:\w+ ){0,4}?(?:is|was)\b"
        r"|\b(?:is|was|are|were|be|regression|issue,) caused by\b"
        r"|^the (?:\w+ )?(?:problem|issue|reason) (?:is|was) that\b"
        r"|\b(?:this|it|problem|issue|bug|error|crash) (?:is |was )?"
        r"(?:happen(?:s|ing|ed)|occur(?:s|ring|red)|is|was) (?:because|due to|as a result of)\b"
        r"|^(?:this|it) is (?:not a bug|(?:the )?(?:expected|intended) behaviou?r)\b"
        r"|\b(?:is|are) (?:\w+ ){1,2}by design\b|\bby design,? (?:as|because|since)\b",
    ),
    (
        "Fix",
        Cue.NAME,
        r"^(?:the fix|a fix|the solution) (?:\w+ ){0,4}?(?:is|was) to\b|^(?:fixed|resolved) by\b"
        r"|^(?:PR|pull request) #?\d+ (?:fixes|resolves|closes)\b",
    ),
    (
        "Workaround",
        Cue.NAME,
        rf"\bas a (?:\w+ )?{_WORKAROUND}(?! (?:was|is)\b)|(?:^|able )to {_WORKAROUND}"
        rf"|\bcan (?:be )?{_WORKAROUND}|\bthe trick is\b"
        rf"|\b{_WORKAROUND} (?:\w+ ){{0,4}}?(?:(?:is|was|would be) (?:just |simply )?to\b|\W*\w*:$)"
        rf"|^(?:in the mean ?time|for now|until then)\b.*\b(?:can|to|please) (?:just )?{_DO}\b",
    ),
    (
        "Workaround",
        Cue.REMEDY,
        rf"^\W*(?:and |but |however,? )?{_DOING}\b.{{3,120}}\b{_WELL}\b"
        r"|^(?!\w*thing|during)\w{3,}ing .{3,90} (?:fixe|solve|resolve)[sd] (?:it|this|the)\b"
        r"|\b(?:solution|way) (?:\w+ ){1,12}?is to\b"
        rf"|^to (?:correct|fix|solve|avoid)(?: \w+){{0,2}}, {_DO}\b"
        r"|\bI(?: have|['’]ve)? (?:fixed|solved) (?:\S+ ){1,5}?by\b",
    ),
    (
        "Workaround",
        Cue.ADVICE,
        rf"^(?:please |just |for .{{3,60}}, )?(?:use|try|consider) (?!.*\b(?:again|latest)\b)"
        rf"(?:.*\binstead\b|\w+ing\b)"
        rf"|\byou(?: can| could|(?: will|['’]ll)?(?: \w+ly)? (?:need|have) to) (?:just )?{_DO}\b",
    ),
    (
        "Workaround",
        Cue.CONTRAST,
        rf"\b(?:if|when|after|once)\b(?: \S+){{1,6}} (?:{_DO}|{_DONE}|define|{_DOING})\b"
        rf".{{3,160}}\b{_WELL}\b"
        r"|\bif\b.{10,90}\b(?:does not|doesn['’]t|no longer) (?:occur|happen)s?\b"
        rf"|^(?:\w+ ){{0,3}}?\w+, {_DO}\b.{{3,90}} and .{{0,20}}\b{_WELL}\b"
        r"|^the following (?:code )?(?:does |do )?works?\b",
    ),
    (
        "Fix",
        Cue.CHANGE,
        rf"^(?:we(?: have)? |\w+ly )?{_CHANGED} (?!on )(?:\S+ ){{3}}"
        r"|\b(?:fixed|resolved|addressed) (?:in|by|via|with) (?:commit|the \w+)"
        rf"|\b(?:has|have) been (?:\w+ )?{_CHANGED} (?:\S+ ){{2}}|\bwas \w+ rewritten\b"
        rf"|{FIXED_ELSEWHERE.pattern}|\b(?:(?:is|are) now|now being) \w+(?:ed|ing)\b"
        r"|\bnow (?!is|has|was|works|this|its)\w+[^s]s \w",
    ),
    (
        "Fix",
        Cue.RESULT,
        rf"^(?:\w+ )?(?:app|sample|result|docs?): {_LAST_LINK}"
        rf"|^(?:\w+ ){{0,2}}{_MADE}\b.*{_LAST_LINK}",
    ),
]
_DOUBT = re.compile(
    rf"\?(?!\w)|\b(?:whether|unsure|not sure|no {_WORKAROUND}|I (?:think|guess|suspect|believe))\b",
    re.IGNORECASE,
)
# What only sounds like a way out: a failure, a wish, a test, or a request for evidence.
_NO_WAY_OUT = re.compile(
    rf"(?:not|n['’]t|\bnever|\bonly|\bshould|\bto make \w+) (?:\S+ ){{0,4}}?{_WELL}\b"
    r"|\b(?:reproduc|verif|attach|screenshot|ticket|test(?:s|ed|ing)?\b)",
    re.IGNORECASE,
)
_PATTERNS = [(section, cue, re.compile(words, re.IGNORECASE)) for section, cue, words in _CUES]


def cue_in(sentence: str) -> tuple[str, Cue] | None:
    """The section that a plain sentence belongs in, and what shows it."""
    if _DOUBT.search(sentence):
        return None
    for section, cue, pattern in _PATTERNS:
        is_risky = Cue.NAME < cue < Cue.RESULT and _NO_WAY_OUT.search(sentence)
        if not is_risky and pattern.search(sentence):
            return section, cue
    return None
