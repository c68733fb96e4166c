"""How a run of a Word file looks, once its styles are applied, and whether it can be seen."""

from functools import cached_property
from typing import NamedTuple

from copydesk.readers.office.package import Element, Part, integer, local
from copydesk.readers.office.word_styles import W, value
from copydesk.readers.unseen import SMALLEST_POINTS, WHITE, blends_in

OFF = (None, "0", "false", "off")
_USUAL_HALF_POINTS = 20
_TELLING = {
    W + name: name
    for name in (
        *("vanish", "strike", "dstrike", "b", "sz", "vertAlign"),
        *("color", "highlight", "rStyle"),
    )
}
_SHADING, _FONTS = f"{W}shd", f"{W}rFonts"
_HIGHLIGHTS = {"black": "000000", "white": WHITE}
_UNKNOWN = "unknown"

_Settings = dict[str, str]  # by the name of a run's property


class Look(NamedTuple):
    is_hidden: bool
    is_struck: bool
    is_bold: bool
    points: float
    position: str | None  # "superscript" or "subscript"
    font: str | None


class Looks:
    def __init__(self, main: Part, styles: Element | None) -> None:
        self._main = main
        found = [] if styles is None else styles.findall(f"{W}style[@{W}styleId]")
        self._styles = {style.get(f"{W}styleId"): style for style in found}
        defaults = (s for s in found if s.get(f"{W}type") == "paragraph" and s.get(f"{W}default"))
        self._usual_style = next((style.get(f"{W}styleId") for style in defaults), None)
        path = f"{W}docDefaults/{W}rPrDefault/{W}rPr"
        self._defaults = _settings(None if styles is None else styles.find(path))
        self._resolved: dict[str | None, _Settings] = {}

    def of_paragraph(self, paragraph: Element) -> _Settings:
        return self._defaults | self._style(value(paragraph, "pPr", "pStyle") or self._usual_style)

    def of_run(self, run: Element, inherited: _Settings) -> Look:
        own = _settings(next(run.iterchildren(f"{W}rPr"), None))
        found = inherited | self._style(own.get("rStyle")) | own
        points = integer(found.get("sz"), _USUAL_HALF_POINTS) / 2
        is_hidden = found.get("vanish") not in OFF or 0 < points < SMALLEST_POINTS
        return Look(
            is_hidden=is_hidden or self._blends_in(run, found),
            is_struck=found.get("strike") not in OFF or found.get("dstrike") not in OFF,
            is_bold=found.get("b") not in OFF,
            points=points,
            position=found.get("vertAlign"),
            font=own.get("font"),
        )

    def _style(self, style_id: str | None) -> _Settings:
        if style_id not in self._resolved:
            self._resolved[style_id] = {}  # ends a cycle of styles based on each other
            if (style := self._styles.get(style_id)) is not None:
                own = _settings(style.find(f"{W}pPr")) | _settings(style.find(f"{W}rPr"))
                self._resolved[style_id] = self._style(value(style, "basedOn")) | own
        return self._resolved[style_id]

    def _blends_in(self, run: Element, found: _Settings) -> bool:
        colour = found.get("color")
        if found.get("highlight", "none") != "none":
            return blends_in(colour, _HIGHLIGHTS.get(found["highlight"]))
        if "fill" in found:
            return blends_in(colour, found["fill"])
        return blends_in(colour, WHITE) and blends_in(colour, self._background(run))

    def _background(self, run: Element) -> str | None:
        for holder in run.iterancestors(f"{W}p", f"{W}tc", f"{W}tbl", f"{W}txbxContent"):
            if local(holder) == "txbxContent":
                return None
            if fill := _settings(holder.find(f"{holder.tag}Pr")).get("fill"):
                return fill
            if self._shades(value(holder, "tblPr", "tblStyle")):
                return None
        return None if self._has_backdrop else WHITE

    def _shades(self, style_id: str | None, depth: int = 0) -> bool:
        """Whether a table's style colours any of its cells."""
        style = self._styles.get(style_id)
        if style is None or depth > len(self._styles):
            return False
        has_own = style.find(f".//{_SHADING}") is not None
        return has_own or self._shades(value(style, "basedOn"), depth + 1)

    @cached_property
    def _has_backdrop(self) -> bool:
        """Whether a page colour, or a shape behind the text, might make white words show."""
        parts = [self._main, *self._main.related("header"), *self._main.related("footer")]
        behind = (
            "/*/*[local-name()='background'][not(@*[local-name()='color']='FFFFFF')]"
            " | //*[@behindDoc='1' or @behindDoc='true' or contains(@style, 'z-index:-')]"
        )
        return any(part.root.xpath(behind) for part in parts)


def _settings(properties: Element | None) -> _Settings:
    found = {}
    for each in () if properties is None else properties:
        if name := _TELLING.get(each.tag):
            found[name] = each.get(f"{W}val", "")
        elif each.tag == _FONTS:
            found["font"] = each.get(f"{W}ascii", "")
        elif each.tag == _SHADING and each.get(f"{W}val") not in ("clear", "nil", None):
            found["fill"] = _UNKNOWN  # a pattern
        elif each.tag == _SHADING and each.get(f"{W}fill", "auto") != "auto":
            found["fill"] = each.get(f"{W}fill")
    return found
