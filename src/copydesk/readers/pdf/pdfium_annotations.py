"""The form values and comments of a page, from PDFium's annotations."""

import ctypes
from typing import Any

import pypdfium2.raw as raw

from copydesk.readers.pdf.fields import TICKED, UNTICKED, add_fields
from copydesk.readers.pdf.page import Box, Page

_COMMENTS = (raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_HIGHLIGHT)
_TICK_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


def add_annotations(page: Page, pdfium_page: Any, form: Any) -> None:
    fields = []
    for index in range(raw.FPDFPage_GetAnnotCount(pdfium_page)):
        annotation = raw.FPDFPage_GetAnnot(pdfium_page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if not raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
            if kind == raw.FPDF_ANNOT_WIDGET:
                fields.append((_box(annotation), _value(annotation, form)))
            elif kind == raw.FPDF_ANNOT_FREETEXT:
                fields.append((_box(annotation), _entry(annotation, b"Contents")))
            elif kind in _COMMENTS:
                page.notes.append(_entry(annotation, b"Contents"))
        raw.FPDFPage_CloseAnnot(annotation)
    add_fields(page, fields)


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
