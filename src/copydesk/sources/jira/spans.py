"""Styled text as inline Markdown that shows just that text, with as few escapes as will do."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

from copydesk.prose.escaping import printable
from copydesk.sources.jira.literal import Piece, join_pieces

_MARKERS = (("strike", "~~"), ("strong", "**"), ("em", "*"))
_SCRIPTS = {
    "sup": ("^", str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")),
    "sub": ("_", str.maketrans("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋")),
}
_WEB_ADDRESS = re.compile(r"https?://\S", re.IGNORECASE)
_BREAKS_A_TARGET = re.compile(r'[\s<>()\\`"]')
_TYPED_CODE = re.compile(r"(?<!`)`([^`\s](?:[^`\n]*[^`\s])?)`(?!`)")
_SPACES = re.compile(r"[^\S\n]+")


class Span(NamedTuple):
    text: str
    styles: frozenset[str] = frozenset()  # of strong, em, strike, code, sub and sup
    target: str = ""
    stands_apart: bool = False  # a name, say, which must not run into the word next to it


def placeholder(kind: str, *details: str) -> Span:
    """What stands for a file or a macro: "[image: chart.png]"."""
    said = ", ".join(dict.fromkeys(filter(None, details)))
    return Span(f"[{kind}: {said}]" if said else f"[{kind}]", stands_apart=True)


def inline_markdown(spans: Iterable[Span], *, one_line: bool = False) -> str:
    """A paragraph; or, with `one_line`, the inside of a heading or a cell."""
    lines: list[list[Span]] = [[]]
    for span in _spaced(_with_plain_targets(spans)):
        text = printable(span.text.replace("\r\n", "\n").replace("\r", "\n"))
        first, *rest = [text.replace("\n", " ")] if one_line or span.target else text.split("\n")
        lines[-1].append(span._replace(text=first))
        lines += ([span._replace(text=line)] for line in rest)
    pieces: list[Piece] = []
    for line in lines:
        pieces += [*_line(_tidied(line)), Piece("\n")]
    text = join_pieces(pieces[:-1], starts_lines=not one_line)
    return re.sub(r"\n{3,}", "\n\n", text).strip("\n")


def _with_plain_targets(spans: Iterable[Span]) -> Iterator[Span]:
    """Only a web address with a label of its own makes a link. Any other is spelled out."""
    for target, group in groupby(spans, lambda span: span.target.strip()):
        linked = list(group)
        label = "".join(span.text for span in linked).strip()
        shown = target.removeprefix("mailto:")
        is_bare = label in ("", target, shown)
        if _WEB_ADDRESS.match(target) and not is_bare:
            encoded = _BREAKS_A_TARGET.sub(lambda found: quote(found[0]), printable(target))
            yield from (span._replace(target=encoded) for span in linked)
            continue
        yield Span("", stands_apart=bool(target) and is_bare)
        yield from (span._replace(target="") for span in linked)
        if target and not label:
            yield Span(shown)
        elif target and not is_bare:
            yield Span(f" ({shown})")
        yield Span("", stands_apart=bool(target))


def _spaced(spans: Iterable[Span]) -> Iterator[Span]:
    last, wants_gap = Span(" "), False
    for span in spans:
        wants_gap |= span.stands_apart
        if not span.text:
            continue
        follows_word = last.text[-1].isalnum() or last.stands_apart
        if wants_gap and follows_word and (span.text[0].isalnum() or span.stands_apart):
            yield Span(" ", last.styles & span.styles, span.target * (span.target == last.target))
        yield span
        last, wants_gap = span, span.stands_apart


def _tidied(line: list[Span]) -> list[Span]:
    """Runs of one style joined, spaces collapsed as a browser does, and the ends trimmed."""
    tidy: list[Span] = []
    filled = (span for span in line if span.text)
    for (styles, target), group in groupby(filled, lambda span: (span.styles, span.target)):
        text, before = "".join(span.text for span in group), tidy[-1].text[-1] if tidy else " "
        if "code" not in styles or text.isspace():
            styles -= {"code"}
            text = _scripted(_SPACES.sub(" ", text), styles, before)
        if text := text.lstrip() if before == " " else text:
            tidy.append(Span(text, styles, target))
    while tidy and tidy[-1].text.isspace():
        tidy.pop()
    return [*tidy[:-1], tidy[-1]._replace(text=tidy[-1].text.rstrip())] if tidy else []


def _scripted(text: str, styles: frozenset[str], before: str) -> str:
    """Raised or lowered text, so that 10 to the power of 3 does not become 103."""
    for style, (sign, digits) in _SCRIPTS.items():
        if style in styles and re.fullmatch(r" ?[-−+]?[0-9]+ ?", text):
            return text.translate(digits)
        if style in styles and before.isalnum() and text[0] != " ":
            return text if text.strip() in ("st", "nd", "rd", "th") else sign + text
    return text


def _line(spans: list[Span]) -> list[Piece]:
    pieces: list[Piece] = []
    for target, run, left, right in _runs(spans, lambda span: span.target, " ", " "):
        if not target:
            pieces += _marked(run, 0, left, right)
            continue
        lead, run, trail = _unpadded(run)
        label = _marked(run, 0, " ", " ")
        link = [Piece("[", "link"), *label, Piece(f"]({target})", "link")] if label else []
        pieces += [Piece(lead), *link, Piece(trail)]
    return pieces


def _runs(
    spans: list[Span], key: Callable[[Span], object], before: str, after: str
) -> Iterator[tuple[object, list[Span], str, str]]:
    """Each run of spans with one key, and the characters to its left and right."""
    runs = [list(run) for _, run in groupby(spans, key)]
    for at, run in enumerate(runs):
        left = runs[at - 1][-1].text[-1] if at else before
        right = runs[at + 1][0].text[0] if at + 1 < len(runs) else after
        yield key(run[0]), run, left, right


def _marked(spans: list[Span], level: int, before: str, after: str) -> list[Piece]:
    """The spans with the markers from `level` on; `before` and `after` are their neighbours."""
    if level == len(_MARKERS):
        return _text_and_code(spans)
    style, marker = _MARKERS[level]
    pieces: list[Piece] = []
    for is_styled, run, left, right in _runs(spans, lambda s: style in s.styles, before, after):
        if not is_styled:
            pieces += _marked(run, level + 1, left, right)
            continue
        lead, run, trail = _unpadded(run)
        left, right = lead or left, trail or right
        inner = _marked(run, level + 1, left, right)
        # Emphasis inside a word would hide an address or a secret from what removes them.
        is_in_word = any(side.isalnum() or side == "@" for side in (left, right))
        if inner and (style == "strike" or not is_in_word):
            inner = [Piece(marker, "marker"), *inner, Piece(marker, "marker")]
        pieces += [Piece(lead), *inner, Piece(trail)]
    return pieces


def _unpadded(run: list[Span]) -> tuple[str, list[Span], str]:
    """The run without the spaces at its ends, next to which a marker would not count."""
    filled = [at for at, span in enumerate(run) if not span.text.isspace()]
    if not filled:
        return " ", [], ""
    lead, trail = " " * run[0].text[0].isspace(), " " * run[-1].text[-1].isspace()
    core = run[filled[0] : filled[-1] + 1]
    core[0] = core[0]._replace(text=core[0].text.lstrip())
    core[-1] = core[-1]._replace(text=core[-1].text.rstrip())
    return lead, core, trail


def _text_and_code(spans: list[Span]) -> list[Piece]:
    """Jira shows backticks as they are, but whoever types a pair of them means code."""
    pieces: list[Piece] = []
    for span in spans:
        parts = ["", span.text] if "code" in span.styles else _TYPED_CODE.split(span.text)
        pieces += (Piece(part, "code" if at % 2 else "text") for at, part in enumerate(parts))
    return pieces
