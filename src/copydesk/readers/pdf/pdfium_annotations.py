"""The form values, comments and corrections of a page, from PDFium's annotations."""

import ctypes
import sys
from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as raw

from copydesk.readers.pdf.page import Box, Page, Strike
from copydesk.readers.pdf.paint import Paint, Patch
from copydesk.readers.pdf.rules import box_around
from copydesk.readers.pdf.ticks import TICKED, UNTICKED

_COMMENTS = (raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_HIGHLIGHT, raw.FPDF_ANNOT_CARET)
_COVERS = (
    raw.FPDF_ANNOT_SQUARE,
    raw.FPDF_ANNOT_CIRCLE,
    raw.FPDF_ANNOT_POLYGON,
    raw.FPDF_ANNOT_FREETEXT,
    raw.FPDF_ANNOT_STAMP,
    raw.FPDF_ANNOT_INK,
    raw.FPDF_ANNOT_HIGHLIGHT,
)
_UNSHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_MOST_WOBBLE = 8  # points, of a line that is drawn by hand
_TICK_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


def add_annotations(page: Page, pdfium_page: Any, form: Any, paint: Paint) -> list[tuple[Box, str]]:
    """Returns the values that are filled in, each with its place."""
    fields = []
    for index in range(raw.FPDFPage_GetAnnotCount(pdfium_page)):
        annotation = raw.FPDFPage_GetAnnot(pdfium_page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind != raw.FPDF_ANNOT_LINK and not raw.FPDFAnnot_GetFlags(annotation) & _UNSHOWN:
            if kind == raw.FPDF_ANNOT_WIDGET:
                fields.append((_box(annotation), _value(annotation, form)))
            elif kind == raw.FPDF_ANNOT_FREETEXT:
                fields.append((_box(annotation), _entry(annotation, b"Contents")))
            elif kind in _COMMENTS:
                page.notes.append(_entry(annotation, b"Contents"))
            if kind in _COVERS:
                paint.add(Patch(_box(annotation), order=sys.maxsize, is_annotation=True))
            page.strikes += _strikes(annotation, kind)
        raw.FPDFPage_CloseAnnot(annotation)
    return fields


def _strikes(annotation: Any, kind: int) -> Iterator[Strike]:
    if kind in (raw.FPDF_ANNOT_STRIKEOUT, raw.FPDF_ANNOT_REDACT):
        quad = raw.FS_QUADPOINTSF()
        count = raw.FPDFAnnot_CountAttachmentPoints(annotation)
        for index in range(count):
            raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
            xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
            yield Strike(Box(min(xs), -max(ys), max(xs), -min(ys)), is_meant=True)
        if not count:
            yield Strike(_box(annotation), is_meant=True)
    elif kind == raw.FPDF_ANNOT_LINE:
        ends = raw.FS_POINTF(), raw.FS_POINTF()
        if raw.FPDFAnnot_GetLine(annotation, *ends):
            yield from _hand_drawn(ends)
    elif kind == raw.FPDF_ANNOT_INK:
        for index in range(raw.FPDFAnnot_GetInkListCount(annotation)):
            length = raw.FPDFAnnot_GetInkListPath(annotation, index, None, 0)
            points = (raw.FS_POINTF * length)()
            if raw.FPDFAnnot_GetInkListPath(annotation, index, points, length):
                yield from _hand_drawn(points)


def _hand_drawn(points: Any) -> Iterator[Strike]:
    """The straight line that is meant, if the points are near to one."""
    box = box_around([(point.x, -point.y) for point in points])
    x, y = box.middle
    if box.height < min(_MOST_WOBBLE, box.width / 2):
        yield Strike(Box(box.left, y, box.right, y))
    elif box.width < min(_MOST_WOBBLE, box.height / 2):
        yield Strike(Box(x, box.top, x, box.bottom))


def _value(widget: Any, form: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    if kind in _TICK_BOXES:
        return TICKED if raw.FPDFAnnot_IsChecked(form, widget) else UNTICKED
    if kind in _CHOICES:
        chosen = [
            _string(raw.FPDFAnnot_GetOptionLabel, form, widget, index)
            for index in range(raw.FPDFAnnot_GetOptionCount(form, widget))
            if raw.FPDFAnnot_IsOptionSelected(form, widget, index)
        ]
        if chosen:
            return ", ".join(chosen)
    if kind == raw.FPDF_FORMFIELD_TEXTFIELD or kind in _CHOICES:
        return _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    # Merging files often leaves widgets that belong to no form.
    return _entry(widget, b"V") if kind < 0 and _entry(widget, b"FT") != "Btn" else ""


def _entry(annotation: Any, key: bytes) -> str:
    return _string(raw.FPDFAnnot_GetStringValue, annotation, key)


def _string(function: Any, *arguments: Any) -> str:
    length = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (length // 2))()
    function(*arguments, buffer, length)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")


def _box(annotation: Any) -> Box:
    rect = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rect)
    (left, right), (top, bottom) = (
        sorted([rect.left, rect.right]),
        sorted([-rect.top, -rect.bottom]),
    )
    return Box(left, top, right, bottom)
