"""The rules, pictures and paint of a page, from PDFium's page objects."""

import ctypes
import re
from collections.abc import Iterable, Iterator
from itertools import count, repeat
from typing import Any

import pypdfium2.raw as raw
from pypdfium2 import PdfMatrix

from copydesk.readers.pdf import pdfium_calls as call
from copydesk.readers.pdf.page import Box, Page, Strike
from copydesk.readers.pdf.paint import Colour, Paint, Patch, Text
from copydesk.readers.pdf.pdfium_calls import Pointer, pointer
from copydesk.readers.pdf.rules import THICKEST, Point, add_outline, add_shape, box_around, is_rule

_MOST_SHAPES = 20_000  # beyond this a page is a map or a plot, and its lines rule nothing
_MOST_SEGMENTS = 2_000
_LATIN_FONT = re.compile(rb"Arial(?!Unicode)|Times|Helvetica|Courier|Calibri|Verdana|Symbol")
_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_OUTLINED = (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_FILL_STROKE)
_LAYER_MARK = "OC\0".encode("utf-16-le")
_NEARLY_WHITE = (250, 250, 250)
_PALE = 215  # of 255
_FAINT, _OPAQUE = 25, 200  # of an alpha of 255


class Drawings:
    """Walks a page's objects once, and adds what they draw to the page."""

    def __init__(self, page: Page, pdfium_page: Any, has_layers: bool) -> None:
        self.paint = Paint(page.box)
        self._page = page
        self._has_layers = has_layers
        self._orders = count()
        self._lines: list[tuple[Box, int]] = []
        self._known_clips: dict[int, Box] = {}
        self._known_marks: dict[int, bool] = {}  # whether each is a layer's
        self._floats = call.Results(ctypes.c_float, 6)
        self._integers = call.Results(ctypes.c_int, 4)
        self._four_floats = self._floats.slots[:4]
        self._name = ctypes.create_string_buffer(256)
        self._name_length = ctypes.c_ulong()
        self._upside_down = PdfMatrix(d=-1)

        indices = range(raw.FPDFPage_CountObjects(pdfium_page))
        objects = map(call.page_object, repeat(call.pointer_to(pdfium_page.raw)), indices)
        self._add(objects, self._upside_down, clips=[], is_layered=False)
        # A line behind a label or a merged cell is often hidden by a patch under the text.
        thin = (
            (box, order) for box, order in self._lines if min(box.width, box.height) <= THICKEST
        )
        page.strikes += [
            Strike(box) for box, order in thin if not self.paint.is_covered(box, order)
        ]

    def skipped(self, read: set[int]) -> int:
        """PDFium skips text that has no width: spaces, and letters whose font is not at hand."""
        unread = (text for text in self.paint.texts if text.address not in read)
        return sum(text.box.width < 0.01 and self._lacks_font(text.address) for text in unread)

    def _lacks_font(self, text: int) -> bool:
        font = ctypes.cast(call.font(pointer(text)), raw.FPDF_FONT)
        if raw.FPDFFont_GetIsEmbedded(font):
            return False
        raw.FPDFFont_GetBaseFontName(font, self._name, len(self._name))
        return not _LATIN_FONT.search(self._name.value)

    def _add(
        self, objects: Iterable[int], placement: Any, clips: list[Box], is_layered: bool
    ) -> None:
        for address, order in zip(objects, self._orders, strict=False):
            item = pointer(address)
            kind = call.kind(item)
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                box = self._bounds(item, placement)
                is_screened = is_layered or self._is_in_layer(item)
                for clip in clips + self._clips(item, placement):
                    is_screened = is_screened or not clip.meets(box)
                self.paint.texts.append(Text(address, box, order, self._ink(item), is_screened))
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                self._page.shapes += 1
                if self._page.shapes <= _MOST_SHAPES:
                    self._add_path(item, placement, order)
            elif kind == raw.FPDF_PAGEOBJ_FORM:
                self._add(
                    map(call.form_object, repeat(item), range(call.member_count(item))),
                    self._matrix(item).multiply(placement),
                    clips=[*clips, *self._clips(item, placement)],
                    is_layered=self._has_layers or is_layered or self._is_in_layer(item),
                )
            else:
                box = self._bounds(item, placement)
                self.paint.add(Patch(box, order))
                if kind == raw.FPDF_PAGEOBJ_IMAGE:
                    self._page.pictures.append(box)

    def _add_path(self, path: Pointer, placement: Any, order: int) -> None:
        page, box = self._page, self._bounds(path, placement)
        call.draw_mode(path, *self._integers.slots[:2])
        filled, stroked = self._integers.values[:2]
        red, green, blue, alpha = self._colour(call.fill_colour, path)
        fill = red, green, blue
        is_dark = bool(filled) and alpha > _FAINT and min(fill) < _PALE
        shows = is_dark or (stroked and min(self._colour(call.stroke_colour, path)[:3]) < _PALE)
        segments = call.segment_count(path)
        if min(box.width, box.height) <= THICKEST:
            if is_rule(box):
                page.rules.append(box)
            if shows:
                self._lines.append((box, order))
            return
        add_shape(page, box, segments, is_solid=is_dark)
        if filled and alpha > _OPAQUE:
            self.paint.add(Patch(box, order, fill, is_rectangle=segments <= 5))
        else:
            self.paint.veils.append(box)
        is_shading = not stroked and segments <= 5
        if segments <= _MOST_SEGMENTS and not is_shading:
            for outline in self._outlines(path, segments, self._matrix(path).multiply(placement)):
                add_outline(page, outline, bool(stroked))
                if shows and (segments == 2 or not filled or len(outline) > 3):
                    self._lines.append((box_around(outline), order))

    def _outlines(self, path: Pointer, segments: int, matrix: Any) -> Iterator[list[Point]]:
        """The path's stretches of straight segments."""
        points: list[Point] = []
        for segment in map(pointer, map(call.segment, repeat(path), range(segments))):
            if call.segment_kind(segment) != raw.FPDF_SEGMENT_LINETO:
                if len(points) > 1:
                    yield points
                points = []
            points.append(self._point(segment, matrix))
        if len(points) > 1:
            yield points

    def _clips(self, item: Pointer, placement: Any) -> list[Box]:
        """The rectangles to which the object is cut. PDFium drops a lone one that cuts nothing."""
        clip = pointer(call.clip(item))
        boxes = []
        for path in range(call.clip_count(clip)):
            if 3 <= call.clip_segment_count(clip, path) <= 5:
                # Objects share their clips, so the first segment's address tells one from another.
                first = call.clip_segment(clip, path, 0)
                if first not in self._known_clips:
                    corners = [first, *(call.clip_segment(clip, path, index) for index in (1, 2))]
                    self._known_clips[first] = box_around(
                        [self._point(pointer(c), placement) for c in corners]
                    )
                boxes.append(self._known_clips[first])
        return boxes

    def _is_in_layer(self, item: Pointer) -> bool:
        for index in range(call.mark_count(item)):
            mark = call.mark(item, index)
            if mark not in self._known_marks:
                name, length = ctypes.addressof(self._name), ctypes.addressof(self._name_length)
                call.mark_name(pointer(mark), pointer(name), len(self._name), pointer(length))
                self._known_marks[mark] = self._name.raw.startswith(_LAYER_MARK)
            if self._known_marks[mark]:
                return True
        return False

    def _ink(self, text: Pointer) -> Colour | None:
        mode = call.render_mode(text)
        is_outlined = mode in _OUTLINED
        colour = call.stroke_colour if is_outlined else call.fill_colour
        red, green, blue, alpha = self._colour(colour, text)
        if mode in _UNPAINTED or not alpha:
            return None
        return (red, green, blue) if alpha > _FAINT else _NEARLY_WHITE

    def _colour(self, function: Any, item: Pointer) -> list[int]:
        """Red, green, blue and alpha. Where the file names none, it is black."""
        is_named = function(item, *self._integers.slots)
        return self._integers.values[:] if is_named else [0, 0, 0, 255]

    def _point(self, segment: Pointer, matrix: Any) -> Point:
        call.segment_point(segment, *self._floats.slots[:2])
        x, y = self._floats.values[:2]
        point: Point = (x, -y) if matrix is self._upside_down else matrix.on_point(x, y)
        return point

    def _matrix(self, item: Pointer) -> Any:
        call.matrix(item, self._floats.slots[0])
        return PdfMatrix(*self._floats.values[:])

    def _bounds(self, item: Pointer, placement: Any) -> Box:
        call.bounds(item, *self._four_floats)
        left, bottom, right, top = self._floats.values[:4]
        if placement is self._upside_down:
            return Box(left, -top, right, -bottom)
        left, bottom, right, top = placement.on_rect(left, bottom, right, top)
        return Box(left, bottom, right, top)
