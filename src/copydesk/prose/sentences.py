"""Running text cut into sentences, in any script."""

import re

# Full stops that need no space after them: CJK, Devanagari, Arabic, Armenian, Ethiopic, Burmese.
_FIRM_STOPS = "。！？｡।॥۔؟։።။"
_CLOSERS = "\"'”’»)\\]」』）*_`"
_FOOTNOTES = r"(?:\\?\[\^?[\w, –-]{1,12}\])*"
_END = re.compile(
    rf"[{_FIRM_STOPS}]+[”’」』）*_]*|(?<![.!?…])[.!?…]+[{_CLOSERS}]*{_FOOTNOTES}(?=\s)"
    r"|(?<=[\u0e00-\u0e7f]) (?=[\u0e00-\u0e7f]{20})"  # Thai ends a sentence with a space
)
# The same for ASCII. It opens with a set of characters, which is found much sooner.
_ASCII_END = re.compile(rf"[.!?](?<![.!?]{{2}})[.!?]*[{_CLOSERS}]*{_FOOTNOTES}(?=\s)")
_FINISHED = re.compile(rf"(?:[.!?{_FIRM_STOPS}][{_CLOSERS}]*{_FOOTNOTES}|[\u0e00-\u0e7f])$")
_LAST_WORD = re.compile(r"[\w.]*$")
_NEXT_WORD = re.compile(r"\s*[\"'“‘«(\[*_`¿¡]*(\S*)")
_INITIALS = re.compile(r"(?:[^\W\d_]\.)*[^\W\d_]")
_CODE_NAME = re.compile(r"[a-z]+(?:[-_]?\d|[A-Z_])")
_ABBREVIATIONS = re.compile(
    r"mrs?|ms|dr|prof|sr|sra|st|mt|vs|cf|viz|approx|ca|e\.g|i\.e|incl|excl|resp|dept|bzw|ggf|vgl"
    r"|z\.b|d\.h|sog|mme|capt|gen|gov|sen|lt|col",
    re.IGNORECASE,
)
_BEFORE_NUMBER = re.compile(
    r"nos?|nr|figs?|eqs?|pp?|vol|sec|ch|art|ref|tab|ver|rev|al|max|min|abs"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec",
    re.IGNORECASE,
)
_OPENING_WORD = re.compile(r"(?:The|This|These|It|In|A|An|We|They|If|When|Each|All|There)$")
_AFTER_ORDINAL = re.compile(
    r"Januar|Februar|März|April|Mai|Ju[nl]i|August|September|Oktober|November|Dezember|Jahrhundert"
)


def sentences(text: str) -> list[str]:
    """The sentences of one paragraph, each a span of it. A line break counts as a space."""
    found, start = [], 0
    for stop in (_ASCII_END if text.isascii() else _END).finditer(text):
        if stop[0][0] not in ".!?…" or _ends_sentence(text, stop):
            found.append(text[start : stop.end()].strip())
            start = stop.end()
    return [sentence for sentence in (*found, text[start:].strip()) if sentence]


def markdown_sentences(paragraph: str) -> list[str]:
    """Like `sentences`, but a full stop inside a link, code or bold text ends none."""
    found: list[str] = []
    for sentence in sentences(paragraph):
        last = found[-1] if found else ""
        if last.count("`") % 2 or last.count("**") % 2 or last.count("[") > last.count("]"):
            found[-1] = f"{last} {sentence}"
        else:
            found.append(sentence)
    return found


def is_finished(text: str) -> bool:
    """Whether the text ends as a sentence does."""
    return bool(_FINISHED.search(text.rstrip()[-40:]))


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    after = _NEXT_WORD.match(text, stop.end())
    before = _LAST_WORD.search(text[max(0, stop.start() - 12) : stop.start()])
    following, word = after[1] if after else "", before[0] if before else ""
    if _ABBREVIATIONS.fullmatch(word):
        return False
    if following[:1].islower():
        return bool(_CODE_NAME.match(following) or (after and "`" in after[0][:3]))
    if stop[0] != ".":
        return True
    if _INITIALS.fullmatch(word):
        is_unit = word.islower() and len(word) == 1 and not following.endswith(".")
        return bool(_OPENING_WORD.match(following)) or (is_unit and following[:1].isalpha())
    if word.isdigit() and len(word) <= 2:
        return not _AFTER_ORDINAL.match(following)
    return not (_BEFORE_NUMBER.fullmatch(word) and following[:1].isdigit())
