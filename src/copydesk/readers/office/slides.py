"""A PPTX file's slides, with their notes and comments."""

from copydesk.errors import DocumentError
from copydesk.readers.office import assembly
from copydesk.readers.office.blocks import Block, comment, one_line
from copydesk.readers.office.drawing import Shapes
from copydesk.readers.office.inline import cell_markdown
from copydesk.readers.office.package import Package, Part, R, integer
from copydesk.readers.office.reading_order import Box
from copydesk.readers.office.slide_shapes import SlideShapes
from copydesk.records.document import Document
from copydesk.settings import ReaderSettings


def read_slides(package: Package, settings: ReaderSettings) -> Document:
    main = package.main("ppt/presentation.xml")
    parts = [main.follow(each.get(f"{R}id")) for each in main.root.iterfind("{*}sldIdLst/*")]
    assembly.check_slides(len(parts), settings)
    listings = main.related("commentAuthors") + main.related("authors")
    authors = {each.get("id"): each.get("name") for part in listings for each in part.root}
    footers: set[str] = set()
    size = main.root.find("{*}sldSz")
    area = None if size is None else Box(0, 0, integer(size.get("cx")), integer(size.get("cy")))
    slides, unread = [], []
    for number, part in enumerate(parts, 1):
        try:
            slides.append(_slide(part, authors, footers, area))
        except DocumentError as error:
            slides.append(assembly.Slide())
            unread.append(f"Slide {number} was not read. {error}")
    if unread and len(unread) == len(slides):
        raise DocumentError("corrupt", unread[0])
    properties = package.properties()
    return assembly.slides_document(slides, properties, unread + package.warnings)


def _slide(
    part: Part | None, authors: dict[str, str], footers: set[str], area: Box | None
) -> assembly.Slide:
    if part is None:
        raise DocumentError("corrupt", "It is missing from the file.")
    root = part.parse()
    shapes = SlideShapes(part, footers, area)
    slide = assembly.titled_slide(shapes.page(root))
    slide.is_hidden = root.get("show") in ("0", "false")
    if not slide.is_hidden:
        slide.body += shapes.backdrop(root)
    for comments in part.related("comments"):
        slide.body += _comments(comments, authors)
    if notes := part.first("notesSlide"):
        slide.notes = SlideShapes(notes, footers).page(notes.parse())
    return slide


def _comments(part: Part, authors: dict[str, str]) -> list[Block]:
    blocks = []
    for each in part.parse().iter("{*}cm", "{*}reply"):
        body = each.find("{*}txBody")
        plain = cell_markdown(each.findtext("{*}text") or "")
        text = plain if body is None else one_line(Shapes(part).text(body))
        blocks += comment(authors.get(each.get("authorId")), text)
    return blocks
