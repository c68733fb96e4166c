"""HTML as Markdown: headings, paragraphs, lists, tables, quotations and code."""

import re

import lxml.etree
from lxml.html import HtmlElement

from copydesk.prose.escaping import fenced
from copydesk.prose.tables import markdown_table
from copydesk.readers.html.grid import is_data_table, table_rows

_UNSEEN = ("head", "script", "style", "template", "select", "iframe", "rt", "rp", "annotation")
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_BLOCK_TAGS = (
    "address article aside body caption center dd details dialog div dl dt fieldset figcaption "
    "figure footer form header hgroup hr html legend li main nav p section summary table tbody td "
    "text tfoot th thead tr"
)
_BLOCKS = frozenset(_BLOCK_TAGS.split())
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_SCRIPTS = {
    "sup": str.maketrans("0123456789+-−n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻ⁿ"),
    "sub": str.maketrans("0123456789+-−n", "₀₁₂₃₄₅₆₇₈₉₊₋₋ₙ"),
}
_SPACE = re.compile(r"\s+")
_ACTS_AS_MARKUP = re.compile(r"^(?=#{1,6}\s|```|~~~|[=-]{3,}$)", re.MULTILINE)


def to_markdown(root: HtmlElement) -> str:
    """All that a browser would show. Link targets and emphasis are left out. Changes the tree."""
    lxml.etree.strip_elements(root, *_UNSEEN, with_tail=False)
    for element in root.xpath("./*//*[@hidden or @style]"):
        if _is_hidden(element):
            element.drop_tree()
    spell_out_notation(root)
    return "\n\n".join(_blocks(root))


def spell_out_notation(root: HtmlElement) -> None:
    """Turn into text what only markup shows, so that 10<sup>3</sup> does not become 103."""
    for element in root.xpath(".//a[@href][string-length(.) < 3]"):
        if element.text_content().strip() in ("¶", "#", "§", "🔗") and "#" in element.get("href"):
            element.drop_tree()
    for element in root.xpath(".//math[@alttext]"):
        _replace(element, f"${element.get('alttext')}$")
    for element in root.xpath(".//sup | .//sub"):
        text = element.text_content().strip()
        if re.fullmatch(r"[-−+]?[0-9]+|[-−+n]", text):
            is_note = element.find(".//a") is not None or element.getparent().tag == "a"
            _replace(element, f"[{text}]" if is_note else text.translate(_SCRIPTS[element.tag]))


def _replace(element: HtmlElement, text: str) -> None:
    element.clear(keep_tail=True)
    element.text = text
    element.drop_tag()


def _is_hidden(element: HtmlElement) -> bool:
    if element.get("role") == "tabpanel" or element.get("hidden") == "until-found":
        return False  # a click away
    return element.get("hidden") is not None or bool(_HIDDEN_STYLE.search(element.get("style", "")))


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
        lines = (" ".join(line.split()) for line in "".join(self.pieces).split("\n"))
        if text := re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip():
            self.blocks.append(_ACTS_AS_MARKUP.sub(r"\\", text))
        self.pieces = []

    def _text(self, text: str | None) -> None:
        if text:
            self.pieces.append(_SPACE.sub(" ", text))

    def _element(self, element: HtmlElement) -> None:
        tag = element.tag
        if tag == "br":
            self.pieces.append("\n")
        elif tag in ("code", "del", "s", "strike") and _is_phrase(element):
            self._marked(element, "`" if tag == "code" else "~~")
        elif tag in _BLOCKS or tag in _STRUCTURES:
            self.end_paragraph()
            if tag in _STRUCTURES and not self._flat:
                self.blocks += filter(None, _STRUCTURES[tag](element))
            else:
                self.content(element)
                self.end_paragraph()
        else:
            self.content(element)

    def _marked(self, element: HtmlElement, mark: str) -> None:
        text = element.text_content()
        core = text.strip()
        self._text(text.replace(core, f"{mark}{core}{mark}") if core and mark not in core else text)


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
    number = _number(element.get("start"), 1)
    for child in element:
        if child.tag == "li":
            number = _number(child.get("value"), number)
            marker = f"{number}. " if element.tag == "ol" else "- "
            number += 1
        else:
            marker = "  " if items else ""
        blocks = _STRUCTURES.get(child.tag, _blocks)(child)
        if text := "".join(("\n" if _is_item(b) else "\n\n") + b for b in blocks).lstrip("\n"):
            items.append(marker + text.replace("\n", "\n" + " " * len(marker)))
    return ["\n".join(items)]


def _is_item(block: str) -> bool:
    return block.startswith(("- ", "1. "))


def _number(stated: str | None, default: int) -> int:
    return int(stated) if stated and stated.isdecimal() and len(stated) < 10 else default


def _table(element: HtmlElement) -> list[str]:
    if not is_data_table(element):
        return _blocks(element)
    table = markdown_table(table_rows(element, _line))
    # What remains is the caption, and any text that sloppy markup left between the cells.
    lxml.etree.strip_elements(element, "td", "th", with_tail=False)
    return [*_blocks(element), table]


_STRUCTURES = {
    **dict.fromkeys(_HEADINGS, _heading),
    **dict.fromkeys(("ul", "ol", "menu"), _list),
    **{"pre": _code, "blockquote": _quotation, "table": _table},
}
