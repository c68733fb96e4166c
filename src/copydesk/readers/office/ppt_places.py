"""Where a legacy PPT file's text stands, and if it shows. Neither library tells. See [MS-PPT]."""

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
from copydesk.readers.unseen import picture_warnings

_STREAM = "PowerPoint Document"
_SLIDE, _DRAWING, _TEXT_BOX = 0x03EE, 0x040C, 0xF00D
_SHAPES, _GROUP, _SHAPE = 0xF002, 0xF003, 0xF004
_ANCHOR_IN_GROUP, _ANCHOR, _MORE_OPTIONS = 0xF00F, 0xF010, 0xF122
_ENCODINGS = {0x0FA0: "utf-16-le", 0x0FA8: "latin-1"}
_DOCUMENT, _DOCUMENT_ATOM, _OUTLINE, _OPTIONS = 0x03E8, 0x03E9, 0xF00A, 0xF00B
_IS_TABLE, _GROUP_FLAGS, _ROTATION = 0x039F, 0x03BF, 0x0004
_FILL_KIND, _OPACITY, _FILL_FLAGS = 0x0180, 0x0182, 0x01BF
_HIDDEN, _FILLED = 0x20002, 0x100010  # a flag, with the one that says that it is set
_SOLID = 0x10000
_PICTURE = 0x0104
_INCH = 576
_RECTANGLES = (1, 202)  # a plain one, and a text box
# The headers of the records that tie an old and a new kind of animation to a shape.
_ANIMATED = re.compile(rb"\x01\x00\xf1\x0f\x1c\x00\x00\x00|\x00\x00\xfb\x2a\x14\x00\x00\x00")


class _Shape(NamedTuple):
    box: Box
    lines: list[str]  # each paragraph's letters and digits
    cells: list["_Shape"]  # where it is a table
    is_unseen: bool = False
    is_picture: bool = False


def slide_shapes(data: bytes) -> list[list[_Shape]]:
    """The shapes of each slide in reading order. A quick save leaves older versions among them."""
    import olefile

    with olefile.OleFileIO(io.BytesIO(data)) as container:
        stream = container.openstream(_STREAM).read() if container.exists(_STREAM) else b""
    records = memoryview(stream)
    sizes = (atom for each in _inside(records, _DOCUMENT) for atom in _inside(each, _DOCUMENT_ATOM))
    area = next((Box(0, 0, *struct.unpack_from("<2i", size)) for size in sizes), None)
    return [
        # An animation may bring a shape into view.
        _arranged(group, None if _ANIMATED.search(slide) else area)
        for slide in _inside(records, _SLIDE)
        for drawing in _inside(slide, _DRAWING)
        for shapes in _inside(drawing, _SHAPES)
        for group in _inside(shapes, _GROUP)
    ]


def by_place(body: list[Block], slides: list[list[_Shape]], unseen: list[str]) -> list[Block]:
    """A slide's blocks in reading order, and its tables as such; unchanged if no slide matches.

    The text of shapes that cannot be seen goes to `unseen`.
    """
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
        found = (
            _table([Placed(cell.box, take(cell)) for cell in shape.cells]) if shape.cells else []
        )
        found += take(shape)
        if shape.is_unseen:
            unseen.append(f" {blocks.one_line(found)} ")
        else:
            placed += found
    # A placeholder's text may be kept with the outline, apart from its shape.
    return [*(body[at] for at in waiting), *placed]


def warnings_of_pictures(slides: list[list[_Shape]]) -> Iterator[str]:
    for box in (shape.box for shapes in slides for shape in shapes if shape.is_picture):
        yield from picture_warnings((box.right - box.left) / _INCH, (box.bottom - box.top) / _INCH)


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


def _arranged(group: memoryview, area: Box | None = None) -> list[_Shape]:
    """A group's first shape stands for the group itself. `area` is that of the slide."""
    placed: list[Placed[list[_Shape]]] = []
    aside: list[_Shape] = []  # they have no place in the order
    covers: list[Box] = []
    for kind, content in reversed(list(_records(group))[1:]):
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
            inner = _arranged(content)
            aside += [shape for shape in inner if shape.is_picture]
            found = [shape for shape in inner if not shape.is_picture]
        options = _options(own)
        is_hidden = options.get(_GROUP_FLAGS, 0) & _HIDDEN == _HIDDEN
        if is_hidden or (area and (not box.overlaps(area) or any(c.covers(box) for c in covers))):
            aside += [shape._replace(is_unseen=True) for shape in found]
        elif found:
            placed.insert(0, Placed(box, found))
        elif _PICTURE in options:
            aside.append(_Shape(box, [], [], is_picture=True))
        if kind == _SHAPE and not is_hidden and _is_opaque(own, options):
            covers.append(box)
    return [*(shape for shapes in in_reading_order(placed) for shape in shapes), *aside]


def _options(shape: memoryview) -> dict[int, int]:
    """A shape's properties. The upper bits of a record's header count them."""
    return {
        code & 0x3FFF: value
        for header, content in _headed(shape, _OPTIONS)
        for code, value in struct.iter_unpack(
            "<HI", content[: min(header >> 4, len(content) // 6) * 6]
        )
    }


def _is_opaque(shape: memoryview, options: dict[int, int]) -> bool:
    is_square = any(header >> 4 in _RECTANGLES for header, _ in _headed(shape, _OUTLINE))
    is_filled = options.get(_FILL_FLAGS, 0) & _FILLED == _FILLED
    is_plain = not options.get(_ROTATION) and not options.get(_FILL_KIND)
    return is_square and is_filled and is_plain and options.get(_OPACITY, _SOLID) == _SOLID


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


def _headed(container: memoryview, kind: int) -> Iterator[tuple[int, memoryview]]:
    return ((header, content) for header, found, content in _walk(container) if found == kind)


def _records(container: memoryview) -> Iterator[tuple[int, memoryview]]:
    return ((kind, content) for _, kind, content in _walk(container))


def _walk(container: memoryview) -> Iterator[tuple[int, int, memoryview]]:
    position = 0
    while position + 8 <= len(container):
        header, kind, length = struct.unpack_from("<HHI", container, position)
        yield header, kind, container[position + 8 : position + 8 + length]
        position += 8 + length
