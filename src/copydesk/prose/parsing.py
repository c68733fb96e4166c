"""A statement taken apart into the words, names, figures and negations that it is compared by."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from copydesk.prose.figures import Figure, figures
from copydesk.prose.words import STOP_WORDS, UNSPACED, stem

Kind = Literal["word", "name", "figure", "negation", "filler"]

NEGATION = re.compile(
    r"not|no|never|none|neither|nor|nicht|nie|kein(?:e[mnrs]?)?|pas|jamais|nunca|não|niet|не"
    r"|[不没未無无]|ない|ません",
    re.IGNORECASE,
)
# What a number after one of these words does is tell one thing from another: "berth 2".
_NUMBERED = re.compile(
    r"(?:berth|bay|dock|gate|pier|room|floor|level|line|unit|zone|site|node|rack|server|host|pump"
    r"|tank|valve|winch|engine|route|track|platform|building|block|step|phase|stage|tier|type|class"
    r"|group|model|table|figure|section|chapter|page|item|part|case|issue|ticket|version|release"
    r"|day|week|season|episode|round|grade|priority|severity|error|code|option|no\.|#|第) ?$",
    re.IGNORECASE,
)
_CAPITALISED = re.compile(r"(?:\S [A-Z][\w-]*|[A-Z]{2,}) $")
_TOKEN = re.compile(
    rf"ない|ません|[{UNSPACED}]|[<>≤≥≠=]"
    rf"|[^\W{UNSPACED}]+(?:[-./:]?\d[^\W{UNSPACED}]*)++"
    rf"|(?:[^\W{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])+(?:\+\+|#)?"
)
_CONTRACTIONS = [
    (re.compile(r"\b(?:can ?not|ca ?n['’]t)\b", re.IGNORECASE), "can not"),
    (re.compile(r"\bwo ?n['’]t\b", re.IGNORECASE), "will not"),
    (re.compile(r" ?n['’]t\b"), " not"),
    (re.compile(r"\bno longer\b"), "not"),
    (re.compile(r"\bnot (?:only|just)\b| ?['’]s\b"), ""),
    (re.compile(r"\bper cent\b"), "percent"),
]
_FILLERS = STOP_WORDS | {"every", "currently", "now", "still", "的", "了"}
_SYNONYMS = {
    "check": "inspect",
    "movi": "film",
    "kept": "keep",
    "retain": "keep",
    "held": "hold",
    "began": "start",
    "begin": "start",
    "need": "requir",
}


@dataclass(frozen=True)
class Token:
    kind: Kind
    key: str  # a word's stem
    text: str
    figure: Figure | None = None


@dataclass(frozen=True)
class Statement:
    tokens: tuple[Token, ...]
    content: tuple[Token, ...]  # its words and names
    terms: frozenset[str]  # their keys
    names: frozenset[str]
    figures: tuple[Figure, ...]
    negations: int
    is_record: bool  # a table's row: "Vessel: Marigold; Cars: 40"


@lru_cache(maxsize=10_000)
def parse(statement: str) -> Statement:
    text = " ".join(unicodedata.normalize("NFKC", statement).split())
    for pattern, written_out in _CONTRACTIONS:
        text = pattern.sub(written_out, text)
    key_field = re.match(r"[^:;]{1,60}: [^;]+(?=; [^:;]{1,60}: )", text)
    tokens = tuple(_tokens(text, key_field.end() if key_field else 0))
    content = tuple(token for token in tokens if token.kind in ("word", "name"))
    return Statement(
        tokens=tokens,
        content=content,
        terms=frozenset(token.key for token in content),
        names=frozenset(token.key for token in content if token.kind == "name"),
        figures=tuple(token.figure for token in tokens if token.figure),
        negations=sum(token.kind == "negation" for token in tokens),
        is_record=bool(key_field),
    )


def _tokens(text: str, key_end: int) -> Iterator[Token]:
    done = 0
    for figure in figures(text):
        yield from _words(text, done, figure.start)
        done = figure.end
        if figure.start < key_end or _is_label(text, figure):
            written = text[figure.start : figure.end].strip(" -")
            yield Token("name", written.casefold(), written)
        else:
            yield Token("figure", "", figure.text, figure)
    yield from _words(text, done, len(text))


def _is_label(text: str, figure: Figure) -> bool:
    if figure.kind != "amount" or figure.is_measured or figure.bound:
        return False
    before = text[max(0, figure.start - 30) : figure.start]
    numbered = _NUMBERED.search(before)
    if numbered and not re.search("[A-Za-z]$", before[: numbered.start()]):
        return True
    if not figure.text[0].isdigit():
        return False
    # "Boiler 2 holds", "the boiler 2 is", but not "About 20 people".
    opening = re.fullmatch(r"(?:The )?(\w+) ", before) if figure.start < 30 else None
    return bool(_CAPITALISED.search(before) or (opening and opening[1].lower() not in STOP_WORDS))


def _words(text: str, start: int, end: int) -> Iterator[Token]:
    for match in _TOKEN.finditer(text, start, end):
        word, folded = match[0], match[0].casefold()
        if NEGATION.fullmatch(word):
            yield Token("negation", "not", word)
        elif any(map(str.isdigit, word)):
            yield Token("name", re.sub(r"(?<=\D)-", "", folded), word)
        elif folded in _FILLERS and not (match.start() and word.isupper() and word != "I"):
            yield Token("filler", folded, word)
        else:
            is_name = not word[1:].islower() if match.start() == 0 else not word.islower()
            key = stem(folded)
            kind: Kind = "name" if is_name and word != word.lower() else "word"
            yield Token(kind, _SYNONYMS.get(key, key), word)
