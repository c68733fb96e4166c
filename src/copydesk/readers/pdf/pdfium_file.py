"""A PDF opened with PDFium."""

import logging
from typing import TYPE_CHECKING, Any

import pypdfium2
import pypdfium2.raw as raw

from copydesk.errors import DocumentError
from copydesk.readers.pdf.fields import add_fields
from copydesk.readers.pdf.file import damaged, needs_password
from copydesk.readers.pdf.page import Box, Page
from copydesk.readers.pdf.pdfium_annotations import add_annotations
from copydesk.readers.pdf.pdfium_drawings import Drawings
from copydesk.readers.pdf.pdfium_words import add_words

if TYPE_CHECKING:
    from PIL.Image import Image

_PAGES_PER_OPENING = 100  # PDFium keeps all that it has parsed, pictures too, until it closes

# With no handler, its advice on XFA forms would be printed.
logging.getLogger("pypdfium2").addHandler(logging.NullHandler())


class PdfiumFile:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._pdf = _open(data)
        self._has_layers = b"/OCProperties" in data
        self.page_count = len(self._pdf)

    def metadata(self, key: str) -> str:
        try:
            return str(self._pdf.get_metadata_value(key))
        except UnicodeDecodeError:
            return ""

    def warnings(self) -> list[str]:
        found = []
        if attached := self._pdf.count_attachments():
            found.append(f"the files attached to the PDF ({attached}) are not read")
        if self._pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
            found.append("the PDF is a dynamic XFA form, whose fields are not read")
        return found

    def page(self, index: int) -> Page:
        if index and index % _PAGES_PER_OPENING == 0:
            self._pdf.close()
            self._pdf = _open(self._data)
        try:
            source = self._pdf[index]
            left, bottom, right, top = source.get_bbox()
            page = Page(Box(left, -top, right, -bottom))
            drawings = Drawings(page, source, self._has_layers)
            fields = add_annotations(page, source, self._pdf.formenv, drawings.paint)
            page.skipped = drawings.skipped(read=add_words(page, source, drawings.paint))
        except pypdfium2.PdfiumError as error:
            raise damaged(error) from error
        add_fields(page, fields)
        source.close()
        return page

    def picture(self, index: int, longest_side: int) -> "Image":
        try:
            source = self._pdf[index]
            image: Image = source.render(longest_side / max(source.get_size())).to_pil()
        except (pypdfium2.PdfiumError, ValueError) as error:
            raise damaged(error) from error
        source.close()
        return image

    def close(self) -> None:
        self._pdf.close()


def _open(data: bytes) -> Any:
    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if b"/Encrypt" not in data:  # PDFium may still hold the code of an earlier file's error
            raise damaged(error) from error
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise needs_password() from error
        if error.err_code == raw.FPDF_ERR_SECURITY:
            raise DocumentError("encrypted", "the PDF is encrypted for certain readers") from error
        raise damaged(error) from error
    pdf.init_forms()
    return pdf
