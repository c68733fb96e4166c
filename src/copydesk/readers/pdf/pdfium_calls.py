"""PDFium's functions that are called for every character or object of a page.

They keep the GIL and convert no arguments, which makes a call several times as fast. They return
addresses as integers, and each must go through `pointer` before it is passed on: a bare integer
would be cut to 32 bits.
"""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from typing import Any, NewType, Protocol

import pypdfium2.raw as raw

Pointer = NewType("Pointer", object)
_ADDRESS, _INTEGER = ctypes.c_void_p, ctypes.c_int


class _Function(Protocol):
    def __call__(self, subject: Pointer, /, *more: Pointer | int) -> Any: ...


pointer: Callable[[int], Pointer] = _ADDRESS.from_param  # type: ignore[assignment]


def pointer_to(handle: Any) -> Pointer:
    return pointer(ctypes.cast(handle, _ADDRESS).value or 0)


def _plain(function: Any, result: Any, *arguments: Any) -> _Function:
    """`arguments` are their types, which are needed only where a number is no `int` in C."""
    plain = ctypes.cast(function, ctypes.PYFUNCTYPE(result))
    plain.argtypes = arguments or None  # type: ignore[assignment]
    return plain


# Of a text page and a character's index.
code_point = _plain(raw.FPDFText_GetUnicode, ctypes.c_uint)
_text_object = _plain(raw.FPDFText_GetTextObject, _ADDRESS)
_char_box = _plain(raw.FPDFText_GetLooseCharBox, _INTEGER)
char_matrix = _plain(raw.FPDFText_GetMatrix, _INTEGER)
char_origin = _plain(raw.FPDFText_GetCharOrigin, _INTEGER)
font_size = _plain(raw.FPDFText_GetFontSize, ctypes.c_double)
is_unmapped = _plain(raw.FPDFText_HasUnicodeMapError, _INTEGER)

# Of a page or a form, and an object's index.
page_object = _plain(raw.FPDFPage_GetObject, _ADDRESS)
form_object = _plain(raw.FPDFFormObj_GetObject, _ADDRESS, _ADDRESS, ctypes.c_ulong)

# Of an object.
kind = _plain(raw.FPDFPageObj_GetType, _INTEGER)
font = _plain(raw.FPDFTextObj_GetFont, _ADDRESS)
render_mode = _plain(raw.FPDFTextObj_GetTextRenderMode, _INTEGER)
mark_count = _plain(raw.FPDFPageObj_CountMarks, _INTEGER)
mark = _plain(raw.FPDFPageObj_GetMark, _ADDRESS, _ADDRESS, ctypes.c_ulong)
mark_name = _plain(
    raw.FPDFPageObjMark_GetName, _INTEGER, _ADDRESS, _ADDRESS, ctypes.c_ulong, _ADDRESS
)
member_count = _plain(raw.FPDFFormObj_CountObjects, _INTEGER)
matrix = _plain(raw.FPDFPageObj_GetMatrix, _INTEGER)
bounds = _plain(raw.FPDFPageObj_GetBounds, _INTEGER)
fill_colour = _plain(raw.FPDFPageObj_GetFillColor, _INTEGER)
stroke_colour = _plain(raw.FPDFPageObj_GetStrokeColor, _INTEGER)
draw_mode = _plain(raw.FPDFPath_GetDrawMode, _INTEGER)
set_active = _plain(raw.FPDFPageObj_SetIsActive, _INTEGER)
clip = _plain(raw.FPDFPageObj_GetClipPath, _ADDRESS)

# Of a path, a clip or a segment.
segment_count = _plain(raw.FPDFPath_CountSegments, _INTEGER)
segment = _plain(raw.FPDFPath_GetPathSegment, _ADDRESS)
segment_kind = _plain(raw.FPDFPathSegment_GetType, _INTEGER)
segment_point = _plain(raw.FPDFPathSegment_GetPoint, _INTEGER)
clip_count = _plain(raw.FPDFClipPath_CountPaths, _INTEGER)
clip_segment_count = _plain(raw.FPDFClipPath_CountPathSegments, _INTEGER)
clip_segment = _plain(raw.FPDFClipPath_GetPathSegment, _ADDRESS)


class Results:
    """Room for the numbers that a function gives back, with a pointer to each, or to each group."""

    def __init__(self, kind: Any, count: int, group: int = 1) -> None:
        self.values = (kind * (count * group))()
        first = ctypes.addressof(self.values)
        addresses = range(first, first + ctypes.sizeof(self.values), group * ctypes.sizeof(kind))
        self.slots = tuple(map(pointer, addresses))


def stretches(text_page: Pointer, count: int, stride: int) -> Iterator[tuple[int, int, int]]:
    """Each stretch of characters that one text object draws: the object, the start and the end.

    Within a stretch, only every `stride`th character is asked for its object.
    """
    start = 0
    while start < count:
        found = _text_object(text_page, start)
        end = start + 1
        if found:  # else PDFium has made up a space or a line break
            while end + stride <= count and _text_object(text_page, end + stride - 1) == found:
                end += stride
            while end < count and _text_object(text_page, end) == found:
                end += 1
            yield found, start, end
        start = end


_BOXES = Results(ctypes.c_float, 1024, group=4)  # shared, as PDFium serves only one thread


def char_boxes(text_page: Pointer, count: int) -> Sequence[float]:
    """The left, top, right and bottom of each character in turn."""
    sides = bytearray()
    for first in range(0, count, len(_BOXES.slots)):
        list(map(_char_box, repeat(text_page), range(first, count), _BOXES.slots))
        sides += _BOXES.values
        ctypes.memset(_BOXES.values, 0, ctypes.sizeof(_BOXES.values))
    return memoryview(sides).cast("f")[: 4 * count]
