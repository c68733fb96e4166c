"""The first reader of PDFs."""

from copydesk.readers.pdf.file import PagedFile
from copydesk.records.document import Document, Payload
from copydesk.settings import ReaderSettings


class PdfiumReader:
    """PDFium, with pdfplumber for a page from which it gets no legible text."""

    name = "pdfium"
    formats = frozenset({"pdf"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        from copydesk.readers.pdf.pdfium_file import PdfiumFile
        from copydesk.readers.pdf.reading import read_pages

        def open_second() -> PagedFile:
            from copydesk.readers.pdf.plumber_file import PlumberFile

            return PlumberFile(payload.data)

        return read_pages(PdfiumFile(payload.data), settings, open_second)
