"""Blocks put together as a `Document`, alike whichever reader found them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from copydesk.errors import DocumentError
from copydesk.prose.escaping import escape_markdown
from copydesk.prose.withdrawn import HIDDEN_SHEET, HIDDEN_SLIDE, standing_text
from copydesk.prose.words import shorten
from copydesk.readers.headings import plain_text, split_at_headings
from copydesk.readers.office.blocks import (
    Block,
    Heading,
    Paragraph,
    one_line,
    render,
    with_initials_joined,
)
from copydesk.readers.office.bold_headings import with_bold_headings
from copydesk.readers.office.grid import Grid, lay_out
from copydesk.readers.office.properties import Properties
from copydesk.readers.titles import names_a_section
from copydesk.records.document import Document, Segment
from copydesk.settings import ReaderSettings

_LONGEST_TITLE = 200
# "Page 2 of 9", with or without its numbers.
_PAGE_LABEL = re.compile(r"(?:\W|\b(?:\d{1,3}|page|seite|p[aá]gina|of|von|sur|de|di)\b)*+", re.I)


@dataclass
class Slide:
    title: str = ""
    body: list[Block] = field(default_factory=list)
    notes: list[Block] = field(default_factory=list)
    is_hidden: bool = False


@dataclass
class Sheet:
    name: str
    grid: Grid = field(default_factory=Grid)
    extras: list[Block] = field(default_factory=list)  # shapes, charts and comments
    is_hidden: bool = False


def titled_slide(blocks: list[Block]) -> Slide:
    """A slide whose title is the first heading among the blocks, wherever that stands."""
    title = next((block for block in blocks if isinstance(block, Heading)), None)
    return Slide(title.text if title else "", [block for block in blocks if block is not title])


def text_document(
    body: Sequence[Block],
    properties: Properties,
    margins: Iterable[str] = (),
    warnings: Iterable[str] = (),
) -> Document:
    """`margins` are the lines of the page headers and footers; each is given once."""
    body, large_title = with_bold_headings(with_initials_joined(body))
    segments = split_at_headings(render(body))
    if lines := [line for line in dict.fromkeys(margins) if not _PAGE_LABEL.fullmatch(line)]:
        segments.append(Segment(locator="header and footer", text="\n\n".join(lines)))
    return _document(segments, properties, properties.shown_title or large_title, warnings)


def slides_document(
    slides: Sequence[Slide], properties: Properties, warnings: Iterable[str] = ()
) -> Document:
    segments = []
    for number, slide in enumerate(slides, 1):
        notes = [Paragraph("Notes:"), *slide.notes] if one_line(slide.notes) else []
        title = f"{slide.title} {HIDDEN_SLIDE}" if slide.is_hidden else slide.title
        if text := render([Heading(title, 2), *slide.body, *notes]):
            segments.append(Segment(locator=f"slide {number}", text=text))
    first = next((slide for slide in slides if not slide.is_hidden), Slide())
    opening = first.title or _opening(first.body)
    return _document(segments, properties, opening, warnings)


def sheets_document(
    sheets: Iterable[Sheet], properties: Properties, warnings: Iterable[str] = ()
) -> Document:
    segments: list[Segment] = []
    opening: str | None = None
    for sheet in sheets:
        cells = lay_out(sheet.grid)
        if text := render([*cells, *sheet.extras]):
            if opening is None and not sheet.is_hidden:
                opening = _opening(cells)
            name = " ".join(sheet.name.split())
            mark = f" {HIDDEN_SHEET}" if sheet.is_hidden else ""
            heading = f"## {escape_markdown(name)}{mark}"
            segments.append(Segment(locator=f"sheet {name}", text=f"{heading}\n\n{text}"))
    return _document(segments, properties, opening or "", warnings)


def check_slides(count: int, settings: ReaderSettings) -> None:
    if count > settings.max_pages:
        raise DocumentError(
            "too_large",
            f"It has {count:,} slides, and readers.max_pages is {settings.max_pages:,}.",
        )


def check_cells(count: int, settings: ReaderSettings) -> None:
    if count > settings.max_cells:
        raise DocumentError(
            "too_large", f"It has more cells than readers.max_cells ({settings.max_cells:,})."
        )


def counted(sheets: Iterable[Sheet], settings: ReaderSettings) -> Iterator[Sheet]:
    """The sheets, until they have too many cells."""
    count = 0
    for sheet in sheets:
        count += sum(map(len, sheet.grid.rows.values()))
        check_cells(count, settings)
        yield sheet


def _opening(blocks: Sequence[Block]) -> str:
    first = blocks[:1]
    text = one_line(first) if first and isinstance(first[0], Paragraph | Heading) else ""
    is_title = len(text) <= _LONGEST_TITLE and any(map(str.isalpha, text))
    return text if is_title and not text.startswith("Image: ") else ""


def _document(
    segments: list[Segment], properties: Properties, opening: str, warnings: Iterable[str]
) -> Document:
    shown = plain_text(standing_text(opening))
    is_wrong = shown and names_a_section(properties.title, segments)
    return Document(
        title=shorten(shown if is_wrong else properties.title or shown, _LONGEST_TITLE),
        segments=segments,
        date=properties.date,
        warnings=list(dict.fromkeys(warnings)),
    )
