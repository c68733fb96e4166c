"""Where the text of a legacy PPT file stands, which neither library tells. See [MS-PPT]."""

import io
import re
import struct
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from copydesk.readers.office import blocks
from copydesk.readers.office.blocks import Block
from copydesk.readers.office.reading_order import Box, Placed, in_reading_order
from copydesk.readers.tables import Span

_STREAM = "PowerPoint Document"
_SLIDE, _DRAWING, _TEXT_BOX = 0x03EE, 0x040C, 0xF00D
_SHAPES, _GROUP, _SHAPE = 0xF002, 0xF003, 0xF004
_ANCHOR_IN_GROUP, _ANCHOR, _MORE_OPTIONS = 0xF00F, 0xF010, 0xF122
_ENCODINGS = {0x0FA0: "utf-16-le", 0x0FA8: "latin-1"}
_IS_TABLE = 0x039F


class _Shape(NamedTuple):
    box: Box
    lines: list[str]  # each paragraph's letters and digits
    cells: list["_Shape"]  # where it is a table


def slide_shapes(data: bytes) -> list[list[_Shape]]:
    """The shapes of each slide in reading order. A quick save leaves older versions among them."""
    import olefile

    with olefile.OleFileIO(io.BytesIO(data)) as container:
        stream = container.openstream(_STREAM).read() if container.exists(_STREAM) else b""
    return [
        _arranged(group)
        for slide in _inside(memoryview(stream), _SLIDE)
        for drawing in _inside(slide, _DRAWING)
        for shapes in _inside(drawing, _SHAPES)
        for group in _inside(shapes, _GROUP)
    ]


def by_place(body: list[Block], slides: list[list[_Shape]]) -> list[Block]:
    """A slide's blocks in reading order, and its tables as such; unchanged if no slide matches."""
    keys = ["" if isinstance(block, blocks.Table) else _letters(block.text) for block in body]
    wanted = set(filter(None, keys))
    shapes = max(reversed(slides), key=lambda each: len(wanted & _all_lines(each)), default=[])
    waiting = dict(enumerate(keys))

    def take(shape: _Shape) -> list[Block]:
        found = []
        for line in shape.lines:
            if (at := next((at for at, key in waiting.items() if key == line), None)) is not None:
                found.append(body[at])
                del waiting[at]
        return found

    placed: list[Block] = []
    for shape in shapes:
        if shape.cells:
            placed += _table([Placed(cell.box, take(cell)) for cell in shape.cells])
        placed += take(shape)
    # A placeholder's text may be kept with the outline, apart from its shape.
    return [*(body[at] for at in waiting), *placed]


def _table(cells: list[Placed[list[Block]]]) -> list[Block]:
    tops = sorted({cell.box.top for cell in cells})
    lefts = sorted({cell.box.left for cell in cells})
    grid: list[list[list[Block]]] = [[[] for _ in lefts] for _ in tops]
    spans = []
    for box, content in cells:
        top, left = tops.index(box.top), lefts.index(box.left)
        grid[top][left] += content
        # Edges are rounded, so a cell may reach a little into the next.
        bottom = max(top, sum(edge < box.bottom - 8 for edge in tops) - 1)
        right = max(left, sum(edge < box.right - 8 for edge in lefts) - 1)
        spans += [Span(top, left, bottom, right)] if (bottom, right) != (top, left) else []
    return blocks.table(grid, spans)


def _arranged(group: memoryview) -> list[_Shape]:
    """A group's first shape stands for the group itself."""
    placed: list[Placed[list[_Shape]]] = []
    for kind, content in list(_records(group))[1:]:
        own = content if kind == _SHAPE else next(_inside(content, _SHAPE), None)
        if own is None or (box := _box(own)) is None:
            continue
        if kind == _SHAPE:
            found = [_Shape(box, _lines(own), [])] if _lines(own) else []
        elif _is_table(own):
            members = list(_inside(content, _SHAPE))[1:]
            cells = [_Shape(at, _lines(each), []) for each in members if (at := _box(each))]
            found = [_Shape(box, [], [cell for cell in cells if _has_area(cell.box)])]
        else:
            found = _arranged(content)
        placed += [Placed(box, found)] if found else []
    return [shape for shapes in in_reading_order(placed) for shape in shapes]


def _has_area(box: Box) -> bool:
    """A table's rules are shapes too."""
    return box.right - box.left > 8 and box.bottom - box.top > 8


def _is_table(shape: memoryview) -> bool:
    mark = struct.pack("<H", _IS_TABLE)
    return any(mark in bytes(options[:24]) for options in _inside(shape, _MORE_OPTIONS))


def _box(shape: memoryview) -> Box | None:
    for kind, content in _records(shape):
        if kind == _ANCHOR_IN_GROUP and len(content) == 16:
            return Box(*struct.unpack("<4i", content))
        if kind == _ANCHOR and len(content) in (8, 16):
            top, left, right, bottom = struct.unpack("<4h" if len(content) == 8 else "<4i", content)
            return Box(left, top, right, bottom)
    return None


def _lines(shape: memoryview) -> list[str]:
    atoms = (atom for box in _inside(shape, _TEXT_BOX) for atom in _records(box))
    texts = (str(text, _ENCODINGS[kind], "replace") for kind, text in atoms if kind in _ENCODINGS)
    return [key for text in texts for line in text.split("\r") if (key := _letters(line))]


def _all_lines(shapes: list[_Shape]) -> set[str]:
    return {line for shape in shapes for each in (shape, *shape.cells) for line in each.lines}


def _letters(text: str) -> str:
    plain = unicodedata.normalize("NFKC", re.sub(r"(?<=\])\([^()\s]*\)", "", text))
    return re.sub(r"[\W_]", "", plain) or plain.strip()


def _inside(container: memoryview, kind: int) -> Iterator[memoryview]:
    return (content for found, content in _records(container) if found == kind)


def _records(container: memoryview) -> Iterator[tuple[int, memoryview]]:
    position = 0
    while position + 8 <= len(container):
        _, kind, length = struct.unpack_from("<HHI", container, position)
        yield kind, container[position + 8 : position + 8 + length]
        position += 8 + length
