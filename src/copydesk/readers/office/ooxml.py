"""DOCX, PPTX and XLSX files, straight from their XML."""

from copydesk.records.document import Document, Payload
from copydesk.settings import ReaderSettings


class OoxmlReader:
    name = "ooxml"
    formats = frozenset({"docx", "pptx", "xlsx"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        from copydesk.readers.office import package, sheets, slides, word

        opened = package.Package(payload.data)
        if file_format == "docx":
            return word.read_word(opened)
        if file_format == "pptx":
            return slides.read_slides(opened, settings)
        return sheets.read_sheets(opened, settings)
