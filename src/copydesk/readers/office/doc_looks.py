"""Apply a legacy DOC file's styles, which office_oxide does not. See [MS-DOC].

The file is changed in place, as nothing in it can move: text that cannot be seen is overwritten
with optional hyphens, and a character style gives way to the one property of it that matters.
"""

import io
import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from copydesk.readers.unseen import SMALLEST_POINTS

_STREAM = "WordDocument"
_WORD_97 = 0xC1
_STYLES, _RUNS, _PARAGRAPHS, _PIECES = 1, 12, 13, 33  # their places in the file's directory
_PAGE = 512
_HIDDEN, _STRUCK, _TWICE_STRUCK, _SHIFT, _INK = 0x083C, 0x0837, 0x2A53, 0x2A48, 0x2A42
_SIZE, _STYLE = 0x4A43, 0x4A30
_TITLE = 62  # Word's number for that style, in any language
_AS_INHERITED, _OPPOSITE = 0x80, 0x81
_PRINTED = re.compile(r"[^\x00-\x1f]")
_FIELD_CODE = re.compile(r"\x13[^\x14\x15]*")

_Settings = dict[int, int]  # by the code of a property


class OlderFormat(Exception):
    """Word 6 and 95 lay a file out differently."""


class Styled(NamedTuple):
    data: bytes
    unseen: str = ""
    title: str = ""  # the first paragraph in the Title style


class _Run(NamedTuple):
    start: int  # in the stream
    end: int
    settings_at: int  # 0 where it has none


def styled(data: bytes) -> Styled:
    """Unchanged if the file is locked. Raises on one that is damaged, or older than Word 97."""
    import olefile

    saved = io.BytesIO(data)
    with olefile.OleFileIO(saved, write_mode=True) as container:
        stream = bytearray(container.openstream(_STREAM).read())
        version, flags = struct.unpack_from("<2xH6xH", stream)
        if version < _WORD_97:
            raise OlderFormat
        if flags & 0x100:
            return Styled(data)
        file = _File(stream, container.openstream("1Table" if flags & 0x200 else "0Table").read())
        unseen = _FIELD_CODE.sub("", file.take_hidden())
        file.spell_out_styles()
        container.write_stream(_STREAM, bytes(stream))
        return Styled(saved.getvalue(), unseen, file.title())


class _File:
    def __init__(self, stream: bytearray, table: bytes) -> None:
        self._stream = stream
        self._table = table
        self._styles = dict(_styles(self._part(_STYLES)))
        self._pieces = sorted(_pieces(self._part(_PIECES)))
        self._runs = list(self._formatted(_RUNS, entry_size=1))
        self._paragraphs = list(self._formatted(_PARAGRAPHS, entry_size=13))

    def take_hidden(self) -> str:
        taken: list[str] = []
        ends = [paragraph.end for paragraph in self._paragraphs]
        for run in self._runs:
            own = self._own(run)
            for index in range(bisect_right(ends, run.start), len(ends)):
                paragraph = self._paragraphs[index]
                if paragraph.start >= run.end:
                    break
                look = _merged(self._style(self._style_of(paragraph)), self._style(own.get(_STYLE)))
                look = _merged(look, own)
                if look.get(_HIDDEN) or 0 < look.get(_SIZE, 0) / 2 < SMALLEST_POINTS:
                    taken += self._blank(max(run.start, paragraph.start), min(run.end, ends[index]))
        return " ".join(taken)

    def spell_out_styles(self) -> None:
        for run in self._runs:
            own = self._own(run)
            style = self._style(own.get(_STYLE))
            telling = (_STRUCK, _TWICE_STRUCK, _SHIFT, _INK)
            if code := next((c for c in telling if style.get(c) and c not in own), None):
                kept = (whole for each, whole in _properties(self._bytes(run)) if each != _STYLE)
                settings = struct.pack("<HB", code, style[code]) + b"".join(kept)
                at = run.settings_at
                self._stream[at : at + 1 + len(settings)] = bytes([len(settings)]) + settings

    def title(self) -> str:
        for paragraph in self._paragraphs:
            if self._styles.get(self._style_of(paragraph), _NO_STYLE).kind == _TITLE:
                parts = self._texts(paragraph.start, paragraph.end)
                text = _FIELD_CODE.sub("", "".join(text for _, text, _ in parts))
                if title := " ".join(re.sub(r"[\x00-\x08\x0e-\x1f]", "", text).split()):
                    return title
        return ""

    def _blank(self, start: int, end: int) -> Iterator[str]:
        for place, text, encoding in self._texts(start, end):
            # The marks of paragraphs, cells and fields stay.
            blank = _PRINTED.sub(lambda found: "\x1f" * (1 + (found[0] > "\uffff")), text)
            self._stream[place] = blank.encode(encoding)
            yield text

    def _texts(self, start: int, end: int) -> Iterator[tuple[slice, str, str]]:
        for first, last, encoding in self._pieces:
            if first < end and start < last:
                place = slice(max(first, start), min(last, end))
                yield place, self._stream[place].decode(encoding, "replace"), encoding

    def _part(self, number: int) -> bytes:
        start, length = struct.unpack_from("<II", self._stream, 0x9A + 8 * number)
        return self._table[start : start + length]

    def _formatted(self, number: int, entry_size: int) -> Iterator[_Run]:
        """The runs or the paragraphs, which are listed on pages of the stream."""
        index = self._part(number)
        for (page,) in struct.iter_unpack("<I", index[len(index) // 8 * 4 + 4 :]):
            at = (page & 0x3FFFFF) * _PAGE
            count = self._stream[at + _PAGE - 1]
            edges = struct.unpack_from(f"<{count + 1}I", self._stream, at)
            for each in range(count):
                offset = 2 * self._stream[at + 4 * len(edges) + each * entry_size]
                yield _Run(edges[each], edges[each + 1], offset and at + offset)

    def _bytes(self, run: _Run) -> bytes:
        at = run.settings_at
        return bytes(self._stream[at + 1 : at + 1 + self._stream[at]]) if at else b""

    def _own(self, run: _Run) -> _Settings:
        return _settings(self._bytes(run))

    def _style_of(self, paragraph: _Run) -> int:
        at = paragraph.settings_at
        return at and struct.unpack_from("<H", self._stream, at + (1 if self._stream[at] else 2))[0]

    def _style(self, number: int | None, depth: int = 0) -> _Settings:
        if number not in self._styles or depth > 20:  # styles may be based on each other
            return {}
        style = self._styles[number]
        return _merged(self._style(style.base, depth + 1), style.settings)


class _Style(NamedTuple):
    kind: int
    base: int
    settings: _Settings


_NO_STYLE = _Style(0, 0, {})


def _merged(inherited: _Settings, own: _Settings) -> _Settings:
    merged = inherited | own
    for code in (_HIDDEN, _STRUCK):
        if own.get(code) in (_AS_INHERITED, _OPPOSITE):
            merged[code] = bool(inherited.get(code)) != (own[code] == _OPPOSITE)
    return merged


def _styles(sheet: bytes) -> Iterator[tuple[int, _Style]]:
    """Those of paragraphs and of characters, by their numbers."""
    header_size, count, fixed_size = struct.unpack_from("<3H", sheet)
    records = _counted(sheet, 2 + header_size)
    for number, record in zip(range(count), records, strict=False):
        kind, family = struct.unpack_from("<2H", record) if record else (0, 0)
        if family & 15 in (1, 2):
            (name_length,) = struct.unpack_from("<H", record, fixed_size)
            groups = [*_counted(record, fixed_size + 2 * name_length + 4), b"", b""]
            of_characters = groups[1] if family & 15 == 1 else groups[0]
            yield number, _Style(kind & 0xFFF, family >> 4, _settings(of_characters))


def _counted(data: bytes, at: int) -> Iterator[bytes]:
    """Records that begin with their length, and are padded to an even one."""
    while at + 2 <= len(data):
        (length,) = struct.unpack_from("<H", data, at)
        yield data[at + 2 : at + 2 + length]
        at += 2 + length + length % 2


def _pieces(table: bytes) -> Iterator[tuple[int, int, str]]:
    """Where each piece of text starts and ends in the stream, and its encoding."""
    at = 0
    while table[at] == 1:  # formatting that a quick save has left
        at += 3 + struct.unpack_from("<H", table, at + 1)[0]
    count = struct.unpack_from("<I", table, at + 1)[0] // 12
    edges = struct.unpack_from(f"<{count + 1}I", table, at + 5)
    for each in range(count):
        (place,) = struct.unpack_from("<2xI", table, at + 5 + 4 * len(edges) + 8 * each)
        length = edges[each + 1] - edges[each]
        if place & 0x40000000:
            start = (place & 0x3FFFFFFF) // 2
            yield start, start + length, "cp1252"
        else:
            yield place, place + 2 * length, "utf-16-le"


def _settings(group: bytes) -> _Settings:
    return {code: int.from_bytes(whole[2:], "little") for code, whole in _properties(group)}


def _properties(group: bytes) -> Iterator[tuple[int, bytes]]:
    """Each one's code, and all its bytes. The code tells how long it is."""
    at = 0
    while at + 2 < len(group):
        (code,) = struct.unpack_from("<H", group, at)
        end = at + 2 + (1, 1, 2, 4, 2, 2, 1 + group[at + 2], 3)[code >> 13]
        yield code, group[at:end]
        at = end
