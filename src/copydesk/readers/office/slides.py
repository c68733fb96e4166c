"""A PPTX file's slides, with their notes and comments."""

from copydesk.errors import DocumentError
from copydesk.readers.office import assembly
from copydesk.readers.office.blocks import Block, Heading, comment, one_line
from copydesk.readers.office.drawing import Shapes
from copydesk.readers.office.inline import cell_markdown
from copydesk.readers.office.package import Element, Package, Part, R, local
from copydesk.records.document import Document
from copydesk.settings import ReaderSettings

_TITLES = ("title", "ctrTitle")
_FURNITURE = ("sldNum", "dt", "sldImg")
_REPEATED = ("ftr", "hdr")


def read_slides(package: Package, settings: ReaderSettings) -> Document:
    main = package.main("ppt/presentation.xml")
    parts = [main.follow(each.get(f"{R}id")) for each in main.root.iterfind("{*}sldIdLst/*")]
    assembly.check_slides(len(parts), settings)
    listings = main.related("commentAuthors") + main.related("authors")
    authors = {each.get("id"): each.get("name") for part in listings for each in part.root}
    footers: set[str] = set()
    slides, unread = [], []
    for number, part in enumerate(parts, 1):
        try:
            slides.append(_slide(part, authors, footers))
        except DocumentError as error:
            slides.append(assembly.Slide())
            unread.append(f"Slide {number} was not read. {error}")
    if unread and len(unread) == len(slides):
        raise DocumentError("corrupt", unread[0])
    properties = package.properties()
    return assembly.slides_document(slides, properties, unread + package.warnings)


def _slide(part: Part | None, authors: dict[str, str], footers: set[str]) -> assembly.Slide:
    if part is None:
        raise DocumentError("corrupt", "It is missing from the file.")
    root = part.parse()
    slide = assembly.titled_slide(_SlideShapes(part, footers).page(root))
    slide.is_hidden = root.get("show") in ("0", "false")
    for comments in part.related("comments"):
        slide.body += _comments(comments, authors)
    if notes := part.first("notesSlide"):
        slide.notes = _SlideShapes(notes, footers).page(notes.parse())
    return slide


def _comments(part: Part, authors: dict[str, str]) -> list[Block]:
    blocks = []
    for each in part.parse().iter("{*}cm", "{*}reply"):
        body = each.find("{*}txBody")
        plain = cell_markdown(each.findtext("{*}text") or "")
        text = plain if body is None else one_line(Shapes(part).text(body))
        blocks += comment(authors.get(each.get("authorId")), text)
    return blocks


class _SlideShapes(Shapes):
    """Shapes, of which placeholders take their role and their bullets from the layout."""

    def __init__(self, part: Part, footers: set[str]) -> None:
        super().__init__(part)
        self.footers = footers  # those given already

    def page(self, root: Element) -> list[Block]:
        return [block for tree in root.iterfind("{*}cSld/{*}spTree") for block in self.blocks(tree)]

    def blocks(self, element: Element) -> list[Block]:
        holder = _placeholder(element) if local(element) == "sp" else None
        if holder is None or (body := element.find("{*}txBody")) is None:
            return super().blocks(element)
        role = holder.get("type", "obj")
        if role in _FURNITURE:
            return []
        if role in ("obj", "body", "subTitle"):
            return self.text(body, self._list_styles(holder))
        blocks = self.text(body)
        text = one_line(blocks)
        if role in _REPEATED:
            blocks = [] if text in self.footers else blocks
            self.footers.add(text)
        return [Heading(text, 3)] if role in _TITLES and text else blocks

    def _list_styles(self, holder: Element) -> list[Element]:
        layout = self.part.first("slideLayout")
        if layout is None:
            return []
        styles = [
            style
            for shape in layout.root.iter("{*}sp")
            if (other := _placeholder(shape)) is not None and other.get("idx") == holder.get("idx")
            for style in shape.iterfind("{*}txBody/{*}lstStyle")
        ]
        if holder.get("type") != "subTitle" and (master := layout.first("slideMaster")):
            styles += master.root.iterfind("{*}txStyles/{*}bodyStyle")
        return styles


def _placeholder(shape: Element) -> Element | None:
    return shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
