"""A statement taken apart into the words, names, figures and negations that it is compared by."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest
from typing import Literal

from copydesk.prose.figures import Figure, figures
from copydesk.prose.identifiers import WHOLE
from copydesk.prose.patterns import when_needed
from copydesk.prose.words import STOP_WORDS, UNSPACED, normalised, stem, words

Kind = Literal["word", "name", "figure", "negation", "filler"]

_UNSPACED_NEGATION = "[不没未無无]|ない|ません"
NEGATION = re.compile(
    r"not|no|never|none|neither|nor|nicht|nie|kein(?:e[mnrs]?)?|pas|jamais|nunca|não|niet|не"
    rf"|{_UNSPACED_NEGATION}",
    re.IGNORECASE,
)
# What a number after one of these words does is tell one thing from another: "berth 2".
_NUMBERED = re.compile(
    r"(?:berth|bay|dock|gate|pier|room|floor|level|line|unit|zone|site|node|rack|server|host|pump"
    r"|tank|valve|winch|engine|route|track|platform|building|block|step|phase|stage|tier|type|class"
    r"|group|model|table|figure|section|chapter|page|item|part|case|issue|ticket|version|release"
    r"|day|week|season|episode|round|grade|priority|severity|error|code|option|no\.|第) ?$",
    re.IGNORECASE,
)
_TAKES_VALUE = re.compile(r"(?:[^s]s|ed|ing|ly|port|size|limit|count|score|value|every|equal)$")
_CAPITALISED = re.compile(r"(?:\S [A-Z][\w-]*|[A-Z]{2,}) $")
_TOKEN = when_needed(
    rf"{_UNSPACED_NEGATION}|(?:(?!{_UNSPACED_NEGATION})[{UNSPACED}])+|[<>≤≥≠=]"
    rf"|[^\W{UNSPACED}]+(?:[-./:]?\d[^\W{UNSPACED}]*)++"
    rf"|(?:[^\W{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])+(?:\+\+|#)?"
)
_CONTRACTIONS = [
    (re.compile(r"\b(?:can ?not|ca ?n['’]t)\b", re.IGNORECASE), "can not"),
    (re.compile(r"\bwo ?n['’]t\b", re.IGNORECASE), "will not"),
    (re.compile(r" ?n['’]t\b"), " not"),
    (re.compile(r"\bno longer\b"), "not"),
    (re.compile(r"\bnot (?:only|just)\b| ?['’]s\b"), ""),
    (re.compile(r" ?\[\d+\]_(?!\w)"), ""),  # a footnote's mark in reStructuredText
    (re.compile(r"\bper cent\b"), "percent"),
]
# A number that opens a sentence or is its subject, as a release's does: "3.8 will be frozen".
_VERSION = re.compile(r"^\d+\.\d+ |\d+\.\d+ (?:is|was|will|has|final|release)\b")
# A label that says what kind of sentence follows, and would pass for the name of its subject.
_RUBRIC = re.compile(
    r"^(?:background|objectives?|methods?|(?:main )?results?|findings|conclusions?"
    r"|main outcome measures?|note|warning|important)(?: ?[:–—] ?|(?-i:(?<=[A-Z]) (?=[A-Z][a-z])))"
    r"(?![^;]*; [^:;]{1,60}: )",
    re.IGNORECASE,
)
_KEY_FIELD = re.compile(r"[^:;]{1,60}: [^;]+(?=; [^:;]{1,60}: )")
_ADDRESS = re.compile(r"\b(?:https?://|www\.)[^\s<>()]*[\w/]|(?<![\w.+-])[\w.+-]+@[\w.-]*\w")
_FILLERS = STOP_WORDS | {"every", "currently", "now", "still"}
_SYNONYMS = {
    "check": "inspect",
    "movi": "film",
    "kept": "keep",
    "retain": "keep",
    "held": "hold",
    "began": "start",
    "begin": "start",
    "need": "requir",
    "sold": "sell",
    "ran": "run",
    "took": "take",
    "made": "make",
    "built": "build",
    "maximum": "max",
    "minimum": "min",
}
SYNONYM_KEYS = frozenset(_SYNONYMS.values())


@dataclass(frozen=True)
class Token:
    kind: Kind
    key: str  # a word's stem
    text: str
    figure: Figure | None = None


@dataclass(frozen=True)
class ParsedStatement:
    tokens: tuple[Token, ...]
    content: tuple[Token, ...]  # its words and names
    terms: frozenset[str]  # their keys
    names: frozenset[str]
    figures: tuple[Figure, ...]
    negations: int
    key_field: str  # the first of a table's row: "Vessel: Marigold; Cars: 40"

    @property
    def is_record(self) -> bool:
        return bool(self.key_field)


def parse(statement: str) -> ParsedStatement:
    return _cached(statement) if len(statement) < 1000 else _parse(statement)


def _parse(statement: str) -> ParsedStatement:
    text = " ".join(normalised(statement).split())
    text = _RUBRIC.sub("", text) or text
    for pattern, written_out in _CONTRACTIONS:
        text = pattern.sub(written_out, text)
    tokens = tuple(_tokens(text))
    content = tuple(token for token in tokens if token.kind in ("word", "name"))
    key_field = _KEY_FIELD.match(text)
    return ParsedStatement(
        tokens=tokens,
        content=content,
        terms=frozenset(token.key for token in content),
        names=frozenset(token.key for token in content if token.kind == "name"),
        figures=tuple(token.figure for token in tokens if token.figure),
        negations=sum(token.kind == "negation" for token in tokens),
        key_field=key_field[0] if key_field else "",
    )


_cached = lru_cache(maxsize=10_000)(_parse)


def _tokens(text: str) -> Iterator[Token]:
    for prose, address in zip_longest(_ADDRESS.split(text), _ADDRESS.findall(text)):
        yield from _prose_tokens(prose)
        if address:
            yield Token("name", address.casefold(), address)


def _prose_tokens(text: str) -> Iterator[Token]:
    done = 0
    key_field = _KEY_FIELD.match(text)
    key_end = key_field.end() if key_field else 0
    identifiers = [found.span() for found in WHOLE.finditer(text)]
    for figure in figures(text):
        if any(start < figure.end and figure.start < end for start, end in identifiers):
            continue
        yield from _words_and_identifiers(text, done, figure.start)
        done = figure.end
        if figure.start < key_end or _is_label(text, figure):
            written = text[figure.start : figure.end].strip(" -")
            yield Token("name", written.casefold(), written)
        else:
            yield Token("figure", "", figure.text, figure)
    yield from _words_and_identifiers(text, done, len(text))


def _words_and_identifiers(text: str, start: int, end: int) -> Iterator[Token]:
    for found in WHOLE.finditer(text, start, end):
        yield from _words(text, start, found.start())
        yield Token("name", found[0].casefold(), found[0])
        start = found.end()
    yield from _words(text, start, end)


def _is_label(text: str, figure: Figure) -> bool:
    before = text[max(0, figure.start - 30) : figure.start]
    if before.endswith("#") or (
        figure.kind == "date" and figure.text.isdigit() and before.endswith("the ")
    ):
        return True  # "ticket#4120", "the 2024 budget"
    if re.search(r":[a-z]+:`?$", before):
        return True  # a reference in reStructuredText, as in ":rfc:2119"
    if figure.kind != "amount" or figure.is_measured or figure.bound:
        return False
    numbered = _NUMBERED.search(before)
    if numbered and not re.search("[A-Za-z]$", before[: numbered.start()]):
        return True
    if not figure.text[0].isdigit():
        return False
    if _VERSION.match(text, figure.start) and not (figure.unit and figure.text.endswith("s")):
        return True
    noun = re.search(r"\b([a-z]{3,}) $", before)
    if noun and not figure.unit and noun[1] not in STOP_WORDS and not _TAKES_VALUE.search(noun[1]):
        return True
    # "Boiler 2 holds", "the boiler 2 is", but not "About 20 people".
    opening = re.fullmatch(r"(?:The )?(\w+) ", before) if figure.start < 30 else None
    return bool(_CAPITALISED.search(before) or (opening and opening[1].lower() not in STOP_WORDS))


def _words(text: str, start: int, end: int) -> Iterator[Token]:
    for match in _TOKEN().finditer(text, start, end):
        word, folded = match[0], match[0].casefold()
        if NEGATION.fullmatch(word):
            yield Token("negation", "not", word)
        elif not word.isascii() and re.match(f"[{UNSPACED}]", word):
            yield from (Token("word", pair, pair) for pair in words(word))
        elif any(map(str.isdigit, word)):
            yield Token("name", re.sub(r"(?<=\D)-", "", folded), word)
        elif folded in _FILLERS and not (match.start() and word.isupper() and word != "I"):
            yield Token("filler", folded, word)
        else:
            is_name = not word[1:].islower() if match.start() == 0 else not word.islower()
            key = stem(folded)
            kind: Kind = "name" if is_name and word != word.lower() else "word"
            yield Token(kind, _SYNONYMS.get(key, key), word)
