"""The text in a legacy Excel file's text boxes and shapes, which xlrd passes over."""

import io
import struct
from collections import defaultdict
from collections.abc import Iterator

import olefile

from copydesk.readers.office.blocks import Block, Paragraph
from copydesk.readers.office.inline import Run, markdown

# Record types, as [MS-XLS] numbers them.
_CONTINUE, _OBJ, _BOUND_SHEET, _TXO = 0x3C, 0x5D, 0x85, 0x1B6
_NOTE = b"\x19\x00"  # the kind of object that holds a cell's comment


def shape_texts(data: bytes) -> dict[str, list[Block]]:
    """By the sheet's name."""
    names: dict[int, str] = {}
    texts: dict[str, list[Block]] = defaultdict(list)
    sheet, is_note, text, length = "", False, "", 0
    for position, kind, body in _records(_workbook(data)):
        sheet = names.get(position, sheet)
        if kind == _BOUND_SHEET:
            names[int.from_bytes(body[:4], "little")] = _characters(body[7:])
        elif kind == _OBJ:
            is_note = body[4:6] == _NOTE
        elif kind == _TXO and not is_note:
            text, length = "", int.from_bytes(body[10:12], "little")
        elif kind == _CONTINUE and len(text) < length:
            text += _characters(body)
            if len(text) >= length:
                whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
                texts[sheet].append(Paragraph(markdown([Run(whole)])))
    return texts


def _workbook(data: bytes) -> bytes:
    """Empty for files older than Excel 97, whose records differ."""
    if not data.startswith(olefile.MAGIC):
        return b""
    with olefile.OleFileIO(io.BytesIO(data)) as container:
        return bytes(container.openstream("Workbook").read() if container.exists("Workbook") else 0)


def _records(stream: bytes) -> Iterator[tuple[int, int, bytes]]:
    position = 0
    while position + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, position)
        yield position, kind, stream[position + 4 : position + 4 + size]
        position += 4 + size


def _characters(flagged: bytes) -> str:
    """One character per UTF-16 unit, as the file counts them. The first byte gives their width."""
    if not flagged or not flagged[0] & 1:
        return flagged[1:].decode("latin-1")
    return "".join(map(chr, struct.unpack_from(f"<{(len(flagged) - 1) // 2}H", flagged, 1)))
