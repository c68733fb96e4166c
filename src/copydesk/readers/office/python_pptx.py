"""Slides through python-pptx: titles, text, groups, tables, charts and notes."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from copydesk.readers.office import assembly, blocks, inline
from copydesk.readers.office.blocks import Block
from copydesk.records.document import Document, Payload
from copydesk.settings import ReaderSettings

_FURNITURE = ("SLIDE_NUMBER", "DATE", "FOOTER")


class PythonPptxReader:
    name = "python-pptx"
    formats = frozenset({"pptx"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        import pptx

        from copydesk.readers.office.package import Package, damage_reported

        with damage_reported("the file", KeyError, ValueError):
            deck = pptx.Presentation(io.BytesIO(payload.data))
        assembly.check_slides(len(deck.slides), settings)
        slides = [_slide(slide) for slide in deck.slides]
        return assembly.slides_document(slides, Package(payload.data).properties())


def _slide(source: Any) -> assembly.Slide:
    slide = assembly.titled_slide([*_shapes(source.shapes), *_attachments(source.part)])
    slide.is_hidden = source.element.get("show") in ("0", "false")
    if source.has_notes_slide and (frame := source.notes_slide.notes_text_frame) is not None:
        slide.notes = _text(frame)
    return slide


def _shapes(shapes: Iterable[Any]) -> Iterator[Block]:
    for shape in shapes:
        role = shape.placeholder_format.type.name if shape.is_placeholder else ""
        if hasattr(shape, "shapes"):
            yield from _shapes(shape.shapes)
        elif getattr(shape, "has_table", False):
            from copydesk.readers.office.drawing import table_spans

            rows = [list(row.cells) for row in shape.table.rows]
            yield from blocks.table(
                [[[] if cell.is_spanned else _text(cell.text_frame) for cell in r] for r in rows],
                table_spans(shape.element.find(".//{*}tbl")),
            )
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart_part)
        elif not shape.has_text_frame:
            for described in shape.element.iterfind("{*}nvPicPr/{*}cNvPr"):
                yield blocks.Paragraph(inline.picture(described.get("descr")))
        elif role.endswith("TITLE") and role != "SUBTITLE":
            yield blocks.Heading(blocks.one_line(_text(shape.text_frame)), 3)
        elif role not in _FURNITURE:
            yield from _text(shape.text_frame, is_list=role in ("BODY", "OBJECT"))


def _text(frame: Any, is_list: bool = False) -> list[Block]:
    found: list[Block] = []
    for paragraph in frame.paragraphs:
        text = inline.markdown([inline.Run(paragraph.text.replace("\v", "\n"))])
        found.append(
            blocks.Item(text, depth=paragraph.level) if is_list else blocks.Paragraph(text)
        )
    return found


def _chart(part: Any) -> list[Block]:
    """Not through python-pptx's chart objects, which refuse 3-D and other kinds."""
    from copydesk.readers.office.charts import chart_blocks
    from copydesk.readers.office.package import parse

    return chart_blocks(parse(part.blob, part.partname))


def _attachments(part: Any) -> Iterator[Block]:
    """SmartArt and comments, for which python-pptx has no objects."""
    from copydesk.readers.office.package import parse

    for link in part.rels.values():
        kind = link.reltype.rpartition("/")[2]
        if kind in ("diagramData", "comments"):
            root = parse(link.target_part.blob, link.target_ref)
            for paragraph in root.iter("{*}p", "{*}text"):
                text = inline.cell_markdown("".join(paragraph.itertext()).strip())
                yield from blocks.comment(None, text) if kind == "comments" else [blocks.Item(text)]
