"""Which readers there are, and in what order they get a format. Imports none until it is needed."""

import difflib
import hashlib
import importlib.util
import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from copydesk.errors import UsageError
from copydesk.readers.reader import Reader
from copydesk.settings import ReaderSettings
from copydesk.version import __version__

PLUGIN_GROUP = "copydesk.readers"
IMAGES = "png jpg tiff bmp webp gif"


@dataclass(frozen=True)
class ReaderSpec:
    name: str
    target: str  # "module:Class"
    formats: frozenset[str]

    def load(self) -> Reader:
        reader: Reader = pkgutil.resolve_name(self.target)()
        return reader


def _own(name: str, target: str, formats: str) -> ReaderSpec:
    return ReaderSpec(name, f"copydesk.readers.{target}", frozenset(formats.split()))


# Of the readers of one format, the earlier goes first.
BUILT_IN = (
    _own("pdfium", "pdf.pdfium:PdfiumReader", "pdf"),
    _own("pdfplumber", "pdf.plumber:PdfplumberReader", "pdf"),
    _own("ocr", "ocr:ImageReader", IMAGES),
    _own("ooxml", "office.ooxml:OoxmlReader", "docx pptx xlsx"),
    _own("xlrd", "office.python_xls:XlrdReader", "xls"),
    _own("python-docx", "office.python_docx:PythonDocxReader", "docx"),
    _own("python-pptx", "office.python_pptx:PythonPptxReader", "pptx"),
    _own("openpyxl", "office.python_xlsx:OpenpyxlReader", "xlsx"),
    _own("office_oxide", "office.oxide:OxideReader", "docx pptx xlsx doc ppt xls"),
    _own("anydoc", "office.anydoc:AnydocReader", "odt ods odp rtf doc ppt xls"),
    _own("ebooklib", "epub:EpubReader", "epub"),
    _own("trafilatura", "html.article:ArticleReader", "html"),
    _own("whole-page", "html.whole_page:WholePageReader", "html"),
    _own("markdown", "markdown:MarkdownReader", "md"),
    _own("csv", "delimited:DelimitedReader", "csv tsv"),
    _own("text", "text:TextReader", "txt csv tsv rst org"),
    _own("email", "mail.eml:EmlReader", "eml mht"),
    _own("mailbox", "mail.mbox:MailboxReader", "mbox"),
    _own("outlook", "mail.msg:MsgReader", "msg"),
)
UNSTRUCTURED = _own(
    "unstructured",
    "unstructured:UnstructuredReader",
    "docx pptx xlsx doc ppt xls odt rtf epub html md csv tsv txt rst org eml msg p7s",
)
_READ_AS_PLAIN_TEXT = ("rst", "org")  # by our own readers


def readers_for(file_format: str, settings: ReaderSettings) -> Iterator[ReaderSpec]:
    """The preferred readers of a format, then ours, then plug-ins, then unstructured."""
    knows_better = [UNSTRUCTURED.name] if file_format in _READ_AS_PLAIN_TEXT else []
    preferred = [_named(name) for name in dict.fromkeys([*settings.prefer, *knows_better])]
    yield from (entry for entry in preferred if entry and file_format in entry.formats)
    for entry in _entries():
        if file_format in entry.formats and entry not in preferred:
            yield entry


def check_preferences(settings: ReaderSettings) -> None:
    for name in settings.prefer:
        if name == UNSTRUCTURED.name and not _installed(name):
            raise UsageError(
                f'readers.prefer names "{name}", but the extra of that name is missing.'
            )
        known = [entry.name for entry in (*BUILT_IN, UNSTRUCTURED)]
        if name in known or name in _plugin_targets():
            continue
        known += _plugin_targets()
        near = "".join(f' Did you mean "{n}"?' for n in difflib.get_close_matches(name, known, 1))
        raise UsageError(
            f'readers.prefer names an unknown reader, "{name}".{near} '
            f"The readers are: {', '.join(known)}."
        )


def fingerprint(settings: ReaderSettings) -> str:
    """Changes when the readers might give another result for the same bytes."""
    state = (
        __version__,
        [module for module in ("rapidocr", "unstructured") if _installed(module)],
        _plugin_targets(),
        settings.model_dump(exclude={"workers"}),
    )
    return hashlib.sha256(repr(state).encode()).hexdigest()[:16]


def broken_plugins() -> list[str]:
    """A sentence for each plug-in that cannot be loaded."""
    return _plugins()[1]


def _named(name: str) -> ReaderSpec | None:
    return next((entry for entry in _entries() if entry.name == name), None)


def _entries() -> Iterator[ReaderSpec]:
    """Lazy, so that a document that our own readers manage costs no search for plug-ins."""
    yield from BUILT_IN
    yield from _plugins()[0]
    if _installed(UNSTRUCTURED.name):
        yield UNSTRUCTURED


def _installed(module: str) -> bool:
    return importlib.util.find_spec(module) is not None


@cache
def _plugin_targets() -> dict[str, tuple[str, str]]:
    """Each plug-in's class and its package's version, by the reader's name."""
    from importlib.metadata import entry_points

    points = sorted(entry_points(group=PLUGIN_GROUP), key=lambda point: point.name)
    return {p.name: (f"{p.module}:{p.attr}", p.dist.version if p.dist else "") for p in points}


@cache
def _plugins() -> tuple[list[ReaderSpec], list[str]]:
    entries, problems = [], []
    for name, (target, _) in _plugin_targets().items():
        try:
            formats = ReaderSpec(name, target, frozenset()).load().formats
            entries.append(ReaderSpec(name, target, frozenset(formats)))
        except Exception as error:  # noqa: BLE001 - another package's fault must not stop ours
            problems.append(f'The plug-in reader "{name}" cannot be loaded: {error}.')
    return entries, problems
