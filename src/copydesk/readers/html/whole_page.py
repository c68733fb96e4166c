"""A web page with everything on it."""

from copydesk.readers.formats import charset
from copydesk.readers.headings import split_at_headings
from copydesk.readers.html.page import decode_html, page_date, page_title, parse_html
from copydesk.readers.html.rendering import to_markdown
from copydesk.readers.html.stand_ins import refuse_stand_in
from copydesk.records.document import Document, Payload
from copydesk.settings import ReaderSettings


class WholePageReader:
    name = "whole-page"
    formats = frozenset({"html"})

    def read(self, payload: Payload, file_format: str, settings: ReaderSettings) -> Document:
        root = parse_html(decode_html(payload.data, charset(payload)))
        refuse_stand_in(root)
        title, date = page_title(root), page_date(root)
        needs_scripts = root.find(".//script") is not None
        segments = split_at_headings(to_markdown(root))
        hint = "If scripts build the page, save it from a browser as a complete page or a PDF."
        warnings = [hint] if needs_scripts and not segments else []
        return Document(title=title, segments=segments, date=date, warnings=warnings)
