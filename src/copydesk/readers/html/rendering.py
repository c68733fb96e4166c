"""HTML as Markdown: headings, paragraphs, lists, tables, quotations and code."""

import re
from collections.abc import Sequence

import lxml.etree
from lxml.html import HtmlElement

from copydesk.prose.escaping import fenced
from copydesk.prose.tables import markdown_table
from copydesk.readers.html.grid import is_data_table, table_rows
from copydesk.readers.html.looks import apply_looks
from copydesk.readers.html.notation import ITEM_MARK, spell_out_notation

_UNSEEN = (
    *("head", "script", "style", "template", "select", "datalist", "iframe", "video", "audio"),
    *("rt", "rp", "annotation"),
)
_BLOCK_TAGS = (
    "address article aside body caption center dd details dialog div dl dt fieldset figcaption "
    "figure footer form header hgroup hr html legend li main nav p section summary table tbody td "
    "text tfoot th thead tr"
)
_BLOCKS = frozenset(_BLOCK_TAGS.split())
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_ITEM = re.compile(r"- |1\. ")
_HEADING_LINE = re.compile(r"(?=.*[^\W\d])[^:~]{2,80}(?<![.,;!])")
# Neighbours that are both struck out take one pair of marks.
_STRUCK_IN_A_ROW = re.compile(r"~~[^\s~][^~\n]*~~(?: ?~~[^\s~][^~\n]*~~)+")
_BLANK_LINES = re.compile(r"\n\n\n+")
_ACTS_AS_MARKUP = re.compile(r"\n(?=#{1,6}\s|```|~~~|[=-]{3,}$)", re.MULTILINE)


def to_markdown(root: HtmlElement) -> str:
    """All that a browser would show. Link targets and emphasis are left out. Changes the tree."""
    prepare(root)
    return render(root)


def prepare(root: HtmlElement, linked_sheets: Sequence[str] | None = None) -> list[str]:
    """Put what styles and notation show into the tree's text. Returns the text that is hidden."""
    unseen = apply_looks(root, linked_sheets)
    spell_out_notation(root)
    return unseen


def render(root: HtmlElement) -> str:
    """The Markdown of a tree that is prepared, or of a part of one. Changes the tree."""
    lxml.etree.strip_elements(root, *_UNSEEN, with_tail=False)
    _bold_lines_as_headings(root)
    markdown = ITEM_MARK.sub(r"\1 ", "\n\n".join(_blocks(root)))
    return _STRUCK_IN_A_ROW.sub(lambda row: f"~~{row[0].replace('~~', '')}~~", markdown)


def _bold_lines_as_headings(root: HtmlElement) -> None:
    """Only on a page that has no headings below its title."""
    if root.xpath(".//h2 | .//h3 | .//h4"):
        return
    lines = ".//p[b or strong][count(*) = 1][not(ancestor::td or ancestor::li or .//br)]"
    bold = [p for p in root.xpath(lines) if p.text_content().strip() == p[0].text_content().strip()]
    for line in bold:
        following = line.getnext()
        is_short = _HEADING_LINE.fullmatch(" ".join(line.text_content().split()))
        if is_short and following is not None and following not in bold:
            line.tag = "h2"


def _blocks(element: HtmlElement) -> list[str]:
    writer = _Writer()
    writer.content(element)
    writer.end_paragraph()
    return writer.blocks


def _line(element: HtmlElement) -> str:
    writer = _Writer(flat=True)
    writer.content(element)
    return " ".join("".join(writer.pieces).split())


class _Writer:
    """Collects blocks; or, where `flat`, the pieces of one line for a cell or a heading."""

    def __init__(self, flat: bool = False) -> None:
        self.blocks: list[str] = []
        self.pieces: list[str] = []
        self._flat = flat

    def content(self, element: HtmlElement) -> None:
        self._text(element.text)
        for child in element:
            self._element(child)
            self._text(child.tail)

    def end_paragraph(self) -> None:
        if self._flat:
            self.pieces.append(" ")
            return
        if text := "".join(self.pieces).strip():
            text = "\n".join([" ".join(line.split()) for line in text.split("\n")])
            text = _BLANK_LINES.sub("\n\n", text)
            self.blocks.append(_ACTS_AS_MARKUP.sub(lambda _: "\n\\", f"\n{text}")[1:])
        self.pieces = []

    def _text(self, text: str | None) -> None:
        if text:
            self.pieces.append(text.replace("\n", " "))  # other white space goes as the line ends

    def _element(self, element: HtmlElement) -> None:
        tag = element.tag
        if tag == "br":
            self.pieces.append("\n")
        elif tag == "code" and _is_phrase(element):
            self._code(element)
        elif tag in _BLOCKS or tag in _STRUCTURES:
            self.end_paragraph()
            if tag in _STRUCTURES and not self._flat:
                self.blocks += filter(None, _STRUCTURES[tag](element))
            else:
                self.content(element)
                self.end_paragraph()
        else:
            self.content(element)

    def _code(self, element: HtmlElement) -> None:
        text = element.text_content()
        core = text.strip()
        self._text(text.replace(core, f"`{core}`") if core and "`" not in core else text)


def _is_phrase(element: HtmlElement) -> bool:
    return all(child.tag in ("span", "a", "b", "i", "em") for child in element.iterdescendants())


def _heading(element: HtmlElement) -> list[str]:
    text = _line(element)
    if len(text) > 300:  # its closing tag is missing
        return _blocks(element)
    return [f"{'#' * _HEADINGS[element.tag]} {text}"] if text else []


def _code(element: HtmlElement) -> list[str]:
    for line_break in element.iter("br"):
        line_break.tail = "\n" + (line_break.tail or "")
    code = element.text_content().strip("\n").rstrip()
    classes = " ".join(element.xpath("@class | code/@class"))
    language = re.search(r"\blang(?:uage)?-([\w+#]+)", classes)
    return [fenced(code, language[1] if language else "")] if code else []


def _quotation(element: HtmlElement) -> list[str]:
    text = "\n\n".join(_blocks(element))
    return ["\n".join(f"> {line}".rstrip() for line in text.split("\n"))] if text else []


def _list(element: HtmlElement) -> list[str]:
    if (element.text or "").strip() or any((child.tail or "").strip() for child in element):
        return _blocks(element)  # used only to indent
    items: list[str] = []
    number = 0
    for child in element:
        blocks = _STRUCTURES.get(child.tag, _blocks)(child)
        text = "".join(("\n" if _ITEM.match(b) else "\n\n") + b for b in blocks).lstrip("\n")
        number += child.tag == "li"
        if child.tag != "li":
            marker = "  " if items else ""
        elif stated := ITEM_MARK.match(text):
            # Markdown counts only in digits, so "b." stands behind a bullet.
            is_digits = stated[1][0].isdigit()
            marker = f"{stated[1]} " if is_digits else "- "
            text = text[stated.end() :].lstrip() if is_digits else text
        else:
            marker = f"{number}. " if element.tag == "ol" else "- "
        if text:
            items.append(marker + text.replace("\n", "\n" + " " * len(marker)))
    return ["\n".join(items)]


def _table(element: HtmlElement) -> list[str]:
    if not is_data_table(element):
        return _blocks(element)
    captions, rows = table_rows(element, _line)
    # What remains is the caption, and any text that sloppy markup left between the cells.
    lxml.etree.strip_elements(element, "td", "th", with_tail=False)
    return [*_blocks(element), *captions, markdown_table(rows)]


_STRUCTURES = {
    **dict.fromkeys(_HEADINGS, _heading),
    **dict.fromkeys(("ul", "ol", "menu"), _list),
    **{"pre": _code, "blockquote": _quotation, "table": _table},
}
