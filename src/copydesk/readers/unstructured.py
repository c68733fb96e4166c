"""The library unstructured, an extra, as the last reader and for formats that no other reads."""

import importlib.util
import io
import os
from itertools import groupby
from typing import Any

from copydesk.errors import DocumentError
from copydesk.prose.decoding import decode
from copydesk.readers.formats import charset
from copydesk.readers.headings import split_at_headings
from copydesk.readers.html.page import parse_html
from copydesk.readers.html.rendering import to_markdown
from copydesk.readers.registry import UNSTRUCTURED
from copydesk.records.document import Document, Payload, Segment
from copydesk.settings import ReaderSettings

_NO_TELEMETRY = {"DO_NOT_TRACK": "true", "SCARF_NO_ANALYTICS": "true"}
_LANGUAGE_MODEL = "en_core_web_sm"
_TEXTUAL = ("html", "md", "csv", "tsv", "txt", "rst", "org")


class UnstructuredReader:
    name = UNSTRUCTURED.name
    formats = UNSTRUCTURED.formats

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        if importlib.util.find_spec(_LANGUAGE_MODEL) is None:
            # Left to itself, unstructured would download the model and install it unasked.
            raise DocumentError(
                "unsupported",
                f"unstructured needs a language model. Run `python -m spacy download "
                f"{_LANGUAGE_MODEL}` in copydesk's environment.",
            )
        data = payload.data
        if file_format in _TEXTUAL:
            data = decode(data, charset(payload)).encode()
        return Document(title="", segments=_segments(_partition(data, file_format), file_format))


def _partition(data: bytes, file_format: str) -> list[Any]:
    os.environ.update(_NO_TELEMETRY)
    from unstructured.file_utils.model import FileType
    from unstructured.partition.auto import partition

    file_type = FileType.from_extension(f".{file_format}")
    elements = partition(
        file=io.BytesIO(data), content_type=file_type.mime_type, languages=["eng"], encoding="utf-8"
    )
    return list(elements)


def _segments(elements: list[Any], file_format: str) -> list[Segment]:
    if file_format not in ("pptx", "ppt", "xlsx", "xls"):
        return split_at_headings(_markdown(elements))
    return [
        Segment(locator=locator, text=_markdown(list(group)))
        for locator, group in groupby(elements, _sheet_or_slide)
    ]


def _sheet_or_slide(element: Any) -> str:
    place = element.metadata
    return f"sheet {place.page_name}" if place.page_name else f"slide {place.page_number or 1}"


def _markdown(elements: list[Any]) -> str:
    return "\n\n".join(filter(None, map(_block, elements)))


def _block(element: Any) -> str:
    text, depth = str(element.text).strip(), element.metadata.category_depth or 0
    if table := element.metadata.text_as_html:
        return to_markdown(parse_html(table))
    if text and element.category == "Title":
        return f"{'#' * min(depth + 1, 6)} {' '.join(text.split())}"
    return f"- {text}" if text and element.category == "ListItem" else text
