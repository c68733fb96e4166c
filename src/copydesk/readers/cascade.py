"""Read a document with its first reader, and with the next where that fails or loses text."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from copydesk.errors import DocumentError
from copydesk.prose.words import words
from copydesk.readers.finishing import finish
from copydesk.readers.formats import detect_format, extension
from copydesk.readers.registry import ReaderSpec, broken_plugins, readers_for
from copydesk.readers.unseen import PartlyShown
from copydesk.records.document import Document, Payload
from copydesk.settings import ReaderSettings

CENSUS = "the check for lost text"

# Another reader would meet the same obstacle.
_FINAL = ("encrypted", "too_large", "needs_ocr")
_COUNTED_FORMATS = ("docx", "pptx", "xlsx", "ppt", "xls", "odt", "odp", "ods", "rtf", "epub")
_EXPECTED_BINARY = ("pdf", "docx", "pptx", "xlsx", "epub", "odt")
_ARCHIVES = ("zip", "gz", "tgz", "tar", "bz2", "xz", "7z", "rar")
# Readers and the census never split all words alike, so a small difference is no loss.
_TOLERATED_SHARE, _TOLERATED_WORDS = 0.05, 3


@dataclass(frozen=True)
class _Reading:
    document: Document
    lost: Counter[str]  # the file's words that the document lacks


@dataclass
class Cascade:
    """The reading of one document, in this process."""

    payload: Payload
    settings: ReaderSettings
    # Steps that killed an earlier worker and are not taken again.
    fatal: Mapping[str, DocumentError] = field(default_factory=dict)
    announce: Callable[[str], None] = lambda step: None
    _notes: list[str] = field(default_factory=list, init=False)

    def read(self) -> Document:
        failures: dict[str, DocumentError] = {}
        readings: list[_Reading] = []
        for entry in readers_for(self._format, self.settings):
            try:
                document, unseen = self._read_with(entry)
            except DocumentError as error:
                failures[entry.name] = error
                if error.kind in _FINAL and entry.name not in self.fatal:
                    break
                continue
            if not readings:
                self._notes += _second_reader_notes(entry.name, failures)
            readings.append(_Reading(document, self._lost_words(document, unseen)))
            if not readings[-1].lost:
                break
        if not readings:
            raise _most_telling(list(failures.values())) or self._unsupported()
        return self._with_warnings(min(readings, key=lambda reading: reading.lost.total()))

    @cached_property
    def _format(self) -> str:
        return detect_format(self.payload, self.settings)

    def _read_with(self, entry: ReaderSpec) -> tuple[Document, str]:
        """The document, and the text that the reader left out on purpose."""
        if entry.name in self.fatal:
            raise self.fatal[entry.name]
        self.announce(entry.name)
        try:
            document = entry.load().read(self.payload, self._format, self.settings)
            unseen = document.unseen if isinstance(document, PartlyShown) else ""
            return finish(document, self.payload.name, self._format), unseen
        except DocumentError:
            raise
        except MemoryError:
            raise DocumentError("too_large", f"{entry.name} ran out of memory.") from None
        except ImportError as error:
            message = f"The reader {entry.name} cannot be loaded: {error}."
            raise DocumentError("unsupported", message) from error
        except BaseException as error:  # a panic in a Rust library is no `Exception`
            if isinstance(error, KeyboardInterrupt):
                raise
            cause = f"{type(error).__name__}: {error}"[:300]
            message = f"The file seems damaged: {entry.name} cannot read it ({cause})."
            raise DocumentError("corrupt", message) from error

    @cached_property
    def _held_words(self) -> Counter[str]:
        if self._format not in _COUNTED_FORMATS:
            return Counter()
        try:
            if CENSUS in self.fatal:
                raise self.fatal[CENSUS]
            self.announce(CENSUS)
            from copydesk.readers.office.census import held_words

            return held_words(self.payload.data, self._format) or Counter()
        except Exception as error:  # noqa: BLE001 - the text that was read is still good
            self._notes.append(f"The file could not be checked for lost text: {error}")
            return Counter()

    def _lost_words(self, document: Document, unseen: str) -> Counter[str]:
        """Empty unless the document clearly has less than the file holds."""
        if not self._held_words:
            return Counter()
        pieces = set(f"{document.title}\n{document.markdown}\n{unseen}".split())
        plain = set(filter(str.isascii, pieces))  # these are split far more quickly
        read = {*words(" ".join(plain)), *words(" ".join(pieces - plain))}
        lost = Counter({word: n for word, n in self._held_words.items() if word not in read})
        tolerated = max(self._held_words.total() * _TOLERATED_SHARE, _TOLERATED_WORDS)
        return lost if lost.total() > tolerated else Counter()

    def _with_warnings(self, reading: _Reading) -> Document:
        warnings = [*reading.document.warnings, *self._notes]
        if reading.lost:
            share = reading.lost.total() / self._held_words.total()
            examples = ", ".join(f'"{word}"' for word, _ in reading.lost.most_common(5))
            warnings.append(
                f"About {share:.0%} of the file's words were not read, such as {examples}."
            )
        if self._format == "txt" and (claimed := extension(self.payload.name)) in _EXPECTED_BINARY:
            warnings.append(f"The file is named as {claimed.upper()}, but it holds plain text.")
        return reading.document.model_copy(update={"warnings": warnings})

    def _unsupported(self) -> DocumentError:
        what = "this kind of binary file" if self._format == "binary" else f".{self._format} files"
        remedy = (
            "Unpack it first." if self._format in _ARCHIVES else "Save it as PDF, DOCX or text."
        )
        message = " ".join([f"There is no reader for {what}.", remedy, *broken_plugins()])
        return DocumentError("unsupported", message)


def _second_reader_notes(name: str, failures: dict[str, DocumentError]) -> list[str]:
    return [
        f"Read with {name}, because {failed} failed: {error}"
        for failed, error in failures.items()
        if error.kind != "empty"
    ]


def _most_telling(errors: list[DocumentError]) -> DocumentError | None:
    """One that names a remedy, else the first reader's."""
    if errors and all(error.kind == "empty" for error in errors):
        return max(errors, key=lambda error: len(error.message))
    return min(errors, key=lambda e: (e.kind not in _FINAL, e.kind == "unsupported"), default=None)
