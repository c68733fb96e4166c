"""DOCX, PPTX and XLSX files, straight from their XML."""

from copydesk.readers.unseen import with_unseen
from copydesk.records.document import Document, Payload
from copydesk.settings import ReaderSettings


class OoxmlReader:
    name = "ooxml"
    formats = frozenset({"docx", "pptx", "xlsx"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        from copydesk.readers.office.package import Package

        package = Package(payload.data)
        if file_format == "docx":
            from copydesk.readers.office.word import read_word

            document = read_word(package)
        elif file_format == "pptx":
            from copydesk.readers.office.slides import read_slides

            document = read_slides(package, settings)
        else:
            from copydesk.readers.office.sheets import read_sheets

            document = read_sheets(package, settings)
        return with_unseen(document, package.unseen)
