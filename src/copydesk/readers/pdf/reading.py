"""A file read page by page, with a second library or OCR for the pages that need it."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from importlib.util import find_spec

from copydesk.errors import DocumentError
from copydesk.readers.pdf.file import PagedFile
from copydesk.readers.pdf.layout import laid_out
from copydesk.readers.pdf.legibility import (
    is_garbled,
    is_scan,
    unreadable_share,
)
from copydesk.readers.pdf.losses import Tally, pages_with_own, pictures_apart
from copydesk.readers.pdf.markdown import Writer
from copydesk.readers.pdf.page import Box, Page, on_the_paper
from copydesk.readers.pdf.stamps import date_of
from copydesk.readers.pdf.titles import title_of
from copydesk.records.document import Document, Segment
from copydesk.settings import ReaderSettings

_REMEDY = 'install OCR with `pip install ".[ocr]"` in the clone of copydesk'
_DAMAGED = "{pages} cannot be read: the file is damaged there"
_NEEDS_OCR = f"no readable text layer on {{pages}}; {_REMEDY}"
_NOTHING_FOUND = "OCR found no text on {pages}"
_UNSURE = "OCR could not make out some of the text on {pages}"
_LETTERS_LOST = "some characters on {pages} are lost: their font does not say what they are"
_MAY_LACK = "text may be missing from {pages}: it is set in a font that the file does not hold"
_HIDDEN = "text that cannot be seen on {pages} is left out: it is hidden, unpainted or painted over"
_PICTURES = "the pictures on {pages} are not read, nor any text in them"


def read_pages(
    file: PagedFile, settings: ReaderSettings, open_second: Callable[[], PagedFile] | None = None
) -> Document:
    """Read the file and close it."""
    with ExitStack() as stack:
        stack.callback(file.close)
        if file.page_count > settings.max_pages:
            raise DocumentError(
                "too_large",
                f"it has {file.page_count:,} pages, and the limit is {settings.max_pages:,} "
                "(readers.max_pages)",
            )
        pages = _Pages(file, open_second, stack)
        blocks = list(laid_out(map(pages.best, range(file.page_count))))
        if not any(blocks):
            raise pages.failure()
        writer = Writer(blocks, pages.scanned)
        texts = [writer.page(index) for index in range(file.page_count)]
        made = date_of(file.metadata("CreationDate")) or date_of(file.metadata("ModDate"))
        return Document(
            title=title_of(
                file.metadata("Title"), writer.largest_heading(), writer.lesser_headings()
            ),
            segments=[Segment(locator=f"p. {n}", text=t) for n, t in enumerate(texts, 1) if t],
            # The day on which paper was scanned is not the day of its text.
            date=None if 2 * len(pages.scanned) > file.page_count else made,
            warnings=pages.warnings(texts) + file.warnings(),
        )


class _Pages:
    """Gives the best reading of each page, and remembers what was lost."""

    def __init__(
        self, file: PagedFile, open_second: Callable[[], PagedFile] | None, stack: ExitStack
    ) -> None:
        self._file, self._open_second, self._stack = file, open_second, stack
        self._second: PagedFile | None = None
        self._losses: dict[str, list[int]] = defaultdict(list)
        self._pictures: dict[int, list[Box]] = {}
        self._tally = Tally()
        self.scanned: set[int] = set()

    def best(self, index: int) -> Page:
        try:
            page = self._text_layer(index)
            if any(char.isalnum() for word in page.hidden for char in word.text):
                self._losses[_HIDDEN].append(index)
            if is_garbled(page):
                page = self._recognised(index, Page(page.box))
            elif is_scan(page):
                page = self._recognised(index, page)
            else:
                if unreadable_share(page) > 0.02:
                    self._losses[_LETTERS_LOST].append(index)
                self._pictures[index] = pictures_apart(page)
        except DocumentError:
            self._losses[_DAMAGED].append(index)
            return Page(Box(0, 0, 1, 1))
        if page.scanned:
            self.scanned.add(index)
        page.words = list(on_the_paper(page))
        self._tally.add(page, index)
        return page

    def warnings(self, texts: list[str]) -> list[str]:
        """`texts` are the pages as they were written."""
        losses = self._losses | {_PICTURES: pages_with_own(self._pictures)}
        lost = self._tally.lost(texts)
        if lost:
            examples = ", ".join(f'"{word}"' for word in list(lost)[:5])
            losses[f"some words on {{pages}} were not read, such as {examples}"] = sorted(
                set(lost.values())
            )
        return [loss.format(pages=_named(indices)) for loss, indices in losses.items() if indices]

    def failure(self) -> DocumentError:
        """Why no page has text."""
        if _NEEDS_OCR in self._losses:
            return DocumentError("needs_ocr", f"it has no readable text layer; {_REMEDY}")
        if _DAMAGED in self._losses or not self._file.page_count:
            return DocumentError("corrupt", "it is damaged: no page with text can be read")
        hidden = ["what is hidden is not read"] if _HIDDEN in self._losses else []
        return DocumentError(
            "empty", "; ".join(["it holds no text", *hidden, *self._file.warnings()])
        )

    def _text_layer(self, index: int) -> Page:
        try:
            page = self._file.page(index)
        except DocumentError:
            if second := self._second_opinion(index):
                return second
            raise
        is_blank = not (page.words or page.pictures or page.hidden)
        if is_blank or is_garbled(page):
            return self._second_opinion(index) or page
        if page.skipped:
            second = self._second_opinion(index)
            if second is None:
                self._losses[_MAY_LACK].append(index)
            elif _letters(second) > _letters(page):
                return second
        return page

    def _second_opinion(self, index: int) -> Page | None:
        """The page as the second library reads it, if that gives legible text."""
        try:
            if self._open_second:
                open_second, self._open_second = self._open_second, None
                self._second = open_second()
                self._stack.callback(self._second.close)
            if not self._second or self._second.page_count != self._file.page_count:
                return None
            page = self._second.page(index)
        except DocumentError:
            return None  # the first library's result stands, and its loss is reported
        return page if page.words and not is_garbled(page) else None

    def _recognised(self, index: int, page: Page) -> Page:
        if find_spec("rapidocr") is None:
            self._losses[_NEEDS_OCR].append(index)
            return page
        try:
            from copydesk.readers.pdf.recognition import LONGEST_SIDE, recognise
        except ImportError as error:  # OpenCV needs system libraries that a server may lack
            self._losses[_NEEDS_OCR].append(index)
            self._losses[f"OCR cannot start for {{pages}} ({error.name})"].append(index)
            return page
        scan = recognise(self._file.picture(index, LONGEST_SIDE))
        if not scan.words and not page.words:
            self._losses[_NOTHING_FOUND].append(index)
        elif scan.unmapped_share > 0.1:
            self._losses[_UNSURE].append(index)
        scan.notes = page.notes
        # Where the picture adds nothing, the text layer has the exact letters.
        return scan if len(scan.text) > len(page.text) + 10 or not page.words else page


def _letters(page: Page) -> int:
    return sum(map(str.isalnum, page.text))


def _named(indices: list[int]) -> str:
    """Such as "pages 2, 5-7"."""
    runs: list[list[int]] = []
    for number in (index + 1 for index in indices):
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    listed = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in runs)
    return f"page {listed}" if len(indices) == 1 else f"pages {listed}"
