"""Apply an OpenDocument file's styles, to signal what anydoc would not report."""

import re
from collections.abc import Iterator

from copydesk.readers.office.package import Element, integer, local
from copydesk.readers.office.reading_order import Box, Placed, in_reading_order
from copydesk.readers.office.signals import signal
from copydesk.readers.unseen import SMALLEST_POINTS, WHITE, blends_in

_Settings = dict[str, str]  # a style's properties, by their names without a namespace

_FAMILIES = {
    **dict.fromkeys(("p", "h"), "paragraph"),
    **{"span": "text", "table-cell": "table-cell", "table": "table", "page": "drawing-page"},
    **{"section": "section", "table-row": "table-row"},
}
_POINTS = {"pt": 1, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "pc": 12, "px": 0.75}
_LENGTH = re.compile(rf"(-?\d*\.?\d+)({'|'.join(_POINTS)})")
_NOT_TEXT = ("annotation", "note-citation", "tracked-changes", "binary-data", "title", "desc")
_SIDES = ("width", "height")
_OPACITY = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}opacity"
_UNKNOWN = "unknown"


class Looks:
    def __init__(self, *roots: Element) -> None:
        """A later root's styles win over an earlier one's of the same name."""
        self._styles = {
            (_attribute(style, "family"), _attribute(style, "name")): style
            for root in roots
            for style in root.iter("{*}style", "{*}default-style")
        }
        self._resolved: dict[tuple[str, str], _Settings] = {}
        layouts = [each for root in roots for each in root.iter("{*}page-layout-properties")]
        self._has_backdrop = any(
            _attribute(layout, "background-color") not in ("", "transparent", "#ffffff")
            for layout in layouts
        ) or any(root.xpath("//@*[local-name()='run-through'][.='background']") for root in roots)
        size = [_points(_attribute(each, f"page-{side}")) for each in layouts for side in _SIDES]
        self._page = Box(0, 0, max(size[::2], default=0), max(size[1::2], default=0))

    def is_hidden(self, element: Element) -> bool:
        """Of a sheet or a slide."""
        style = self._of(element)
        return style.get("display") == "false" or style.get("visibility") == "hidden"

    def signal(self, body: Element, is_on_white: bool) -> None:
        """Put signals into the text. A slide's background is not known."""
        ground = WHITE if is_on_white and not self._has_backdrop else _UNKNOWN
        self._signal(body, self._style("paragraph", "") | {"background-color": ground}, False)

    def struck_cells(self, table: Element) -> Iterator[Element]:
        return (cell for cell in table.iter("{*}table-cell") if _is_struck(self._of(cell)))

    def strikes_on_condition(self, table: Element) -> bool:
        names = {_attribute(each, "apply-style-name") for each in table.iter("{*}condition")}
        return any(
            _is_struck(self._style(family, name))
            for (family, name), style in self._styles.items()
            if names
            and family == "table-cell"
            and (_attribute(style, "display-name") or name) in names
        )

    def arrange(self, page: Element) -> list[Element]:
        """Put a slide's shapes in reading order. Returns those out of sight, taken out."""
        placed = [Placed(box, shape) for shape in page if (box := _box(shape))]
        # An animation may lift a cover.
        is_still = not page.xpath(".//@*[local-name()='targetElement']")
        aside = [
            shape
            for at, (box, shape) in enumerate(placed)
            if (self._page.right and not box.overlaps(self._page))
            or (is_still and any(b.covers(box) and self._is_opaque(s) for b, s in placed[at + 1 :]))
        ]
        placed = [item for item in placed if "".join(item.content.itertext()).strip()]
        titles = [s for _, s in placed if _attribute(s, "class") == "title"]
        others = [item for item in placed if item.content not in (*aside, *titles)]
        for shape in reversed([*titles, *in_reading_order(others)]):
            page.insert(0, shape)
        for shape in aside:
            page.remove(shape)
        return aside

    def _is_opaque(self, shape: Element) -> bool:
        style = self._style("graphic", _attribute(shape, "style-name"))
        outlines = [_attribute(each, "type") for each in shape.iterfind("{*}enhanced-geometry")]
        is_square = local(shape) in ("rect", "frame") or outlines in (["rectangle"], ["ooxml-rect"])
        is_solid = style.get("fill") == "solid" and style.get("opacity", "100%") == "100%"
        return is_square and is_solid and not _is_switched_off(shape)

    def _signal(self, element: Element, inherited: _Settings, is_in_text: bool) -> None:
        name = local(element)
        if name in _NOT_TEXT:
            return
        look = inherited | self._of(element)
        if inherited.get("display") == "none" or _is_switched_off(element):
            look["display"] = "none"
        if "drawing" in element.tag:
            look["background-color"] = _UNKNOWN
        is_in_text = name in ("p", "h") or (is_in_text and "drawing" not in element.tag)
        mark = _signal_for(look) if is_in_text else ""
        if element.text and element.text.strip():
            element.text = _signalled(element.text, mark)
        for child in element:
            self._signal(child, look, is_in_text)
            if child.tail and child.tail.strip():
                child.tail = _signalled(child.tail, mark)

    def _of(self, element: Element) -> _Settings:
        family = _FAMILIES.get(local(element))
        name = family and _attribute(element, "style-name")
        return self._style(family, name) if family and name else {}

    def _style(self, family: str, name: str) -> _Settings:
        if (family, name) not in self._resolved:
            self._resolved[family, name] = {}  # ends a cycle of styles based on each other
            if (style := self._styles.get((family, name))) is not None:
                parent = _attribute(style, "parent-style-name")
                own = {key.rpartition("}")[2]: text for each in style for key, text in each.items()}
                if style.find(f"*[@{_OPACITY}]") is None:
                    own.pop("opacity", None)  # that of the text, not of the fill
                if own.pop("use-window-font-color", None) == "true":
                    own["color"] = _UNKNOWN
                if own.get("fill") == "solid" and family == "paragraph":
                    own["background-color"] = own.get("fill-color", _UNKNOWN)
                if own.get("background-color") == "transparent":
                    del own["background-color"]
                self._resolved[family, name] = (self._style(family, parent) if parent else {}) | own
        return self._resolved[family, name]


def picture_sizes(body: Element) -> Iterator[tuple[float, float]]:
    """In inches."""
    for picture in body.iter("{*}image"):
        width, height = (_points(_attribute(picture.getparent(), side)) for side in _SIDES)
        if next(picture.itersiblings(preceding=True), None) is None:  # else it is only a preview
            yield width / _POINTS["in"], height / _POINTS["in"]


def hidden_lines(table: Element, kind: str) -> list[range]:
    """The numbers of a sheet's hidden lines, from 0. `kind` is "row" or "column"."""
    found, number = [], 0
    for line in table.iter(f"{{*}}table-{kind}"):
        count = integer(_attribute(line, f"number-{kind}s-repeated"), 1)
        if _attribute(line, "visibility") in ("collapse", "filter"):
            found.append(range(number, number + count))
        number += count
    return found


def _signalled(text: str, mark: str) -> str:
    """After any leading space, which would otherwise no longer be collapsed."""
    bare = text.lstrip()
    return text[: len(text) - len(bare)] + mark + bare


def _signal_for(look: _Settings) -> str:
    points = _points(look.get("font-size", "")) or 12
    is_unseen = look.get("display") == "none" or points < SMALLEST_POINTS
    if is_unseen or blends_in(look.get("color"), look["background-color"]):
        return signal("hidden", points)
    shift = look.get("text-position", "0").partition(" ")[0]
    if re.fullmatch(r"-?[0.]*%?", shift):
        return signal(None, points)
    return signal("subscript" if shift.startswith(("sub", "-")) else "superscript", points)


def _is_struck(look: _Settings) -> bool:
    return look.get("text-line-through-style", "none") != "none"


def _is_switched_off(element: Element) -> bool:
    """A section, shape, field or paragraph that the file itself calls hidden."""
    if local(element) == "section" or "drawing" in element.tag:
        return (
            _attribute(element, "display") == "none" or _attribute(element, "is-hidden") == "true"
        )
    fields = (
        [element] if local(element) == "hidden-text" else element.findall("{*}hidden-paragraph")
    )
    return any(_attribute(each, "is-hidden") == "true" for each in fields)


def _box(shape: Element) -> Box | None:
    if local(shape) == "g":
        sides = list(zip(*filter(None, map(_box, shape)), strict=True))
        return Box(*map(min, sides[:2]), *map(max, sides[2:])) if sides else None
    if not _attribute(shape, "x") or local(shape) == "annotation":
        return None
    left, top, width, height = (_points(_attribute(shape, name)) for name in ("x", "y", *_SIDES))
    return Box(left, top, left + width, top + height)


def _points(length: str) -> float:
    found = _LENGTH.fullmatch(length)
    return float(found[1]) * _POINTS[found[2]] if found else 0


def _attribute(element: Element, name: str) -> str:
    return next((text for key, text in element.items() if key.endswith(f"}}{name}")), "")
