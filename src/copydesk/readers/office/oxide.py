"""Word, PowerPoint and Excel files, old and new, through office_oxide."""

import re
import struct
import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from copydesk.errors import DocumentError
from copydesk.readers.office import assembly, blocks, inline
from copydesk.readers.office.blocks import Block
from copydesk.readers.office.doc_looks import OlderFormat, Styled, styled
from copydesk.readers.office.grid import Grid
from copydesk.readers.office.package import UNREAD_OBJECTS, Package
from copydesk.readers.office.ppt_places import by_place, slide_shapes, warnings_of_pictures
from copydesk.readers.office.properties import Properties, ole_properties
from copydesk.readers.tables import Span
from copydesk.readers.unseen import WHITE, blends_in, with_unseen
from copydesk.records.document import Document, Payload
from copydesk.settings import ReaderSettings

Node = dict[str, Any]  # a piece of office_oxide's intermediate representation

_STRUCK = re.compile(r"([^~\n]{10})~~([^~\n]+)~~")  # with the words before it
_TELLING = 12  # letters, enough to know a slide by
_MARGINS = [
    f"{pages}{side}" for side in ("header", "footer") for pages in ("first_page_", "", "even_page_")
]
# Bytes that betray what office_oxide passes over: a DOC stream's name, and two PPT records.
_UNREAD = {
    "\x03ObjInfo".encode("utf-16-le"): UNREAD_OBJECTS,
    bytes.fromhex("0100c30f18000000"): UNREAD_OBJECTS,
    bytes.fromhex("0000e12e1c000000"): "Comments were not read.",
}
# What a floating shape leaves in a DOC and in a DOCX file; white text may stand on it.
_SHAPES = (bytes.fromhex("0f0004f0"), b"word/document")


class OxideReader:
    name = "office_oxide"
    formats = frozenset({"docx", "pptx", "xlsx", "doc", "ppt", "xls"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        unread = [warning for mark, warning in _UNREAD.items() if mark in payload.data]
        data, hidden, title = (
            _styled(payload.data, unread) if file_format == "doc" else Styled(payload.data)
        )
        sections = _parse(data, file_format)["sections"]
        properties = _properties(data, file_format)._replace(shown_title=title)
        if file_format.startswith("ppt"):
            assembly.check_slides(len(sections), settings)
            roles = _Roles(payload.data, file_format)
            slides = [_slide(each, roles) for each in sections]
            roles.restore(slides)
            unseen: list[str] = []
            if file_format == "ppt":
                shapes = slide_shapes(payload.data)
                unread += warnings_of_pictures(shapes)
                slides = [
                    replace(each, body=by_place(each.body, shapes, unseen)) for each in slides
                ]
            return with_unseen(assembly.slides_document(slides, properties, unread), unseen)
        if file_format.startswith("xls"):
            sheets = list(assembly.counted(map(_sheet, sections), settings))
            return assembly.sheets_document(sheets, properties, _cuts(sheets))
        elements = [element for each in sections for element in each["elements"]]
        unseen = [] if any(mark in payload.data for mark in _SHAPES) else _white_text(elements)
        body = _blocks(elements)
        body = _Roles(data, file_format).applied(body)
        margins = [each[place] for each in sections for place in _MARGINS if each.get(place)]
        lines = [blocks.one_line(_blocks(margin["content"])) for margin in margins]
        return with_unseen(
            assembly.text_document(body, properties, lines, unread), [hidden, *unseen]
        )


class _Roles:
    """Which paragraphs of a DOC or PPT file are headings or list items, as anydoc tells it.

    office_oxide finds more of such a file's text, but guesses at headings and loses list numbers.
    """

    def __init__(self, data: bytes, file_format: str) -> None:
        self._by_text: dict[str, deque[Block]] = defaultdict(deque)
        self._all: list[Block] = []
        if file_format in ("doc", "ppt"):
            from copydesk.readers.office.anydoc_blocks import converted

            with suppress(DocumentError):  # then office_oxide's own guesses stand
                self._all = converted(data, file_format)
        self._struck = _STRUCK.findall("\n".join(blocks.one_line([b]) for b in self._all))
        for block in self._all:
            if not isinstance(block, blocks.Table):
                self._by_text[_comparable(block.text)].append(block)

    def restore(self, slides: list[assembly.Slide]) -> None:
        """Give what only anydoc found to the slide that has the text before it."""
        texts = [_comparable(s.title + blocks.one_line([*s.body, *s.notes])) for s in slides]
        titles = [_comparable(slide.title) for slide in slides]
        at, is_begun = 0, False
        for block in self._all if slides else ():
            key = _comparable(
                blocks.one_line([block]) if isinstance(block, blocks.Table) else block.text
            )
            later = range(at + is_begun, len(slides))
            if isinstance(block, blocks.Heading) and key in titles[later.start :]:
                at = titles.index(key, later.start)
            elif key not in texts[at]:
                holder = next((n for n in later if len(key) > _TELLING and key in texts[n]), None)
                if holder is not None:
                    at = holder
                elif not any(key in text for text in texts[at + 1 : at + 2]):
                    slides[at].body.append(block)
            is_begun = True

    def applied(self, found: list[Block]) -> list[Block]:
        return [self._with_role(block) for block in found]

    def _with_role(self, block: Block) -> Block:
        if isinstance(block, blocks.Table | blocks.Code) or not block.text:
            return block
        twins = self._by_text.get(_comparable(block.text))
        twin = twins.popleft() if twins else block
        if isinstance(twin, blocks.Table | blocks.Code):
            return block
        # Only anydoc knows what a style strikes out.
        text = twin.text if "~~" in twin.text and "~~" not in block.text else block.text
        for before, words in self._struck if "~~" not in text else ():
            text = text.replace(before + words, f"{before}~~{words}~~")
        if isinstance(twin, blocks.Heading):
            return replace(twin, text=text)
        return replace(twin, text=text, type=block.type)


def _comparable(text: str) -> str:
    return re.sub(r"\[\^\d+\]|\W", "", unicodedata.normalize("NFKC", text))


def _styled(data: bytes, warnings: list[str]) -> Styled:
    try:
        return styled(data)
    except OlderFormat:
        warnings.append(
            "The file is from Word 95 or earlier, so hidden text may have been read, and letters "
            "other than Western European ones are wrong. Save it as DOCX."
        )
    except (OSError, ValueError, IndexError, struct.error):
        warnings.append("The file's styles are damaged, so text that they hide may have been read.")
    return Styled(data)


def _parse(data: bytes, file_format: Any) -> Node:
    import office_oxide

    try:
        return office_oxide.Document.from_bytes(data, file_format).to_ir()
    except office_oxide.OfficeOxideError as error:
        if "encrypted" in str(error) or "password" in str(error):
            raise DocumentError("encrypted", "The file is protected by a password.") from error
        raise DocumentError("corrupt", f"Not a readable {file_format} file: {error}") from error


def _properties(data: bytes, file_format: str) -> Properties:
    """Not office_oxide's, which passes off the first line or a sheet's name as the title."""
    return Package(data).properties() if file_format.endswith("x") else ole_properties(data)


def _slide(section: Node, roles: _Roles) -> assembly.Slide:
    slide = assembly.titled_slide(_blocks(section["elements"]))
    slide.body = roles.applied(slide.body)
    slide.notes = _blocks(section.get("speaker_notes") or [])
    slide.is_hidden = bool(section.get("hidden"))
    return slide


def _sheet(section: Node) -> assembly.Sheet:
    tables = [element for element in section["elements"] if element["type"] == "table"]
    others = [element for element in section["elements"] if element["type"] != "table"]
    rows = (row for table in tables for row in _cells(table)[0])
    grid = Grid.of(map(blocks.one_line, row) for row in rows)
    name = section.get("title") or "Sheet"
    return assembly.Sheet(name, grid, _blocks(others), bool(section.get("hidden")))


def _cuts(sheets: list[assembly.Sheet]) -> list[str]:
    return [
        f"Only the first rows of sheet {sheet.name} were read."
        for sheet in sheets
        if "worksheet truncated at" in blocks.one_line(sheet.extras)
    ]


def _blocks(elements: Iterable[Node]) -> list[Block]:
    return [block for element in elements for block in _element(element)]


def _element(element: Node) -> list[Block]:
    content = element.get("content") or []
    match element["type"]:
        case "heading":
            return [
                blocks.Heading(_text(content), element["level"], inline.type_of(_runs(content)))
            ]
        case "paragraph":
            return [blocks.Paragraph(_text(content), inline.type_of(_runs(content)))]
        case "list":
            return list(_items(element, 0))
        case "table":
            return blocks.table(*_cells(element))
        case "image":
            return [blocks.Paragraph(inline.picture(element.get("alt_text")))]
        case "code_block":
            return [blocks.Code(str(content))]
        case "footnote" | "endnote" as kind:
            text, author = blocks.one_line(_blocks(content)), element.get("author")
            return blocks.comment(author, text) if author else blocks.labelled(kind.title(), text)
    return _blocks(content)


def _items(listing: Node, depth: int) -> Iterator[Block]:
    # Without a style, as in DOC files, bulleted lists claim to be ordered too.
    is_numbered = listing.get("ordered") and listing.get("style") not in (None, "bullet")
    for number, item in enumerate(listing["items"], listing.get("start_number") or 1):
        marker = f"{number}." if is_numbered else blocks.BULLET
        yield blocks.Item(blocks.one_line(_blocks(item["content"])), marker, depth)
        if item.get("nested"):
            yield from _items(item["nested"], depth + 1)


def _cells(table: Node) -> tuple[list[list[list[Block]]], list[Span]]:
    """The table's cells in place, with empty ones where a merged cell reaches."""
    rows, spans = [], []
    taken_until: dict[int, int] = {}
    for number, row in enumerate(table["rows"]):
        placed: list[list[Block]] = []
        for cell in row["cells"]:
            while taken_until.get(len(placed), 0) > number:
                placed.append([])
            bottom, right = number + cell["row_span"] - 1, len(placed) + cell["col_span"] - 1
            if (bottom, right) != (number, len(placed)):
                spans.append(Span(number, len(placed), bottom, right))
            for part in range(cell["col_span"]):
                taken_until[len(placed)] = number + cell["row_span"]
                placed.append([] if part else _blocks(cell["content"]))
        rows.append(placed)
    return rows, spans


def _white_text(elements: list[Node]) -> list[str]:
    """Take it out of the paragraphs that are not in a table and have no shading."""
    taken = []
    for element in elements:
        if element["type"] in ("paragraph", "heading") and not element.get("background_color"):
            for piece in element["content"]:
                is_white = blends_in(bytes(piece.get("color") or ()).hex(), WHITE)
                if is_white and not piece.get("highlight"):
                    taken.append(f" {piece['text']} ")
                    piece["text"] = " "
    return taken


def _text(content: list[Node]) -> str:
    return inline.markdown(_runs(content))


def _runs(content: list[Node]) -> list[inline.Run]:
    return [
        inline.Run(
            text=piece.get("text", "\n"),
            url=piece.get("hyperlink") or "",
            struck=bool(piece.get("strikethrough")),
            position=piece.get("vertical_align"),
            type=inline.Type((piece.get("font_size_half_pt") or 22) / 2, bool(piece.get("bold"))),
        )
        for piece in content
        if piece["type"] in ("text", "line_break")
    ]
