"""The reader of image files, which needs the extra `ocr`."""

from copydesk.records.document import Document, Payload
from copydesk.settings import ReaderSettings


class ImageReader:
    """Reads a picture as a scanned page, and a TIFF as so many pages as it has."""

    name = "ocr"
    formats = frozenset({"png", "jpg", "tiff", "bmp", "webp", "gif"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        from copydesk.readers.pdf.image_file import ImageFile
        from copydesk.readers.pdf.reading import read_pages

        return read_pages(ImageFile(payload.data), settings)
