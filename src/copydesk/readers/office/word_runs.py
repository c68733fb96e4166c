"""The inside of a Word paragraph: its text as it stands once all changes are accepted."""

import re
from dataclasses import dataclass, field

from copydesk.readers.office import inline
from copydesk.readers.office.equations import linear
from copydesk.readers.office.package import Element, Part, chosen, integer, local
from copydesk.readers.office.symbols import symbol, with_symbols
from copydesk.readers.office.word_looks import OFF, Look, Looks
from copydesk.readers.office.word_styles import W, value

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNREAD = {"pPr", "rPr", "sdtPr", "sdtEndPr", "del", "moveFrom", "rt", "rubyPr"}
_NOTES = (f"{W}footnoteReference", f"{W}endnoteReference")
_HYPERLINK = re.compile(r'\s*HYPERLINK\s+(?:"([^"]+)"|([^\s\\"]+))(?:.*\\l\s+"([^"]+)")?')
_PAGE_NUMBER = re.compile(r"\s*(?:PAGE|NUMPAGES|SECTIONPAGES)\b", re.IGNORECASE)


@dataclass
class Line:
    runs: list[inline.Run] = field(default_factory=list)
    drawings: list[Element] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)  # their ids


@dataclass
class _Field:
    code: str = ""
    is_showing: bool = False  # past its code, in its result


class Runs:
    """Reads the paragraphs of one part. Fields may reach from one paragraph into the next."""

    def __init__(self, part: Part, looks: Looks, cited: dict[tuple[str, str], str]) -> None:
        self._part = part
        self._looks = looks
        self._inherited: dict[str, str] = {}  # from the paragraph that is being read
        self._cited = cited  # the mark of each note, by its kind and id
        self._fields: list[_Field] = []

    def read(self, paragraph: Element, line: Line) -> None:
        self._inherited = self._looks.of_paragraph(paragraph)
        self._walk(paragraph, line, "")
        self._part.package.unseen.append(" ")
        # A field that was never closed must not swallow the rest of the document.
        self._fields = [f for f in self._fields if f.is_showing and not _PAGE_NUMBER.match(f.code)]

    def _walk(self, parent: Element, line: Line, url: str) -> None:
        for child in parent:
            name = local(child)
            if name == "r":
                self._run(child, line, url)
            elif name == "hyperlink":
                address, anchor = self._part.address(child), child.get(f"{W}anchor")
                self._walk(child, line, f"{address}#{anchor}" if address and anchor else address)
            elif name == "fldSimple":
                code = child.get(f"{W}instr", "")
                if not _PAGE_NUMBER.match(code):
                    self._walk(child, line, _address(code) or url)
            elif name in ("oMath", "oMathPara"):
                line.runs.append(inline.Run(linear(child)))
            elif name not in _UNREAD:
                self._walk(chosen(child) if name == "AlternateContent" else child, line, url)

    def _run(self, run: Element, line: Line, url: str) -> None:
        look = self._looks.of_run(run, self._inherited)
        for child in run:
            if child.tag == f"{W}rPr" or (look.is_hidden and child.tag in _NOTES):
                continue
            if text := self._content(child, line, url):
                self._add(text, look, line, url)

    def _content(self, element: Element, line: Line, url: str) -> str:
        """The text of a run's child. Whatever else it holds goes straight to the line."""
        match name := local(element):
            case "t":
                return element.text or ""
            case "sym" if re.fullmatch("[0-9A-Fa-f]{1,4}", code := element.get(f"{W}char", "")):
                return symbol(int(code, 16), element.get(f"{W}font"))
            case "fldChar":
                line.runs.append(inline.Run(self._step_field(element)))
            case "instrText" if self._fields:
                self._fields[-1].code += element.text or ""
            case "footnoteReference" | "endnoteReference":
                key = (name.removesuffix("Reference"), element.get(f"{W}id"))
                mark = self._cited.setdefault(key, f"[^{len(self._cited) + 1}]")
                line.runs.append(inline.Run(mark, is_markup=True))
            case "commentReference":
                line.comments.append(element.get(f"{W}id"))
            case "drawing" | "pict" | "object":
                line.drawings.append(element)
            case "AlternateContent":
                return "".join(self._content(child, line, url) for child in chosen(element))
            case "ruby" | "r":
                self._walk(element, line, url)
        return _CHARACTERS.get(name, "")

    def _add(self, text: str, look: Look, line: Line, url: str) -> None:
        if not self._is_showing():
            return
        if look.is_hidden:
            self._part.package.unseen.append(text)
            line.runs += [inline.Run(" ")] if text.isspace() else []
            return
        if self._part.package.unseen[-1:] != [" "]:
            self._part.package.unseen.append(" ")
        if look.font and not text.isascii():
            text = with_symbols(text, look.font)
        for each in self._fields:
            url = _address(each.code) or url
        set_in = inline.Type(look.points, look.is_bold)
        line.runs.append(inline.Run(text, url, look.is_struck, position=look.position, type=set_in))

    def _is_showing(self) -> bool:
        return all(each.is_showing and not _PAGE_NUMBER.match(each.code) for each in self._fields)

    def _step_field(self, mark: Element) -> str:
        """Follow a field's marks, and give the state of a form's check box or drop-down list."""
        step = mark.get(f"{W}fldCharType")
        if step == "begin":
            self._fields.append(_Field())
        elif step == "separate" and self._fields:
            self._fields[-1].is_showing = True
        elif self._fields:
            self._fields.pop()
        if (box := mark.find(f"{W}ffData/{W}checkBox")) is not None:
            state = value(box, "checked")
            return "☐ " if (value(box, "default") if state is None else state) in OFF else "☒ "
        if (choices := mark.find(f"{W}ffData/{W}ddList")) is not None:
            entries = dict(enumerate(map(value, choices.iterfind(f"{W}listEntry"))))
            return entries.get(integer(value(choices, "result"))) or ""
        return ""


def _address(field_code: str) -> str:
    link = _HYPERLINK.match(field_code)
    return (link[1] or link[2]) + (f"#{link[3]}" if link[3] else "") if link else ""
