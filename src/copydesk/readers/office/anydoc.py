"""OpenDocument, RTF and legacy Office files through anydoc, never with its hosted OCR."""

from copydesk.prose.escaping import unescape_markdown
from copydesk.readers.office import assembly
from copydesk.readers.office.blocks import Block, Heading, Table
from copydesk.readers.office.grid import Grid
from copydesk.readers.office.properties import ole_properties
from copydesk.records.document import Document, Payload
from copydesk.settings import ReaderSettings


class AnydocReader:
    name = "anydoc"
    formats = frozenset({"odt", "ods", "odp", "rtf", "doc", "ppt", "xls"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        from copydesk.readers.office import anydoc_blocks, opendocument, rtf

        if file_format == "rtf":
            return rtf.read_rtf(payload.data)
        if file_format.startswith("od"):
            return opendocument.read_opendocument(payload.data, file_format, settings)
        found = anydoc_blocks.converted(payload.data, file_format)
        properties = ole_properties(payload.data)
        if file_format == "xls":
            return assembly.sheets_document(assembly.counted(_sheets(found), settings), properties)
        # It does not tell where a slide ends, so a PPT file's locators are its headings too.
        return assembly.text_document(found, properties)


def _sheets(found: list[Block]) -> list[assembly.Sheet]:
    """anydoc names the sheets in headings, but only where there are several."""
    sheets = [assembly.Sheet("1")]
    for block in found:
        if isinstance(block, Heading):
            sheets.append(assembly.Sheet(unescape_markdown(block.text)))
        elif isinstance(block, Table) and not sheets[-1].grid.rows:
            sheets[-1].grid = Grid.of(block.rows, block.spans)
        else:
            sheets[-1].extras.append(block)
    return sheets
