"""Plain text, and source code or data that is saved as text."""

import re

from copydesk.prose.decoding import decode
from copydesk.prose.escaping import fenced
from copydesk.readers.formats import charset, extension
from copydesk.readers.headings import headings
from copydesk.readers.markdown import markdown_document
from copydesk.records.document import Document, Payload, Segment
from copydesk.settings import ReaderSettings

_CODE_EXTENSIONS = (
    "c cfg conf cpp cs go h ini ipynb java js json jsonl kt php pl ps1 py rb rs sh sql swift tf "
    "toml ts xml yaml yml"
)
_CODE = frozenset(_CODE_EXTENSIONS.split())
_LINES_PER_SEGMENT = 40
_LONGEST_TITLE = 100


class TextReader:
    name = "text"
    formats = frozenset({"txt", "csv", "tsv", "rst", "org"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        text = decode(payload.data, charset(payload))
        if (language := extension(payload.name)) in _CODE:
            segments = [
                Segment(locator=part.locator, text=fenced(part.text, language))
                for part in _by_lines(text)
            ]
            return Document(title="", segments=segments)
        if text.startswith("---\n") or _has_headings(text):
            document = markdown_document(text)
            return document.model_copy(update={"title": document.title or _opening_title(text)})
        return Document(title=_opening_title(text), segments=_by_lines(text))


def _has_headings(text: str) -> bool:
    """A "# comment" in the middle of a pasted command is none."""
    lines = text.split("\n")
    return any(not found.line or not lines[found.line - 1].strip() for found in headings(text))


def _by_lines(text: str) -> list[Segment]:
    """Stretches such as "lines 41-83", which end with a paragraph unless it is endless."""
    segments, lines, start = [], text.split("\n"), 0
    for number, line in enumerate(lines):
        length = number - start + 1
        is_full = length > _LINES_PER_SEGMENT * (5 if line.strip() else 1)
        if is_full or number == len(lines) - 1:
            if filled := [at for at in range(start, number + 1) if lines[at].strip()]:
                first, last = filled[0] + 1, filled[-1] + 1
                locator = f"line {first}" if first == last else f"lines {first}-{last}"
                segments.append(Segment(locator=locator, text="\n".join(lines[first - 1 : last])))
            start = number + 1
    return segments


def _opening_title(text: str) -> str:
    """A short first line that stands alone and is no sentence, greeting or markup."""
    first, _, rest = text.lstrip().partition("\n")
    first = first.strip()
    stands_alone = bool(rest.strip()) and not rest.partition("\n")[0].strip()
    is_phrase = first[:1].isalnum() and first[-1] not in ".,:;!。" and len(first) <= _LONGEST_TITLE
    is_field = re.match(r"(date|from|to)\s*:", first, re.IGNORECASE)
    return first if stands_alone and is_phrase and not is_field else ""
