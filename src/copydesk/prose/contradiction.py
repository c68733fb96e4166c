"""Whether two statements say one thing with another number, date, name or a negation."""

import re
from collections.abc import Iterator

from copydesk.prose.figures import Figure
from copydesk.prose.parsing import Statement, Token

# What happens to a thing only once, so that two dates for it cannot be two events.
_ONCE = re.compile(
    r"born|died|founded|formed|established|built|opened|launched|released|published|created"
    r"|commissioned|introduced|invented|premiered|debuted|signed|adopted|incorporated|ended|first"
)
_PAST = re.compile(r"was|were|had|did|took|lost|ran|fell|rose|went|broke|burst|won|\w{2,}[^e]ed")
_PRESENT = re.compile(r"is|are|be|has|have|must|shall|should|will|can|may|does|do")
# Words after which only one name can stand: "is made by Acme", but not "runs on Linux".
_ONE_NAME = re.compile(
    r"(?:\b(?:is|was)|\b(?:called|named)|\b(?:defaults?|set|belongs|reports) to"
    r"|\b(?:owned|made|built|written|directed|founded|led|managed|maintained|operated|supplied"
    r"|manufactured|run|created|designed|approved) by"
    r"|\b(?:born|based|located|headquartered|founded|built|written|hosted|stored|kept|held|died)"
    r" (?:in|at|on))(?: the)?$"
)
_WEEKDAY = re.compile(r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?")
_CONDITIONS = frozenset({"if", "when", "unless", "until", "while", "before", "after", "during"})
_OPPOSITES = [
    ("before", "after"),
    ("above", "below"),
    ("up", "down"),
    ("with", "without"),
    ("on", "off"),
]


def contradiction(a: Statement, b: Statement) -> str | None:
    """The reason why both cannot stand, naming a's side first."""
    shared = a.terms & b.terms
    if not shared or 2 * len(shared) < min(len(a.terms), len(b.terms)):
        return None
    if names := _other_name(a, b):
        return names
    if not _same_matter(a, b):
        return None
    clashes = list(_clashes(a, b))
    if not clashes:
        return _negation(a, b)
    if a.negations != b.negations and a.terms == b.terms:
        return None  # "not every 90 days" agrees with "every 30 days"
    if _separate_events(a, b, clashes):
        return None
    return f"{clashes[0][0].text} against {clashes[0][1].text}"


def counterparts(figure: Figure, own: Statement, other: Statement) -> list[Figure]:
    """The other statement's figures that measure the same thing."""
    left, right = _neighbours(figure, own)
    found = []
    for candidate in other.figures:
        if candidate.kind != figure.kind:
            continue
        other_left, other_right = _neighbours(candidate, other)
        beside = len(left & other_left) + len(right & other_right)
        if figure.unit and figure.unit == candidate.unit:
            found.append(candidate)
        elif figure.is_measured or candidate.is_measured:
            continue
        elif beside or (figure.kind == "date" and (left | right) & (other_left | other_right)):
            found.append(candidate)
    return found


def _neighbours(figure: Figure, statement: Statement) -> tuple[set[str], set[str]]:
    tokens = statement.tokens
    at = next(n for n, token in enumerate(tokens) if token.figure is figure)
    before = [token.key for token in tokens[:at] if token.kind in ("word", "name")]
    after = [token.key for token in tokens[at:] if token.kind in ("word", "name")]
    return set(before[-2:]), set(after[:2])


def _same_matter(a: Statement, b: Statement) -> bool:
    """Whether one statement, figures and negations aside, says little that the other does not."""
    short, long = sorted((a, b), key=lambda side: (len(side.terms), sorted(side.terms)))
    shared, missing, extra = a.terms & b.terms, short.terms - long.terms, long.terms - short.terms
    fillers = [{token.key for token in side.tokens} for side in (a, b)]
    if any(
        {x, y} <= fillers[0] ^ fillers[1] and (x in fillers[0]) != (y in fillers[0])
        for x, y in _OPPOSITES
    ):
        return False
    if not missing:
        return len(shared) >= 2 or not extra
    if missing & short.names and _subject_names(long) - short.terms:
        return False
    if any(map(_has_digit, missing)) and any(map(_has_digit, extra)):
        return False
    # A long statement may put a word differently; of two like ones, that word is the point.
    return (
        len(extra) >= 4
        and len(shared) >= 3
        and 3 * len(missing - short.names) <= len(shared)
        and not _swaps_a_word(short, long)
    )


def _has_digit(key: str) -> bool:
    return any(map(str.isdigit, key))


def _subject_names(statement: Statement) -> set[str]:
    return {token.key for token in statement.content[:4] if token.kind == "name"}


def _swaps_a_word(a: Statement, b: Statement) -> bool:
    """Whether each has a word of its own in the same place: "fuel filter", "oil filter"."""

    def places(own: Statement, other: Statement) -> set[tuple[str, str, str]]:
        found = set()
        for first, second in zip(own.tokens, own.tokens[1:], strict=False):
            if {first.kind, second.kind} <= {"word", "name"}:
                if first.key not in other.terms:
                    found.add(("before", second.key, first.kind))
                if second.key not in other.terms:
                    found.add(("after", first.key, second.kind))
        return found

    return bool(places(a, b) & places(b, a))


def _clashes(a: Statement, b: Statement) -> Iterator[tuple[Figure, Figure]]:
    alike = a.terms == b.terms
    in_a, in_b = ({figure.value for figure in side.figures} for side in (a, b))
    for figure in a.figures:
        others = counterparts(figure, a, b)
        if figure.value in in_b or not all(_differ(figure, other, alike) for other in others):
            continue
        for other in others:
            rivals = counterparts(other, b, a)
            if other.value not in in_a and all(_differ(other, rival, alike) for rival in rivals):
                yield figure, other
                break


def _differ(a: Figure, b: Figure, alike: bool) -> bool:
    if a.excludes(b):
        return True
    # Two limits in the same words disagree, although a value could keep to both.
    same_limit = alike and a.bound == b.bound != "about" and a.kind == "amount"
    return same_limit and not (a.implies(b) and b.implies(a))


def _separate_events(a: Statement, b: Statement, clashes: list[tuple[Figure, Figure]]) -> bool:
    kinds = {figure.kind for figure, _ in clashes}
    if "ordinal" in kinds or len(kinds) > 1:
        return True
    if any(figure.bound in ("over", "under") for clash in clashes for figure in clash):
        return False
    once = all(any(_ONCE.fullmatch(token.text) for token in side.content) for side in (a, b))
    if a.is_record or b.is_record:
        return len(clashes) > 1 or "date" in kinds
    if once or not (_is_past(a) or _is_past(b)):
        return False
    # "The response rate was 60%" is true of one study, and says nothing of the next.
    dated = {figure.value for figure in a.figures if figure.kind == "date"}
    anchored = a.names & b.terms or b.names & a.terms or dated & {f.value for f in b.figures}
    return "date" in kinds or not anchored


def _is_past(statement: Statement) -> bool:
    words = [token.text for token in statement.tokens]
    return any(map(_PAST.fullmatch, words)) and not any(map(_PRESENT.fullmatch, words))


def _negation(a: Statement, b: Statement) -> str | None:
    if bool(a.negations) == bool(b.negations):
        return None
    denial, assertion = (a, b) if a.negations else (b, a)
    at = next(n for n, token in enumerate(denial.tokens) if token.kind == "negation")
    denied = [token for token in denial.tokens[at:] if token.kind in ("word", "name")]
    conditions = [{token.key for token in side.tokens} & _CONDITIONS for side in (a, b)]
    if (
        not denied
        or not denial.terms <= assertion.terms
        or conditions[0] != conditions[1]
        or any(token.key in _CONDITIONS for token in denial.tokens[:at])
        or not {f.value for f in denial.figures} <= {f.value for f in assertion.figures}
        or (len(assertion.terms) > len(denial.terms) + 1 and len(denial.terms) < 4)
        or (_is_past(denial) and not denial.names)
    ):
        return None
    word = denied[0].text
    return f"not {word} against {word}" if denial is a else f"{word} against not {word}"


def _other_name(a: Statement, b: Statement) -> str | None:
    """The two names, where the statements are the same but for a name in a place for one."""
    if a.negations or b.negations or [f.value for f in a.figures] != [f.value for f in b.figures]:
        return None
    ours, theirs = _lone_name(a, b), _lone_name(b, a)
    if not (ours and theirs):
        return None
    return f"{ours} against {theirs}"


def _lone_name(own: Statement, other: Statement) -> str | None:
    tokens = own.tokens
    places = [
        n
        for n, token in enumerate(tokens)
        if token.kind in ("word", "name") and token.key not in other.terms
    ]
    if not places:
        return None
    start, end = places[0], places[-1] + 1
    while start and tokens[start - 1].kind == "name":
        start -= 1
    while end < len(tokens) and tokens[end].kind == "name":
        end += 1
    name = tokens[start:end]
    if any(token.kind != "name" for token in name) or not _takes_one_name(tokens[:start], name[0]):
        return None
    if end < len(tokens) and (tokens[end].kind == "word" or _PRESENT.fullmatch(tokens[end].text)):
        return None  # the name is part of the subject: "Pumps made by Acme are ..."
    return " ".join(token.text for token in name)


def _takes_one_name(before: tuple[Token, ...], name: Token) -> bool:
    lead = " ".join(token.text for token in before[-4:])
    return len(before) >= 2 and bool(_ONE_NAME.search(lead) or _WEEKDAY.fullmatch(name.text))
