"""Word, PowerPoint and Excel files, old and new, through office_oxide."""

from collections.abc import Iterable, Iterator
from typing import Any

from copydesk.errors import DocumentError
from copydesk.readers.office import assembly, blocks, inline
from copydesk.readers.office.blocks import Block
from copydesk.readers.office.grid import Grid
from copydesk.readers.office.properties import believable
from copydesk.records.document import Document, Payload
from copydesk.settings import ReaderSettings

Node = dict[str, Any]  # a piece of office_oxide's intermediate representation

_MARGINS = [
    f"{pages}{side}" for side in ("header", "footer") for pages in ("first_page_", "", "even_page_")
]


class OxideReader:
    name = "office_oxide"
    formats = frozenset({"docx", "pptx", "xlsx", "doc", "ppt", "xls"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        tree = _parse(payload.data, file_format)
        sections, metadata = tree["sections"], tree["metadata"]
        # Its title may be just the first line or a sheet's name.
        is_guess = sections and metadata.get("title") == sections[0].get("title")
        properties = believable(
            None if is_guess else metadata.get("title"),
            metadata.get("modified"),
            metadata.get("created"),
        )
        if file_format.startswith("ppt"):
            assembly.check_slides(len(sections), settings)
            return assembly.slides_document([_slide(each) for each in sections], properties)
        if file_format.startswith("xls"):
            sheets = [_sheet(each) for each in sections]
            cells = sum(len(row) for sheet in sheets for row in sheet.grid.rows.values())
            assembly.check_cells(cells, settings)
            return assembly.sheets_document(sheets, properties, _cuts(sheets))
        body = _blocks(element for each in sections for element in each["elements"])
        margins = [each[place] for each in sections for place in _MARGINS if each.get(place)]
        lines = [blocks.one_line(_blocks(margin["content"])) for margin in margins]
        return assembly.text_document(body, properties, lines)


def _parse(data: bytes, file_format: Any) -> Node:
    import office_oxide

    try:
        with office_oxide.Document.from_bytes(data, file_format) as document:
            return document.to_ir()
    except office_oxide.OfficeOxideError as error:
        if "encrypted" in str(error) or "password" in str(error):
            raise DocumentError("encrypted", "it is protected by a password") from error
        raise DocumentError("corrupt", f"not a readable {file_format} file: {error}") from error


def _slide(section: Node) -> assembly.Slide:
    body = _blocks(section["elements"])
    title = body.pop(0).text if body and isinstance(body[0], blocks.Heading) else ""  # type: ignore[union-attr]
    notes = _blocks(section.get("speaker_notes") or [])
    return assembly.Slide(title, body, notes, bool(section.get("hidden")))


def _sheet(section: Node) -> assembly.Sheet:
    tables = [element for element in section["elements"] if element["type"] == "table"]
    others = [element for element in section["elements"] if element["type"] != "table"]
    rows = (row for table in tables for row in _cells(table))
    texts = ([blocks.one_line(cell) for cell in row] for row in rows)
    grid = Grid({n: {c: text for c, text in enumerate(row) if text} for n, row in enumerate(texts)})
    name = section.get("title") or "Sheet"
    return assembly.Sheet(name, grid, _blocks(others), bool(section.get("hidden")))


def _cuts(sheets: list[assembly.Sheet]) -> list[str]:
    return [
        f"office_oxide read only the first rows of sheet {sheet.name}"
        for sheet in sheets
        if "worksheet truncated at" in blocks.one_line(sheet.extras)
    ]


def _blocks(elements: Iterable[Node]) -> list[Block]:
    return [block for element in elements for block in _element(element)]


def _element(element: Node) -> list[Block]:
    content = element.get("content") or []
    match element["type"]:
        case "heading":
            return [blocks.Heading(_text(content), element["level"])]
        case "paragraph":
            return [blocks.Paragraph(_text(content))]
        case "list":
            return list(_items(element, 0))
        case "table":
            return blocks.table(_cells(element))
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


def _cells(table: Node) -> list[list[list[Block]]]:
    """The table's cells in place, with empty ones where a merged cell reaches."""
    rows = []
    taken_until: dict[int, int] = {}
    for number, row in enumerate(table["rows"]):
        placed: list[list[Block]] = []
        for cell in row["cells"]:
            while taken_until.get(len(placed), 0) > number:
                placed.append([])
            for part in range(cell["col_span"]):
                taken_until[len(placed)] = number + cell["row_span"]
                placed.append([] if part else _blocks(cell["content"]))
        rows.append(placed)
    return rows


def _text(content: list[Node]) -> str:
    return inline.markdown(
        inline.Run(
            inline.scripted(piece.get("text", "\n"), piece.get("vertical_align")),
            piece.get("hyperlink") or "",
            bool(piece.get("strikethrough")),
        )
        for piece in content
        if piece["type"] in ("text", "line_break")
    )
