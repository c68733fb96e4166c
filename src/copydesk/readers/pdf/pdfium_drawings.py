"""The rules, pictures and unread text of a page, from PDFium's page objects."""

import ctypes
import re
from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as raw
from pypdfium2 import PdfMatrix

from copydesk.readers.pdf.page import Box, Page
from copydesk.readers.pdf.rules import THICKEST, Point, add_outline, is_rule

_MOST_SHAPES = 20_000  # beyond this a page is a map or a plot, and its lines rule nothing
_MOST_SEGMENTS = 2_000
_LATIN_FONT = re.compile(rb"Arial(?!Unicode)|Times|Helvetica|Courier|Calibri|Verdana|Symbol")


def add_drawings(page: Page, pdfium_page: Any, read: set[int]) -> None:
    """`read` holds the addresses of the text objects that gave the page's words."""
    handle = pdfium_page.raw
    count = raw.FPDFPage_CountObjects(handle)
    _add(page, (raw.FPDFPage_GetObject(handle, i) for i in range(count)), PdfMatrix(d=-1), read)


def _add(page: Page, objects: Iterator[Any], placement: Any, read: set[int]) -> None:
    for item in objects:
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_PATH:
            page.shapes += 1
            if page.shapes <= _MOST_SHAPES:
                _add_path(page, item, placement)
        elif kind == raw.FPDF_PAGEOBJ_TEXT:
            page.skipped += ctypes.addressof(item.contents) not in read and _lacks_glyphs(item)
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            page.picture_share += _bounds(item, placement).share_of(page.box)
        elif kind == raw.FPDF_PAGEOBJ_FORM:
            count = raw.FPDFFormObj_CountObjects(item)
            members = (raw.FPDFFormObj_GetObject(item, i) for i in range(count))
            _add(page, members, _matrix(item).multiply(placement), read)


def _lacks_glyphs(text: Any) -> bool:
    """PDFium skips text that has no width: spaces, and letters whose font this machine lacks."""
    font, name = raw.FPDFTextObj_GetFont(text), ctypes.create_string_buffer(256)
    if raw.FPDFFont_GetIsEmbedded(font):
        return False
    raw.FPDFFont_GetBaseFontName(font, name, len(name))
    return not _LATIN_FONT.search(name.value) and _bounds(text, PdfMatrix()).width < 0.01


def _add_path(page: Page, path: Any, placement: Any) -> None:
    box = _bounds(path, placement)
    if min(box.width, box.height) <= THICKEST:
        if is_rule(box):
            page.rules.append(box)
        return
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, filled, stroked)
    count = raw.FPDFPath_CountSegments(path)
    is_shading = not stroked.value and count <= 5
    if count <= _MOST_SEGMENTS and not is_shading:
        for outline in _outlines(path, count, _matrix(path).multiply(placement)):
            add_outline(page, outline, bool(stroked.value))


def _outlines(path: Any, count: int, matrix: Any) -> Iterator[list[Point]]:
    """The path's stretches of straight segments."""
    x, y = ctypes.c_float(), ctypes.c_float()
    points: list[Point] = []
    for index in range(count):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        if raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
            if len(points) > 1:
                yield points
            points = []
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append(matrix.on_point(x.value, y.value))
    if len(points) > 1:
        yield points


def _matrix(item: Any) -> Any:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, matrix)
    return PdfMatrix.from_raw(matrix)


def _bounds(item: Any, placement: Any) -> Box:
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    raw.FPDFPageObj_GetBounds(item, left, bottom, right, top)
    x0, y0 = placement.on_point(left.value, top.value)
    x1, y1 = placement.on_point(right.value, bottom.value)
    return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
