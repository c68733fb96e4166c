"""Follow an RTF file's formatting, to signal what anydoc would not report."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache

from copydesk.readers.office.signals import signal
from copydesk.readers.unseen import SMALLEST_POINTS, WHITE, blends_in

_TOKEN = re.compile(
    rb"\\([a-zA-Z]+)(-?\d{1,10})? ?|\\'..|\\.|[{}]|[^\\{}\r\n]+|[\r\n]+|\\", re.DOTALL
)
_COMMENT = re.compile(rb"\{\\\*\\annotation\b")
_COLOURS = re.compile(rb"\{\\colortbl((?:[^{}]|\{[^{}]*\})*)\}")
_RGB = re.compile(rb"\\red(\d+)\s*\\green(\d+)\s*\\blue(\d+)")
_MARGINS = {name + pages for name in (b"header", b"footer") for pages in (b"", b"l", b"r", b"f")}
_NOT_TEXT = {
    *(b"fonttbl", b"colortbl", b"stylesheet", b"info", b"pict", b"listtext", b"pntext"),
    *(b"fldinst", b"sp", b"xe", b"tc", b"listtable", b"revtbl", b"shprslt", b"nonshppict"),
}
_TEXT_AFTER_ALL = {b"shpinst", b"footnote"}  # although they may be marked as optional
_CHARACTER_WORDS = {b"u", b"endash", b"emdash", b"lquote", b"rquote", b"ldblquote", b"rdblquote"}
_POSITIONS = {b"super": "superscript", b"sub": "subscript", b"nosupersub": None}
_SHADING = {b"highlight", b"chcbpat", b"cb"}
_NEW_PARAGRAPH = {b"par", b"cell", b"nestcell", b"row", b"sect", b"footnote", b"shptxt"}


@dataclass
class _Look:
    is_text: bool = True
    margin_start: int | None = None  # where in the output the header that this group is began
    is_in_shape: bool = False
    is_hidden: bool = False
    is_deleted: bool = False
    position: str | None = None
    points: float = 12
    colour: int = 0
    is_shaded: bool = False
    is_paragraph_shaded: bool = False


@dataclass
class Signalled:
    body: bytes = b""
    margins: list[bytes] = field(default_factory=list)  # the content of each header and footer
    words: list[bytes] = field(default_factory=list)  # those of the body that are plain to see


@lru_cache(maxsize=1)  # the count of words asks again
def signalled(data: bytes) -> Signalled:
    """The file with signals in its text, its comments as footnotes, and nothing that is deleted."""
    return _Pass(_COMMENT.sub(rb"{\\footnote Comment: ", data)).run()


class _Pass:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._white = _white_colours(data)
        self._result = Signalled()
        self._output: list[bytes] = []
        self._looks = [_Look()]
        self._sent = b""
        self._is_optional = self._is_row_shaded = False

    def run(self) -> Signalled:
        for token, word, number in _tokens(self._data):
            look = self._looks[-1]
            if token == b"{":
                self._looks.append(_Look(**vars(look)))
                self._looks[-1].margin_start = None
            elif token == b"}":
                self._close()
            elif word and word not in _CHARACTER_WORDS:
                self._control(word, number, look)
            elif token == b"\\*":
                self._is_optional = True
            elif token in (b"\\\n", b"\\\r"):
                self._sent = b""
            elif look.is_text and token[:1] not in b"\r\n":
                if look.is_deleted:
                    continue
                self._text(token, look)
            self._output.append(token)
        self._result.body = b"".join(self._output)
        return self._result

    def _close(self) -> None:
        if len(self._looks) == 1:
            return
        closed = self._looks.pop()
        if closed.margin_start is not None:
            self._result.margins.append(b"".join(self._output[closed.margin_start :]))
        if closed.margin_start is not None or closed.is_in_shape != self._looks[-1].is_in_shape:
            self._sent = b""

    def _control(self, word: bytes, number: int | None, look: _Look) -> None:
        if word in _NOT_TEXT or (self._is_optional and word not in _TEXT_AFTER_ALL):
            look.is_text = False
        self._is_optional = False
        if word in _NEW_PARAGRAPH:
            self._sent = b""
            look.is_in_shape |= word in (b"shptxt", b"footnote")
        elif word in (b"pard", b"cbpat"):
            look.is_paragraph_shaded = bool(number) and number not in self._white
        elif word in (b"trowd", b"clcbpat"):
            self._is_row_shaded = word == b"clcbpat"
        elif word in _MARGINS:
            look.margin_start, self._sent = len(self._output) + 1, b""
        else:
            self._format(word, number, look)

    def _format(self, word: bytes, number: int | None, look: _Look) -> None:
        if word == b"plain":
            look.is_hidden = look.is_deleted = look.is_shaded = False
            look.position, look.points, look.colour = None, 12, 0
        elif word == b"v":
            look.is_hidden = number != 0
        elif word == b"deleted":
            look.is_deleted = number != 0
        elif word in _POSITIONS:
            look.position = _POSITIONS[word] if number != 0 else None
        elif word in (b"up", b"dn"):
            look.position = {b"up": "superscript", b"dn": "subscript"}[word] if number else None
        elif word == b"fs":
            look.points = (number or 24) / 2
        elif word == b"cf":
            look.colour = number or 0
        elif word in _SHADING:
            look.is_shaded = bool(number) and number not in self._white

    def _text(self, token: bytes, look: _Look) -> None:
        is_shaded = look.is_shaded or look.is_paragraph_shaded or self._is_row_shaded
        is_white = look.colour in self._white and not (is_shaded or look.is_in_shape)
        is_hidden = look.is_hidden or is_white or look.points < SMALLEST_POINTS
        wanted = _signal_as_rtf("hidden" if is_hidden else look.position, look.points)
        if wanted != self._sent:
            self._sent = wanted
            self._output.append(wanted)
        if not is_hidden and token.isascii():
            self._result.words += token.split()[1:-1]  # the outer ones may be parts of words


@cache
def _signal_as_rtf(state: str | None, points: float) -> bytes:
    codes = b"".join(b"\\u%d " % (ord(each) - 65536) for each in signal(state, points))
    return b"{\\uc0%b}" % codes


def _tokens(data: bytes) -> Iterator[tuple[bytes, bytes | None, int | None]]:
    """Each with its control word and that word's number."""
    position = 0
    while found := _TOKEN.match(data, position):
        number = None if found[2] is None else int(found[2])
        position = found.end() + (max(number or 0, 0) if found[1] == b"bin" else 0)
        yield data[found.start() : position], found[1], number


def _white_colours(data: bytes) -> set[int]:
    """Their numbers; none where a page colour or a shape behind the text may make them show."""
    table = _COLOURS.search(data)
    if table is None or re.search(rb"\\(?:background|shpfblwtxt1)\b", data):
        return set()
    colours = [_RGB.search(entry) for entry in table[1].split(b";")]
    return {
        number
        for number, rgb in enumerate(colours)
        if rgb and blends_in("".join(f"{int(part):02X}" for part in rgb.groups()), WHITE)
    }
