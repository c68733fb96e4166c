"""The first reader of PDFs, on PDFium."""

from copydesk.errors import DocumentError
from copydesk.records.document import Document, Payload, Segment
from copydesk.settings import ReaderSettings


class PdfiumReader:
    name = "pdfium"
    formats = frozenset({"pdf"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        import pypdfium2

        try:
            pdf = pypdfium2.PdfDocument(payload.data)
        except pypdfium2.PdfiumError as error:
            if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
                raise DocumentError("encrypted", "the PDF needs a password") from error
            raise DocumentError("corrupt", "the PDF is damaged") from error
        with pdf:
            if len(pdf) > settings.max_pages:
                raise DocumentError("too_large", f"the PDF has {len(pdf)} pages")
            texts = [page.get_textpage().get_text_range().replace("\ufffe", "") for page in pdf]
        if not any(text.strip() for text in texts):
            raise DocumentError("needs_ocr", "the PDF has no text layer")
        segments = [
            Segment(locator=f"p. {number}", text=" ".join(text.split()))
            for number, text in enumerate(texts, 1)
        ]
        return Document(title="", segments=segments)
