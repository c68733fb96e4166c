"""Shapes, as Word, PowerPoint and Excel all draw them: text, tables, charts and SmartArt."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from copydesk.readers.numerals import numeral
from copydesk.readers.office import inline
from copydesk.readers.office.blocks import BULLET, Block, Item, Paragraph, one_line, table
from copydesk.readers.office.charts import chart_blocks
from copydesk.readers.office.equations import linear
from copydesk.readers.office.package import Element, Part, R, chosen, integer, local
from copydesk.readers.office.symbols import with_symbols
from copydesk.readers.tables import Span
from copydesk.readers.unseen import SMALLEST_POINTS

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_BULLET_KINDS = [A + name for name in ("buNone", "buAutoNum", "buChar", "buBlip")]
_NUMERALS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
}


class Shapes:
    """Reads the shapes of one part, in the order in which they are drawn."""

    def __init__(self, part: Part, with_chart_values: bool = True) -> None:
        self.part = part
        self.with_chart_values = with_chart_values

    def blocks(self, element: Element) -> list[Block]:
        match local(element):
            case "AlternateContent":
                return self.blocks(chosen(element))
            case "sp" | "pic" | "grpSp" | "graphicFrame" if self.is_hidden(element):
                self.part.package.unseen.append(" ".join(["", *element.itertext(), ""]))
                return []
            case "pic":
                self.part.package.warn_of_picture(element.find(f"{{*}}spPr/{A}xfrm/{A}ext"))
            case "txBody":
                return self.text(element)
            case "tbl":
                return table(
                    [self._row(row) for row in element.iterfind(f"{A}tr")], table_spans(element)
                )
            case "chart" if chart := self.part.follow(element.get(f"{R}id")):
                return chart_blocks(chart.parse(), self.with_chart_values)
            case "relIds" if data := self.part.follow(element.get(f"{R}dm")):
                return _diagram(data)
            case "nvPicPr" if len(element):
                return [Paragraph(inline.picture(element[0].get("descr")))]
            case "oleObj":
                self.part.package.warn_of_objects()
            case "spPr" | "style":
                return []
        return [block for child in element for block in self.blocks(child)]

    def is_hidden(self, shape: Element) -> bool:
        name = shape.find("*/{*}cNvPr")
        return name is not None and name.get("hidden") in ("1", "true")

    def text(self, body: Element, inherited: Sequence[Element] = ()) -> list[Block]:
        """`inherited` are the list styles of the layout and master, the nearest first."""
        styles = [*body.iterfind(f"{A}lstStyle"), *inherited]
        blocks: list[Block] = []
        counts: dict[int, int] = {}
        for paragraph in body.iterfind(f"{A}p"):
            if not (text := inline.markdown(self._runs(paragraph))):
                continue
            own = paragraph.find(f"{A}pPr")
            depth = 0 if own is None else integer(own.get("lvl"))
            levels = [own, *(style.find(f"{A}lvl{depth + 1}pPr") for style in styles)]
            marker = _marker(levels, depth, counts)
            blocks.append(Item(text, marker, depth) if marker else Paragraph(text))
        return blocks

    def _row(self, row: Element) -> list[list[Block]]:
        return [[] if _is_covered(cell) else self.blocks(cell) for cell in row.iterfind(f"{A}tc")]

    def _runs(self, paragraph: Element) -> Iterator[inline.Run]:
        for child in paragraph:
            match local(child):
                case "r" | "fld":
                    yield self._run(child)
                case "br":
                    yield inline.Run("\n")
                case "m":
                    yield inline.Run(linear(child))
                case "AlternateContent":
                    yield from self._runs(chosen(child))

    def _run(self, run: Element) -> inline.Run:
        text, style = run.findtext(f"{A}t") or "", run.find(f"{A}rPr")
        text = re.sub("_x000[ABD]_", "\n", text)
        if style is None:
            return inline.Run(text)
        if 0 < integer(style.get("sz")) / 100 < SMALLEST_POINTS:
            self.part.package.unseen.append(f" {text} ")
            return inline.Run(" ")
        shift = integer(style.get("baseline", "").rstrip("%"))
        position = None if not shift else "superscript" if shift > 0 else "subscript"
        if (font := style.find(f"{A}sym")) is not None:
            text = with_symbols(text, font.get("typeface"))
        link = style.find(f"{A}hlinkClick")
        url = "" if link is None else self.part.address(link)
        is_struck = style.get("strike", "noStrike") != "noStrike"
        return inline.Run(text, url, is_struck, position=position)


def table_spans(table: Element) -> list[Span]:
    spans = []
    for top, row in enumerate(table.iterfind(f"{A}tr")):
        for left, cell in enumerate(row.iterfind(f"{A}tc")):
            bottom = top + integer(cell.get("rowSpan"), 1) - 1
            right = left + integer(cell.get("gridSpan"), 1) - 1
            if (bottom, right) != (top, left) and not _is_covered(cell):
                spans.append(Span(top, left, bottom, right))
    return spans


def _is_covered(cell: Element) -> bool:
    return bool({cell.get("hMerge"), cell.get("vMerge")} & {"1", "true"})


def _marker(levels: list[Element | None], depth: int, counts: dict[int, int]) -> str:
    """A paragraph's bullet or number, or "". `counts` holds the last number at each depth."""
    found = (b for level in levels if level is not None for b in level.iterchildren(*_BULLET_KINDS))
    bullet = next(found, None)
    last = counts.get(depth, 0)
    for ended in [each for each in counts if each >= depth]:
        del counts[ended]
    if bullet is None or local(bullet) == "buNone":
        return ""
    if local(bullet) != "buAutoNum":
        return BULLET
    counts[depth] = last + 1
    scheme = bullet.get("type", "")
    number = numeral(last + integer(bullet.get("startAt"), 1), _NUMERALS.get(scheme[:7], "decimal"))
    if scheme.endswith("ParenBoth"):
        return f"({number})"
    return number + (")" if scheme.endswith("ParenR") else ".")


def _diagram(part: Part) -> list[Block]:
    """SmartArt as a list that keeps its hierarchy."""
    root, shapes = part.parse(), Shapes(part)
    texts = {
        point.get("modelId"): " ".join(one_line(shapes.text(t)) for t in point.iterfind("{*}t"))
        for point in root.iter("{*}pt")
    }
    children: dict[str, list[str]] = defaultdict(list)
    for link in sorted(root.iter("{*}cxn"), key=lambda link: integer(link.get("srcOrd"))):
        if link.get("type", "parOf") == "parOf":
            children[link.get("srcId")].append(link.get("destId"))
    below_another = {child for each in children.values() for child in each}
    tops_first = sorted(texts, key=below_another.__contains__)
    pending = [(point, 0) for point in reversed(tops_first)]
    items: list[Block] = []
    while pending:
        point, depth = pending.pop()
        if (text := texts.pop(point, None)) is not None:
            items += [Item(text, BULLET, depth)] if text else []
            pending += [(child, depth + bool(text)) for child in reversed(children[point])]
    return items
