"""A PDF opened with PDFium."""

import logging
from itertools import islice
from typing import TYPE_CHECKING, Any

import pypdfium2
import pypdfium2.raw as raw

from copydesk.errors import DocumentError
from copydesk.readers.pdf.file import damaged, needs_password
from copydesk.readers.pdf.page import Box, Page, main_turn
from copydesk.readers.pdf.pdfium_annotations import add_annotations
from copydesk.readers.pdf.pdfium_drawings import add_drawings
from copydesk.readers.pdf.pdfium_text import Characters

if TYPE_CHECKING:
    from PIL.Image import Image

_PAGES_PER_OPENING = 100  # PDFium keeps all that it has parsed, pictures too, until it closes

# With no handler, its advice on XFA forms would be printed.
logging.getLogger("pypdfium2").addHandler(logging.NullHandler())


class PdfiumFile:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._pdf = _open(data)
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
            read = _add_words(page, source)
        except pypdfium2.PdfiumError as error:
            raise damaged(error) from error
        add_drawings(page, source, read)
        page.scanned = page.picture_share > 0.85 and _is_invisible(source)
        add_annotations(page, source, self._pdf.formenv)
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
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise needs_password() from error
        if error.err_code == raw.FPDF_ERR_SECURITY:
            raise DocumentError("encrypted", "the PDF is encrypted for certain readers") from error
        raise damaged(error) from error
    pdf.init_forms()
    return pdf


def _add_words(page: Page, source: Any) -> set[int]:
    """Returns the text objects that were read."""
    read = _read_words(page, source)
    upright = -main_turn(page.words) % 4 * 90
    if page.words and source.get_rotation() != upright:
        # PDFium sorts and spaces the characters of a line as the page is displayed.
        source.set_rotation(upright)
        return _read_words(page, source)
    return read


def _read_words(page: Page, source: Any) -> set[int]:
    text_page = source.get_textpage()
    characters = Characters(text_page)
    page.words = characters.words()
    page.unmapped_share = characters.unmapped_share
    text_page.close()
    return characters.text_objects


def _is_invisible(source: Any) -> bool:
    """Whether the text is a layer that OCR has put behind a scan."""
    texts = list(islice(source.get_objects([raw.FPDF_PAGEOBJ_TEXT]), 20))
    modes = [raw.FPDFTextObj_GetTextRenderMode(text) for text in texts]
    return modes.count(raw.FPDF_TEXTRENDERMODE_INVISIBLE) * 2 > len(modes)
