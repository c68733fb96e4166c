"""A DOCX file's body, notes, comments, headers and footers."""

from collections.abc import Iterator

from copydesk.readers.office import assembly, blocks, inline
from copydesk.readers.office.blocks import Block, Heading, Paragraph, one_line
from copydesk.readers.office.drawing import Shapes
from copydesk.readers.office.package import Element, Package, Part, R, chosen, local
from copydesk.readers.office.word_looks import Looks
from copydesk.readers.office.word_runs import Line, Runs
from copydesk.readers.office.word_styles import Styles, W, value
from copydesk.readers.office.word_tables import inside, read_table
from copydesk.records.document import Document

_MARGIN_REFERENCES = (f"{W}headerReference", f"{W}footerReference")


def read_word(package: Package) -> Document:
    file = _File(package)
    body, margins = file.body(), file.margins()
    properties = file.styles.titled(package.properties())
    return assembly.text_document(body, properties, margins, package.warnings)


class _File:
    """What the parts of one file share."""

    def __init__(self, package: Package) -> None:
        self.main = package.main("word/document.xml")
        self.styles = Styles(self._root("styles"), self._root("numbering"))
        self.looks = Looks(self.main, self._root("styles"))
        self.cited: dict[tuple[str, str], str] = {}
        self.commented: list[str] = []
        self._notes = {
            (kind, note.get(f"{W}id")): (part, note)
            for kind in ("footnote", "endnote", "comment")
            for part in self.main.related(f"{kind}s")
            for note in part.root.iterchildren(W + kind)
        }
        self._notes_given = 0

    def body(self) -> list[Block]:
        """Notes and comments end the section that cites them, and so share its locator."""
        story, body, waiting = _Story(self, self.main), list[Block](), list[Block]()
        for found in story.each(self.main.root):
            if found and isinstance(found[0], Heading):
                body += waiting
                waiting = []
            body += found
            waiting += self._new_notes()
        self.commented += [key for kind, key in self._notes if kind == "comment"]
        return body + waiting + self._new_notes()

    def margins(self) -> list[str]:
        references = self.main.root.iter(*_MARGIN_REFERENCES)
        ids = dict.fromkeys(reference.get(f"{R}id") for reference in references)
        parts = filter(None, map(self.main.follow, ids))
        return [one_line([b]) for part in parts for b in _Story(self, part).blocks(part.root)]

    def _root(self, kind: str) -> Element | None:
        part = self.main.first(kind)
        return part.root if part else None

    def _new_notes(self) -> list[Block]:
        found: list[Block] = []
        if len(self.cited) > self._notes_given:
            new, self._notes_given = list(self.cited.items())[self._notes_given :], len(self.cited)
            found += [Paragraph(f"{mark}: {self._take(key)[1]}") for key, mark in new]
        while self.commented:
            found += blocks.comment(*self._take(("comment", self.commented.pop(0))))
        return found

    def _take(self, key: tuple[str, str]) -> tuple[str, str]:
        """The author and text of a note that has not been given yet."""
        if key not in self._notes:
            return "", ""
        part, note = self._notes.pop(key)
        return note.get(f"{W}author", ""), one_line(_Story(self, part).blocks(note))


class _Story:
    """The paragraphs and tables of one part."""

    def __init__(self, file: _File, part: Part) -> None:
        self._file, self._part = file, part
        self._runs = Runs(part, file.looks, file.cited)

    def blocks(self, container: Element) -> list[Block]:
        return [block for found in self.each(container) for block in found]

    def each(self, container: Element) -> Iterator[list[Block]]:
        """The blocks of each paragraph and table in turn."""
        line = Line()
        elements = list(inside(container, "p", "tbl", "altChunk"))
        for element, following in zip(elements, [*elements[1:], None], strict=False):
            if element.tag == f"{W}tbl":
                yield read_table(element, self.blocks)
            elif element.tag == f"{W}altChunk":
                yield self._chunk(element)
            else:
                self._runs.read(element, line)
                if not _runs_on(element, following):
                    yield self._paragraph(element, line)
                    line = Line()

    def _paragraph(self, element: Element, line: Line) -> list[Block]:
        self._file.commented += line.comments
        block = self._file.styles.block(element, line.runs)
        return [block, *(each for drawing in line.drawings for each in self._drawing(drawing))]

    def _drawing(self, element: Element) -> list[Block]:
        match local(element):
            case "anchor" | "inline" if element.find("{*}docPr[@hidden='1']") is not None:
                self._part.package.unseen.append(" ".join(element.itertext()))
                return []
            case "pic":
                self._part.package.warn_of_picture(element.find(".//{*}xfrm/{*}ext"))
            case "txbxContent":
                return _Story(self._file, self._part).blocks(element)
            case "AlternateContent":
                return self._drawing(chosen(element))
            case "chart" | "relIds" | "txBody":
                return Shapes(self._part).blocks(element)
            case "textpath":  # WordArt
                return [Paragraph(inline.markdown([inline.Run(element.get("string", ""))]))]
            case "docPr" if element.getparent().find(".//{*}txbxContent") is None:
                return [Paragraph(inline.picture(element.get("descr")))]
            case "OLEObject":
                self._part.package.warn_of_objects()
        return [block for child in element for block in self._drawing(child)]

    def _chunk(self, element: Element) -> list[Block]:
        """Another document, which Word merges into this one when it opens the file."""
        from copydesk.readers.office.word_chunks import chunk_blocks

        part = self._part.follow(element.get(f"{R}id"))
        if part is None:
            return []
        data = part.read()
        return _File(Package(data)).body() if data.startswith(b"PK") else chunk_blocks(data)


def _runs_on(paragraph: Element, following: Element | None) -> bool:
    """Whether the paragraph's end is deleted, or it is just the large first letter of the next."""
    if following is None or following.tag != paragraph.tag:
        return False
    own = next(paragraph.iterchildren(f"{W}pPr"), None)
    if own is None:
        return False
    frames = own.iterchildren(f"{W}framePr")
    is_initial = any(frame.get(f"{W}dropCap", "none") != "none" for frame in frames)
    return is_initial or any(value(own, "rPr", name) is not None for name in ("del", "moveFrom"))
