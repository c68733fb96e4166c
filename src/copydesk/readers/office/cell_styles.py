"""What a cell's style does in an XLSX file: its number format, and whether its text stands."""

from typing import NamedTuple

from copydesk.readers.office.number_formats import BUILT_IN
from copydesk.readers.office.package import Element, Part, integer
from copydesk.readers.unseen import SMALLEST_POINTS, WHITE, blends_in

BLANK_FORMAT = ";;;"
_WHITE_INDEXES = ("1", "9")


class CellStyle(NamedTuple):
    code: str = "General"
    is_struck: bool = False
    blends_in: bool = False  # its text has the colour of its fill


def cell_styles(workbook: Part) -> dict[str, CellStyle]:
    """By the style's index as cells write it."""
    part = workbook.first("styles")
    if part is None:
        return {}
    root = part.root
    own = root.iterfind("{*}numFmts/{*}numFmt")
    codes = BUILT_IN | {integer(each.get("numFmtId")): each.get("formatCode") for each in own}
    fonts = dict(enumerate(root.iterfind("{*}fonts/{*}font")))
    struck = {index for index, font in fonts.items() if is_struck(font)}
    inks = {index: _colour(font.find("{*}color")) for index, font in fonts.items()}
    sizes = {index: font.find("{*}sz") for index, font in fonts.items()}
    tiny = {index for index, size in sizes.items() if size is not None and _is_tiny(size)}
    fills = dict(enumerate(map(_fill, root.iterfind("{*}fills/{*}fill"))))
    styles = {}
    for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        font = integer(style.get("fontId"))
        ink, fill = inks.get(font), fills.get(integer(style.get("fillId")))
        code = codes.get(integer(style.get("numFmtId"))) or "General"
        styles[str(index)] = CellStyle(
            code=BLANK_FORMAT if font in tiny else code,
            is_struck=font in struck,
            blends_in=blends_in(ink, fill) or (ink is not None and ink == fill),
        )
    return styles


def striking_conditions(workbook: Part) -> set[str]:
    """The indexes of the conditional formats that strike text out or blank it."""
    part = workbook.first("styles")
    formats = part.root.iterfind("{*}dxfs/{*}dxf") if part else ()
    blanking = f"{{*}}numFmt[@formatCode='{BLANK_FORMAT}']"
    return {
        str(index)
        for index, each in enumerate(formats)
        if is_struck(each.find("{*}font")) or each.find(blanking) is not None
    }


def is_struck(font: Element | None) -> bool:
    strike = None if font is None else font.find("{*}strike")
    return strike is not None and strike.get("val") not in ("0", "false")


def _is_tiny(size: Element) -> bool:
    return 0 < float(size.get("val") or 0) < SMALLEST_POINTS


def _fill(fill: Element) -> str | None:
    pattern = fill.find("{*}patternFill")
    kind = None if pattern is None else pattern.get("patternType", "none")
    if kind == "solid":
        return _colour(pattern.find("{*}fgColor"))
    return WHITE if kind == "none" else None


def _colour(colour: Element | None) -> str | None:
    """In hexadecimal digits, or else a name that is the same for the same colour."""
    if colour is None or colour.get("auto"):
        return None
    is_plain = not float(colour.get("tint") or 0)
    if is_plain and (colour.get("theme") == "0" or colour.get("indexed") in _WHITE_INDEXES):
        return WHITE
    return str(colour.get("rgb")) if is_plain and colour.get("rgb") else str(sorted(colour.items()))
