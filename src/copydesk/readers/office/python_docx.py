"""Word files through python-docx: a plainer reading than the first."""

import io
from collections.abc import Iterator
from typing import Any

from copydesk.readers.office import assembly, blocks, inline
from copydesk.readers.office.blocks import Block
from copydesk.readers.unseen import with_unseen
from copydesk.records.document import Document, Payload
from copydesk.settings import ReaderSettings

_ASIDES = {"del", "moveFrom", "Fallback", "txbxContent", "pPr", "rt"}
_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


class PythonDocxReader:
    name = "python-docx"
    formats = frozenset({"docx"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        import docx

        from copydesk.readers.office.package import Package, damage_reported

        with damage_reported("the file", KeyError, ValueError):
            document = docx.Document(io.BytesIO(payload.data))
        package = Package(payload.data)
        walk = _Walk(document.part, package)
        body = [*walk.blocks(document.element.body, document.part), *walk.notes()]
        properties = walk.styles.titled(package.properties())
        return with_unseen(assembly.text_document(body, properties, walk.margins()), walk.unseen)


class _Walk:
    """python-docx's own objects leave out content controls, insertions and text boxes."""

    def __init__(self, main: Any, package: Any) -> None:
        from copydesk.readers.office.word_looks import Looks
        from copydesk.readers.office.word_styles import Styles

        self._main = main
        numbering = next((root for root, _ in self._parts("numbering")), None)
        self.styles = Styles(main.styles.element, numbering)
        self._looks = Looks(package.main("word/document.xml"), main.styles.element)
        self.unseen: list[str] = []

    def blocks(self, container: Any, part: Any) -> Iterator[Block]:
        from copydesk.readers.office.word_tables import read_table

        for element in _outermost(container, "p", "tbl"):
            if _name(element) == "tbl":
                yield from read_table(element, lambda cell: self.blocks(cell, part))
                continue
            yield self.styles.block(element, list(self._runs(element, part, element)))
            for box in _outermost(element, "txbxContent"):
                yield from self.blocks(box, part)

    def notes(self) -> Iterator[Block]:
        for kind in ("footnote", "endnote", "comment"):
            for root, part in self._parts(f"{kind}s"):
                for note in root:
                    text = blocks.one_line(self.blocks(note, part))
                    if kind == "comment":
                        yield from blocks.comment(_attribute(note, "author"), text)
                    else:
                        yield from blocks.labelled(kind.title(), text)

    def margins(self) -> list[str]:
        parts = [*self._parts("header"), *self._parts("footer")]
        return [blocks.one_line([block]) for each in parts for block in self.blocks(*each)]

    def _runs(self, parent: Any, part: Any, paragraph: Any, url: str = "") -> Iterator[inline.Run]:
        from copydesk.readers.office.equations import linear

        for element in _outermost(parent, "t", "hyperlink", "oMath", *_CHARACTERS):
            match name := _name(element):
                case "hyperlink":
                    link = part.rels.get(_attribute(element, "id"))
                    yield from self._runs(element, part, paragraph, link.target_ref if link else "")
                case "oMath":
                    yield inline.Run(linear(element))
                case "t":
                    text = element.text or ""
                    inherited = self._looks.of_paragraph(paragraph)
                    look = self._looks.of_run(element.getparent(), inherited)
                    self.unseen.append(text if look.is_hidden else " ")
                    if not look.is_hidden:
                        yield inline.Run(text, url, look.is_struck, position=look.position)
                case _:
                    yield inline.Run(_CHARACTERS[name], url)

    def _parts(self, kind: str) -> list[tuple[Any, Any]]:
        from docx.oxml import parse_xml

        links = [link for link in self._main.rels.values() if link.reltype.endswith(f"/{kind}")]
        return [(parse_xml(link.target_part.blob), link.target_part) for link in links]


def _outermost(parent: Any, *names: str) -> Iterator[Any]:
    for child in parent.iterchildren("*"):
        if _name(child) in names:
            yield child
        elif _name(child) not in _ASIDES:
            yield from _outermost(child, *names)


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _attribute(element: Any, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")
