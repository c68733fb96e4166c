"""Compare two statements: the same fact, a disagreement, or support."""

import re
from functools import lru_cache
from itertools import pairwise

from copydesk.prose.contradiction import contradiction
from copydesk.prose.figures import Figure, figures
from copydesk.prose.identifiers import WHOLE
from copydesk.prose.parsing import NEGATION, SYNONYM_KEYS, ParsedStatement, parse
from copydesk.prose.sentences import sentences
from copydesk.prose.words import STOP_WORDS, UNSPACED, normalised, stem, terms, words

# The only small words whose presence changes no fact. "Before", "may" and "only" do.
_IDLE = frozenset(
    {"a", "an", "the", "is", "are", "be", "do", "does", "that", "which", "also", "each", "every"}
    | {"currently", "now", "still", "of", "s"}
)
_PHRASE_OPENERS = ("in", "on", "at", "before", "after", "during", "if", "when", "for")
_ENGLISH = STOP_WORDS - {"a", "i", "in", "an", "am", "no", "me", "so", "do", "as", "on", "was"}
FIELD_LABEL = re.compile(r"(?:^|; )[^:;]{1,80}: ")


def same_fact(a: str, b: str) -> bool:
    """Whether one line with two citations would be right for both."""
    first, second = parse(a), parse(b)
    if first.terms != second.terms:
        return False
    if not first.terms:
        return a.split() == b.split()
    ours, theirs = _skeleton(first), _skeleton(second)
    return ours == theirs or _moves_a_phrase(ours, theirs) or _owns(first) == _owns(second)


def shared_letters(statement: str) -> list[str]:
    """Runs of letters that any statement of the same fact has too, to sift many by quickly."""
    keys = parse(statement).terms - SYNONYM_KEYS
    # A stem may end in letters that its words lack: "possibl" stands for "possibility".
    openings = (key[:-2] for key in keys if key.isascii() and key.isalpha() and len(key) > 4)
    return sorted(openings, key=lambda letters: (-len(letters), letters))[:6]


@lru_cache(maxsize=256)  # a claim meets each sentence on its source's page and on a topic's
def disagreement(a: str, b: str) -> str | None:
    """Why the two cannot both stand, such as "90 days against 30 days"; else None."""
    return contradiction(parse(a), parse(b))


def supports(evidence: str, claim: str) -> bool:
    """Whether the evidence holds the claim's words, names and figures, with its polarity."""
    wanted = parse(claim)
    return any(_bears_out(parse(part), wanted) for part in {evidence, *sentences(evidence)})


@lru_cache(maxsize=2048)
def key_terms(statement: str) -> tuple[str, ...]:
    """The stems that a same or a contradicting statement would mostly share, each once."""
    text = WHOLE.sub(" ", normalised(statement))
    for figure in reversed(list(figures(text))):
        text = f"{text[: figure.start]} {text[figure.end :]}"
    text = re.sub(r"\b(?:\w+n['’]t|cannot|every|no longer)\b", " ", text, flags=re.IGNORECASE)
    found = (term for term in terms(text) if not (term.isdigit() or NEGATION.fullmatch(term)))
    return tuple(dict.fromkeys(found))


def unsupported_details(text: str, quote: str) -> list[str]:
    """The numbers, dates and names of a claim's text that its quote lacks."""
    if quote.count("|") >= 2:
        text = FIELD_LABEL.sub("; ", text)  # a row's headers stand in another line of its table
    claimed, quoted = parse(text), parse(quote)
    translated = _is_translation(text, quote)
    numbers = _numbers(quote)
    known = {stem(word) for word in words(quote)} | quoted.terms
    missing = []
    for token in claimed.tokens:
        if token.figure:
            has = _has_date if token.figure.kind == "date" else _has_amount
            found = has(token.figure, quoted, numbers, translated)
        elif token.kind != "name" or token.key in known:
            found = True
        elif token.text[0].isdigit():
            found = _numbers(token.text) <= numbers
        else:
            # Names are spelled otherwise in another language, and German capitalises every noun.
            found = translated and not any(map(str.isdigit, token.text))
        if not found:
            missing.append(token.text)
    return list(dict.fromkeys(missing))


def _skeleton(statement: ParsedStatement) -> list[object]:
    return [
        token.figure.value if token.figure else token.key
        for token in statement.tokens
        if not (token.kind == "filler" and token.key in _IDLE)
    ]


def _owns(statement: ParsedStatement) -> list[object]:
    """The skeleton with "the hoses of the North Ramp" turned into "the North Ramp hoses"."""
    tokens = [
        t for t in statement.tokens if t.key == "of" or t.kind != "filler" or t.key not in _IDLE
    ]
    at = next((n for n, token in enumerate(tokens) if token.key == "of"), 0)
    start, end = at, at + 1
    while start and tokens[start - 1].kind == "word":
        start -= 1
    while end < len(tokens) and tokens[end].kind == "name":
        end += 1
    if at:
        tokens[start:end] = tokens[at + 1 : end] + tokens[start:at]
    return [token.figure.value if token.figure else token.key for token in tokens]


def _moves_a_phrase(a: list[object], b: list[object]) -> bool:
    """Whether one opens with the phrase that the other ends in: "In May, ...", "... in May"."""
    return any(
        fronted[n:] + fronted[:n] == plain
        for fronted, plain in ((a, b), (b, a))
        if fronted[0] in _PHRASE_OPENERS or isinstance(fronted[0], tuple)
        for n in range(1, len(fronted))
    )


def _bears_out(evidence: ParsedStatement, claim: ParsedStatement) -> bool:
    missing = claim.terms - evidence.terms
    if not claim.terms or missing & claim.names or 7 * len(missing) > len(claim.terms):
        return False
    if _denied(evidence, claim) != bool(claim.negations) or contradiction(evidence, claim):
        return False
    return all(any(_fits(given, figure) for given in evidence.figures) for figure in claim.figures)


def _fits(given: Figure, claimed: Figure) -> bool:
    is_same_count = given.value[:3] == claimed.value[:3] and not given.is_measured
    comparable = given.kind == claimed.kind and (given.unit == claimed.unit or is_same_count)
    return comparable and given.implies(claimed)


def _denied(evidence: ParsedStatement, claim: ParsedStatement) -> bool:
    """Whether a negation in the evidence bears on something that the claim says."""
    tokens = [token for token in evidence.tokens if token.kind != "filler"]
    return any(
        token.kind == "negation" and (following.key in claim.terms or bool(following.figure))
        for token, following in pairwise(tokens)
    )


def _is_translation(text: str, quote: str) -> bool:
    ours, theirs = set(words(text)), set(words(quote))
    if ours & _ENGLISH and theirs & _ENGLISH:
        return False
    plain = {token.key for token in parse(text).content if token.kind == "word"}
    other_script = bool(re.search(f"[{UNSPACED}]", text)) != bool(re.search(f"[{UNSPACED}]", quote))
    return other_script or 3 * len(plain & parse(quote).terms) < len(plain)


def _numbers(text: str) -> set[str]:
    """Each number as its digits alone, since languages differ in their separators."""
    text = normalised(text)
    runs = re.findall(r"\d+(?:[., ]\d{3})+(?!\d)", text) + re.findall(r"\d+(?:[.,]\d+)*", text)
    grouped = (re.sub(r"[., ](?=\d{3}(?!\d))", "", run).replace(",", ".") for run in runs)
    dated = re.findall(r"(\d\d?)\.(\d\d?)\.(\d{4})", text)
    return {run.lstrip("0") for run in (*grouped, *(part for date in dated for part in date))}


def _has_amount(
    figure: Figure, quote: ParsedStatement, numbers: set[str], translated: bool
) -> bool:
    if any(given.value[:4] == figure.value[:4] for given in quote.figures):
        return True
    alike = [given for given in quote.figures if given.low == figure.low]
    if alike and figure.is_measured and not translated:
        return not all(given.is_measured for given in alike)  # "90 hours" is not "90 days"
    if written := _numbers(figure.text):
        return bool(alike) or written <= numbers
    return bool(alike) or translated or figure.low == 1  # "daily" may stand for "each morning"


def _has_date(date: Figure, quote: ParsedStatement, numbers: set[str], translated: bool) -> bool:
    given = [figure for figure in quote.figures if figure.kind == "date"]
    if any(figure.implies(date) or figure.value[:3] == date.value[:3] for figure in given):
        return True
    written = _numbers(date.text)
    if translated:
        month = str(int(date.low) // 100 % 100)  # which the other language may spell out
        return written - {month} <= numbers
    names_another_month = _names_a_month(date) and any(map(_names_a_month, given))
    return written <= numbers and not names_another_month


def _names_a_month(date: Figure) -> bool:
    return date.high - date.low <= 31
