"""What the reading of a PDF needs from the library that opens it."""

from typing import TYPE_CHECKING, Protocol

from copydesk.errors import DocumentError
from copydesk.readers.pdf.page import Page

if TYPE_CHECKING:
    from PIL.Image import Image


class PagedFile(Protocol):
    """An open file. Whatever fails in it raises `DocumentError`."""

    page_count: int

    def metadata(self, key: str) -> str:
        """An entry of a PDF's information dictionary, such as "Title"; "" if there is none."""

    def warnings(self) -> list[str]:
        """What the file holds outside its pages, and so is not read."""

    def page(self, index: int) -> Page: ...

    def picture(self, index: int, longest_side: int) -> "Image": ...

    def close(self) -> None: ...


def needs_password() -> DocumentError:
    return DocumentError(
        "encrypted", "the PDF is encrypted and needs a password; save a copy without one"
    )


def damaged(cause: BaseException) -> DocumentError:
    return DocumentError("corrupt", f"the PDF is damaged ({str(cause) or type(cause).__name__})")
