"""The second reader of PDFs."""

from copydesk.records.document import Document, Payload
from copydesk.settings import ReaderSettings


class PdfplumberReader:
    """Slower than PDFium, but with a parser of its own, so it fails on other files."""

    name = "pdfplumber"
    formats = frozenset({"pdf"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        from copydesk.readers.pdf.plumber_file import PlumberFile
        from copydesk.readers.pdf.reading import read_pages

        return read_pages(PlumberFile(payload.data), settings)
