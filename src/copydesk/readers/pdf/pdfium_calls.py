"""PDFium's functions that are called for every character or object of a page.

They take plain integers for pointers and keep the GIL, which makes a call twice as fast.
"""

import ctypes
from typing import Any

import pypdfium2.raw as raw

_POINTER, _INTEGER = ctypes.c_void_p, ctypes.c_int


def address_of(handle: Any) -> int:
    return ctypes.cast(handle, _POINTER).value or 0


def _plain(function: Any, result: Any, *more: Any) -> Any:
    return ctypes.cast(function, ctypes.PYFUNCTYPE(result, _POINTER, *more))


# Of a text page and a character's index.
code_point = _plain(raw.FPDFText_GetUnicode, ctypes.c_uint, _INTEGER)
text_object = _plain(raw.FPDFText_GetTextObject, _POINTER, _INTEGER)
char_box = _plain(raw.FPDFText_GetLooseCharBox, _INTEGER, _INTEGER, _POINTER)
char_matrix = _plain(raw.FPDFText_GetMatrix, _INTEGER, _INTEGER, _POINTER)
char_origin = _plain(raw.FPDFText_GetCharOrigin, _INTEGER, _INTEGER, _POINTER, _POINTER)
font_size = _plain(raw.FPDFText_GetFontSize, ctypes.c_double, _INTEGER)
is_unmapped = _plain(raw.FPDFText_HasUnicodeMapError, _INTEGER, _INTEGER)

# Of a page or a form, and an object's index.
page_object = _plain(raw.FPDFPage_GetObject, _POINTER, _INTEGER)
form_object = _plain(raw.FPDFFormObj_GetObject, _POINTER, ctypes.c_ulong)

# Of an object.
kind = _plain(raw.FPDFPageObj_GetType, _INTEGER)
font = _plain(raw.FPDFTextObj_GetFont, _POINTER)
render_mode = _plain(raw.FPDFTextObj_GetTextRenderMode, _INTEGER)
mark_count = _plain(raw.FPDFPageObj_CountMarks, _INTEGER)
mark = _plain(raw.FPDFPageObj_GetMark, _POINTER, ctypes.c_ulong)
mark_name = _plain(raw.FPDFPageObjMark_GetName, _INTEGER, _POINTER, ctypes.c_ulong, _POINTER)
member_count = _plain(raw.FPDFFormObj_CountObjects, _INTEGER)
matrix = _plain(raw.FPDFPageObj_GetMatrix, _INTEGER, _POINTER)
bounds = _plain(raw.FPDFPageObj_GetBounds, _INTEGER, *[_POINTER] * 4)
fill_colour = _plain(raw.FPDFPageObj_GetFillColor, _INTEGER, *[_POINTER] * 4)
stroke_colour = _plain(raw.FPDFPageObj_GetStrokeColor, _INTEGER, *[_POINTER] * 4)
draw_mode = _plain(raw.FPDFPath_GetDrawMode, _INTEGER, _POINTER, _POINTER)
set_active = _plain(raw.FPDFPageObj_SetIsActive, _INTEGER, _INTEGER)
clip = _plain(raw.FPDFPageObj_GetClipPath, _POINTER)

# Of a path, a clip or a segment.
segment_count = _plain(raw.FPDFPath_CountSegments, _INTEGER)
segment = _plain(raw.FPDFPath_GetPathSegment, _POINTER, _INTEGER)
segment_kind = _plain(raw.FPDFPathSegment_GetType, _INTEGER)
segment_point = _plain(raw.FPDFPathSegment_GetPoint, _INTEGER, _POINTER, _POINTER)
clip_count = _plain(raw.FPDFClipPath_CountPaths, _INTEGER)
clip_segment_count = _plain(raw.FPDFClipPath_CountPathSegments, _INTEGER, _INTEGER)
clip_segment = _plain(raw.FPDFClipPath_GetPathSegment, _POINTER, _INTEGER, _INTEGER)


class Results:
    """Room for the numbers that a function gives back, with the address of each."""

    def __init__(self, kind: Any, count: int) -> None:
        self.values = (kind * count)()
        first = ctypes.addressof(self.values)
        self.slots = tuple(first + index * ctypes.sizeof(kind) for index in range(count))
