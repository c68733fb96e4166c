"""What anydoc finds in a file, as blocks. It runs wholly on this machine."""

from collections.abc import Iterable, Iterator
from typing import Any

import anydoc

from copydesk.errors import DocumentError
from copydesk.readers.numerals import numeral
from copydesk.readers.office import blocks, inline
from copydesk.readers.office.blocks import Block
from copydesk.readers.office.signals import SIGNAL, obeyed
from copydesk.readers.tables import Span

_NUMERALS = {
    "lower_alpha": "lowerLetter",
    "upper_alpha": "upperLetter",
    "lower_roman": "lowerRoman",
    "upper_roman": "upperRoman",
}


def converted(data: bytes, file_format: str, unseen: list[str] | None = None) -> list[Block]:
    """Text that is signalled as hidden is added to `unseen`."""
    parser: Any = "xlsx" if file_format == "xls" else file_format
    try:
        document = anydoc.to_document(data, parser)
        is_workbook = file_format in ("xls", "ods")
        return _Converter(document, is_workbook, [] if unseen is None else unseen).body()
    except anydoc.EncryptedError as error:
        raise DocumentError("encrypted", "The file is protected by a password.") from error
    except anydoc.ResourceLimitError as error:
        raise DocumentError("too_large", str(error)) from error
    except anydoc.ConvertError as error:
        raise DocumentError("corrupt", f"Not a readable {file_format} file: {error}") from error


def _spans(table: anydoc.Table) -> list[Span]:
    return [
        Span(top, left, top + cell.row_span - 1, left + cell.col_span - 1)
        for top, row in enumerate(table.grid)
        for left, slot in enumerate(row)
        if (cell := slot.cell) and cell.row_span * cell.col_span > 1
    ]


class _Converter:
    def __init__(self, document: anydoc.Document, is_workbook: bool, unseen: list[str]) -> None:
        self.unseen = unseen
        self.document, self.is_workbook = document, is_workbook
        self.marks = {note.id: f"[^{number}]" for number, note in enumerate(document.notes, 1)}

    def body(self) -> list[Block]:
        notes = [
            blocks.Paragraph(f"{self.marks[note.id]}: {blocks.one_line(self.blocks(note.blocks))}")
            for note in self.document.notes
        ]
        return [*self.blocks(self.document.blocks), *notes]

    def blocks(self, found: Iterable[anydoc.Block], depth: int = 0) -> list[Block]:
        return [block for each in found for block in self._block(each, depth)]

    def _block(self, block: anydoc.Block, depth: int) -> Iterable[Block]:
        if (listing := block.list) is not None:
            return self._items(listing, depth)
        if (table := block.table) is not None:
            cells = [[self.blocks(s.cell.blocks) if s.cell else [] for s in r] for r in table.grid]
            if self.is_workbook:
                rows = [list(map(blocks.one_line, row)) for row in cells]
                return [blocks.Table(rows, _spans(table))]
            return blocks.table(cells, _spans(table))
        if block.kind == "code_block":
            return [blocks.Code(SIGNAL.sub("", block.text or ""))]
        if block.kind == "math":
            return [blocks.Paragraph(f"${block.text}$")]
        if block.kind == "block_quote":
            return self.blocks(block.blocks or [], depth)
        runs = list(obeyed(self._runs(block.content or []), self.unseen))
        text = inline.markdown(runs)
        if block.level:
            return [blocks.Heading(text, block.level)]
        return [blocks.Paragraph(text, inline.type_of(runs))]

    def _items(self, listing: anydoc.List, depth: int) -> Iterator[Block]:
        for number, item in enumerate(listing.items, listing.start):
            marker = blocks.BULLET
            if listing.marker != "bullet":
                shown = numeral(number, _NUMERALS.get(listing.marker, "decimal"))
                marker = item.marker_label or f"{shown}."
            content = self.blocks(item.blocks, depth + 1)
            if content and isinstance(content[0], blocks.Paragraph):
                content[0] = blocks.Item(content[0].text, marker, depth, content[0].type)
            yield from content

    def _runs(self, pieces: Iterable[anydoc.Inline], url: str = "") -> Iterator[inline.Run]:
        for piece in pieces:
            match piece.kind:
                case "text":
                    is_struck = bool(piece.style and piece.style.strike)
                    set_in = inline.Type(is_bold=bool(piece.style and piece.style.bold))
                    yield inline.Run(piece.text or "", url, is_struck, type=set_in)
                case "link":
                    target = piece.target
                    address = target.value if target and target.kind != "anchor" else ""
                    yield from self._runs(piece.content or [], address)
                case "line_break":
                    yield inline.Run("\n")
                case "checkbox":
                    yield inline.Run("☒ " if piece.checked else "☐ ")
                case "math":
                    yield inline.Run(f"${piece.text}$", is_markup=True)
                case "note_ref":
                    yield inline.Run(self.marks.get(piece.note_id or "", ""), is_markup=True)
                case "image":
                    yield inline.Run(f" {inline.picture(piece.alt)} ", is_markup=True)
