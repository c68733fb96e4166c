"""ODT, ODS and ODP files, rearranged so that anydoc reads all of them and keeps things apart."""

import io
import zipfile
from collections.abc import Iterator

from lxml import etree

from copydesk.errors import DocumentError
from copydesk.readers.office import assembly
from copydesk.readers.office.anydoc_blocks import converted
from copydesk.readers.office.blocks import Block, Paragraph, Table, comment, labelled
from copydesk.readers.office.grid import Grid
from copydesk.readers.office.inline import cell_markdown, struck
from copydesk.readers.office.opendocument_looks import Looks, hidden_lines, picture_sizes
from copydesk.readers.office.package import Element, Package, local
from copydesk.readers.office.properties import Properties, believable
from copydesk.readers.unseen import picture_warnings, unapplied_condition, with_unseen
from copydesk.records.document import Document
from copydesk.settings import ReaderSettings

_TEXT, _TABLE, _DRAW = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("text", "table", "drawing")
)
_SVG = "{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}"
_PARAGRAPHS = (f"{_TEXT}p", f"{_TEXT}h")
_GAPS = {*_PARAGRAPHS, f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"}
_PAGE_NUMBERS = (f"{_TEXT}page-number", f"{_TEXT}page-count")
_STRUCK = "\U0001fffe"  # a noncharacter, which marks a cell whose own style strikes it out
_MEDIA_TYPES = {"odt": "text", "ods": "spreadsheet", "odp": "presentation"}


def read_opendocument(data: bytes, file_format: str, settings: ReaderSettings) -> Document:
    file = _File(Package(data), file_format)
    return with_unseen(_document(file, file_format, settings), file.package.unseen)


def _document(file: "_File", file_format: str, settings: ReaderSettings) -> Document:
    properties, warnings = file.properties(), file.package.warnings
    if file_format == "odp":
        pages = file.body.findall(f"{_DRAW}page")
        assembly.check_slides(len(pages), settings)
        slides = [file.slide(page) for page in file.one_by_one(pages)]
        return assembly.slides_document(slides, properties, warnings)
    if file_format == "ods":
        sheets = map(file.sheet, file.one_by_one(file.body.findall(f"{_TABLE}table")))
        return assembly.sheets_document(assembly.counted(sheets, settings), properties, warnings)
    body = file.text()
    return assembly.text_document(
        body, properties._replace(shown_title=file.title), file.margins(), warnings
    )


class _File:
    def __init__(self, package: Package, file_format: str) -> None:
        self.package, self._format = package, file_format
        manifest = package.part("META-INF/manifest.xml")
        if manifest and b"encryption-data" in manifest.read():
            raise DocumentError("encrypted", "The file is protected by a password.")
        self._content = package.main("content.xml").root
        self.body = self._content.find("{*}body/*")
        if self.body is None:
            raise DocumentError("corrupt", "The file's content.xml has no body.")
        self._styles = package.part("styles.xml")
        self._looks = Looks(*([self._styles.root] if self._styles else []), self._content)
        self.title = ""
        for size in picture_sizes(self.body):
            package.warnings += picture_warnings(*size)
        etree.strip_elements(self.body, *_PAGE_NUMBERS, with_tail=False)
        if next(self.body.iter(f"{_DRAW}object", f"{_DRAW}object-ole"), None) is not None:
            package.warnings.append("Charts, equations and embedded objects were not read.")

    def properties(self) -> Properties:
        meta = self.package.part("meta.xml")
        if meta is None:
            return Properties()
        names = ("title", "date", "creation-date")
        return believable(*(meta.root.findtext(f"{{*}}meta/{{*}}{name}") for name in names))

    def text(self) -> list[Block]:
        """anydoc would run comments and text boxes into the paragraph that they are tied to."""
        for paragraph in self.body.iterfind(f"{_TEXT}p[@{_TEXT}style-name='Title']"):
            paragraph.tag = f"{_TEXT}h"
            self.title = self.title or cell_markdown(_plain(paragraph))
        for description in list(self.body.iter(f"{_SVG}title", f"{_SVG}desc")):
            if (shape := description.getparent()).find(f"{_DRAW}image") is None:
                shape.remove(description)
        for aside in reversed(list(self.body.iter("{*}annotation", f"{_DRAW}*"))):
            anchor = next(aside.iterancestors(*_PARAGRAPHS), None)
            if anchor is not None:
                for block in reversed(_lifted(aside)):
                    block.tail = None
                    anchor.addnext(block)
        return self._converted()

    def margins(self) -> Iterator[str]:
        pages = self._styles.root.iter("{*}master-page") if self._styles else ()
        for page in pages:
            etree.strip_elements(page, *_PAGE_NUMBERS, with_tail=False)
            yield from (cell_markdown(_plain(each)) for margin in page for each in margin)

    def one_by_one(self, parts: list[Element]) -> Iterator[Element]:
        """Each slide or sheet as the body's only one, since anydoc marks no boundaries."""
        for part in parts:
            self.body.remove(part)
        for part in parts:
            self.body.append(part)
            yield part
            self.body.remove(part)

    def slide(self, page: Element) -> assembly.Slide:
        comments = _comments(page)
        notes = [_plain(p) for each in _taken(page, "{*}notes") for p in each.iter(*_PARAGRAPHS)]
        self.package.unseen += [f" {_plain(shape)} " for shape in self._looks.arrange(page)]
        slide = assembly.titled_slide(self._converted() + comments)
        slide.is_hidden = self._looks.is_hidden(page)
        slide.notes = [Paragraph(cell_markdown(line)) for line in notes]
        return slide

    def sheet(self, table: Element) -> assembly.Sheet:
        extras = _comments(table)
        for shape in _taken(table, f"{_DRAW}*"):
            extras += labelled("Shape", cell_markdown(_plain(shape)))
        for cell in self._looks.struck_cells(table):
            for paragraph in cell.iter(*_PARAGRAPHS):
                paragraph.text = _STRUCK + (paragraph.text or "")
        _anchor(table)
        hidden = hidden_lines(table, "row"), hidden_lines(table, "column")
        cells = next((each for each in self._converted() if isinstance(each, Table)), Table([]))
        grid = Grid.of(([*map(_with_strike, row)] for row in cells.rows), cells.spans)
        grid.rows.pop(0, None)
        self.package.unseen += grid.close_up(*hidden)
        name = table.get(f"{_TABLE}name", "")
        if self._looks.strikes_on_condition(table):
            self.package.warnings.append(unapplied_condition(name))
        return assembly.Sheet(name, grid, extras, self._looks.is_hidden(table))

    def _converted(self) -> list[Block]:
        self._looks.signal(self.body, is_on_white=self._format != "odp")
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            kind = _MEDIA_TYPES[self._format]
            archive.writestr("mimetype", f"application/vnd.oasis.opendocument.{kind}")
            archive.writestr("content.xml", etree.tostring(self._content, encoding="utf-8"))
            if self._styles:
                archive.writestr("styles.xml", etree.tostring(self._styles.root, encoding="utf-8"))
        return converted(packed.getvalue(), self._format, self.package.unseen)


def _anchor(table: Element) -> None:
    """Add a filled first row, so that anydoc trims nothing and each cell keeps its place."""
    row = etree.Element(f"{_TABLE}table-row")
    etree.SubElement(etree.SubElement(row, f"{_TABLE}table-cell"), f"{_TEXT}p").text = "A1"
    table.insert(0, row)


def _with_strike(cell: str) -> str:
    return struck(cell.replace(_STRUCK, "")) if _STRUCK in cell else cell


def _lifted(aside: Element) -> list[Element]:
    """The paragraphs, lists and tables of a comment or a shape, to be moved out of it."""
    if local(aside) != "annotation":
        return list(aside.iterchildren(*_PARAGRAPHS, f"{_TEXT}list", f"{_TABLE}table"))
    author, paragraph = aside.findtext("{*}creator"), etree.Element(f"{_TEXT}p")
    paragraph.text = f"Comment{f' by {author}' if author else ''}: {_remark(aside)}"
    aside.clear(keep_tail=True)
    return [paragraph]


def _comments(part: Element) -> list[Block]:
    return [
        block
        for each in _taken(part, "{*}annotation")
        for block in comment(each.findtext("{*}creator"), cell_markdown(_remark(each)))
    ]


def _remark(annotation: Element) -> str:
    return " ".join(map(_plain, annotation.iter(*_PARAGRAPHS)))


def _taken(part: Element, tag: str) -> list[Element]:
    """The outermost elements with the tag, removed from the part."""
    found = [each for each in part.iter(tag) if next(each.iterancestors(tag), None) is None]
    for each in found:
        each.getparent().remove(each)
    return found


def _plain(element: Element) -> str:
    pieces = []
    for event, each in etree.iterwalk(element, events=("start", "end")):
        is_last = event == "end" and each is element
        text = each.text if event == "start" else each.tail
        pieces += [" " * (each.tag in _GAPS), "" if is_last else text or ""]
    return " ".join("".join(pieces).split())
