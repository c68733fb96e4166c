"""Replace the credentials in a text or a document with markers."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import accumulate

from copydesk.prose.escaping import ESCAPED, unescape_markdown
from copydesk.records.document import Document, Segment
from copydesk.records.strings import strings_in, with_strings
from copydesk.redaction.passwords import looks_random
from copydesk.redaction.tokens import Finding, find_credentials, merged

_LONG_WORD = re.compile(r"[\w+/-]{8,}", re.ASCII)
_POSSIBLE_PASSWORD = re.compile(r"""[^\s"'`“”|=(*][^\s"'`“”|=]{7,}""")
_MOST_LOCATORS = 5
_SEGMENT_GAP = len("\n\n")


def redact_lines(text: str, is_harmless: Callable[[Finding], bool] | None = None) -> str:
    """The text without its credentials. Each line keeps its number, also after a long key."""
    findings = [found for found in _find(text) if not (is_harmless and is_harmless(found))]
    lost = [text.count("\n", found.start, found.end) for found in findings]
    lines, removed = _replaced(text, findings).split("\n"), 0
    for found, count in zip(findings, lost, strict=True):
        if count:
            lines[text.count("\n", 0, found.start) - removed] += "\n" * count
            removed += count
    return "\n".join(lines)


def redact(document: Document) -> Document:
    """The document without its credentials, and with a warning for each kind that was found."""
    text = document.markdown  # searched whole, since a private key may span two pages
    findings = _find(text)
    in_fields = _secrets_in_fields(document).kinds
    if in_fields:
        findings = merged(findings + _repeats(text, in_fields))
    secrets = Secrets(_kinds(text, findings) | in_fields)
    places: defaultdict[str, list[str]] = defaultdict(list)

    def label(line: str, place: str, name: str = "") -> str:
        """A field's `name` may be what gives its value away."""
        prefix = f"{name}: " if name else ""
        found_here = [f for f in secrets.find(prefix + line) if f.start >= len(prefix)]
        for found in found_here:
            places[found.kind].append(place)
        return _replaced(prefix + line, found_here).removeprefix(prefix)

    cleaned: dict[str, object] = {"title": label(document.title, "the title")}
    segments = []
    for segment, inside in zip(document.segments, _by_segment(document, findings), strict=True):
        locator = label(segment.locator, "a heading")
        for found in inside:
            places[found.kind].append(locator)
        segments.append(Segment(locator=locator, text=_replaced(segment.text, inside)))
    cleaned["segments"] = segments
    field = partial(label, place="its fields")
    cleaned["fields"] = {
        field(name): with_strings(value, partial(field, name=name))
        for name, value in document.fields.items()
    }
    for name, value in document:
        if name not in cleaned:
            cleaned[name] = with_strings(value, partial(label, place=f"its {name}"))
    if not places:
        return document
    safe = document.model_copy(update=cleaned)
    warnings = [_warning(kind, where) for kind, where in places.items()]
    return safe.model_copy(update={"warnings": [*safe.warnings, *warnings]})


def _secrets_in_fields(document: Document) -> "Secrets":
    fields = document.fields.items()
    lines = (f"{name}: {text}" for name, value in fields for text in strings_in(value))
    return Secrets.in_text("\n\n".join(lines))


def _find(text: str) -> list[Finding]:
    """Credentials, also where Markdown escapes stand inside them, and wherever they recur."""
    plain = unescape_markdown(text)
    findings = find_credentials(plain)
    findings = merged(findings + _repeats(plain, _kinds(plain, findings)))
    if not findings or len(plain) == len(text):
        return findings
    escapes = [match.start() - n for n, match in enumerate(ESCAPED.finditer(text))]
    return [
        Finding(
            f.start + bisect_left(escapes, f.start), f.end + bisect_left(escapes, f.end), f.kind
        )
        for f in findings
    ]


def _repeats(text: str, known: dict[str, str]) -> list[Finding]:
    """A password that is given away once is a password in the next sentence too."""
    return [
        Finding(word.start(), word.start() + len(value), known[value])
        for word in (_POSSIBLE_PASSWORD.finditer(text) if known else ())
        for value in {word[0], word[0].rstrip(".,;:!?)*")}
        if value in known and looks_random(value)
    ]


def _kinds(text: str, findings: list[Finding]) -> dict[str, str]:
    return {unescape_markdown(text[found.start : found.end]): found.kind for found in findings}


class Secrets:
    """Those found in one text, to be taken out of others that may hold just a piece of one."""

    def __init__(self, kinds: dict[str, str]) -> None:
        self.kinds = kinds  # by the secret's own characters
        self._all = "\n".join(kinds)

    @classmethod
    def in_text(cls, text: str) -> "Secrets":
        return cls(_kinds(text, _find(text)))

    def __bool__(self) -> bool:
        return bool(self.kinds)

    def find(self, text: str) -> list[Finding]:
        pieces = [
            Finding(*word.span(), next(k for s, k in self.kinds.items() if word[0] in s))
            for word in _LONG_WORD.finditer(text)
            if word[0] in self._all and (looks_random(word[0]) or word[0].isupper())
        ]
        return merged(_find(text) + _repeats(text, self.kinds) + pieces)

    def removed_from(self, text: str) -> str:
        return _replaced(text, self.find(text))


def _by_segment(document: Document, findings: list[Finding]) -> list[list[Finding]]:
    """Each segment's share of the findings, at positions within that segment."""
    lengths = [len(segment.text) for segment in document.segments]
    starts = list(accumulate((length + _SEGMENT_GAP for length in lengths), initial=0))
    shares: list[list[Finding]] = [[] for _ in lengths]
    for found in findings:
        for index in range(bisect_right(starts, found.start) - 1, bisect_left(starts, found.end)):
            start = max(found.start - starts[index], 0)
            end = min(found.end - starts[index], lengths[index])
            if start < end:
                shares[index].append(Finding(start, end, found.kind))
    return shares


def _replaced(text: str, findings: list[Finding]) -> str:
    parts, done = [], 0
    for found in findings:
        parts += [text[done : found.start], f"[redacted: {found.kind}]"]
        done = found.end
    return "".join(parts) + text[done:]


def _warning(kind: str, places: list[str]) -> str:
    distinct = list(dict.fromkeys(places))
    more = len(distinct) - _MOST_LOCATORS
    where = ", ".join(distinct[:_MOST_LOCATORS]) + (f" and {more} more" if more > 0 else "")
    return f"redacted a credential ({kind}) at {where}; the original still holds it"
