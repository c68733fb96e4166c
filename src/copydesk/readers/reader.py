"""The seam between copydesk and a file format."""

from typing import Protocol

from copydesk.records.document import Document, Payload
from copydesk.settings import ReaderSettings


class Reader(Protocol):
    """Turns the bytes of some formats into a `Document`. It runs in a worker process."""

    @property
    def name(self) -> str:
        """What `readers.prefer` calls it, such as "pdfplumber"."""

    @property
    def formats(self) -> frozenset[str]:
        """The formats that it reads, by their usual extension: "pdf", "docx"."""

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        """Read the document, or raise `DocumentError`.

        The title is "" and the date None where neither the file's metadata nor its layout gives
        one; they are then looked for in the text.
        """
