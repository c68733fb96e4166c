import io
import random
import zipfile

import docx
import pytest
from support.compound_file import compound_file
from support.reading import failure, read

from copydesk.readers.formats import detect_format
from copydesk.records.document import Payload
from copydesk.settings import ReaderSettings

NOISE = random.Random(1).randbytes(3000)


def zipped(files):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return saved.getvalue()


@pytest.fixture(scope="module")
def word_file():
    document, saved = docx.Document(), io.BytesIO()
    document.add_paragraph("Date: 12 January 2026")
    document.add_paragraph("Hoses are inspected every 90 days.")
    document.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize("name", ["a.DOCX", "a.pdf", "a.txt", "a.xlsx", "a", "a.v2"])
def test_content_beats_the_name(word_file, name):
    assert "every 90 days" in read(name, word_file).markdown


def test_a_labelled_date_beats_the_files_metadata(word_file):
    assert str(read("a.docx", word_file).date) == "2026-01-12"


@pytest.mark.parametrize(
    ("name", "data", "media_type", "expected"),
    [
        ("a.doc", rb"{\rtf1 Hose}", None, "rtf"),
        ("a.xls", b"<table><tr><td>1</td></tr></table>", None, "html"),
        ("a.xls", b"Part\tDays\nHose\t90\n", None, "csv"),
        ("a.pdf", b"<!DOCTYPE html><p>Hose</p>", None, "html"),
        ("a.html", b"%PDF-1.7\n", "text/html", "pdf"),
        ("a.pdf", b"junk\r\n%PDF-1.7\n", None, "pdf"),
        ("a.txt", b"A PDF begins with %PDF-1.7 and a line end.", None, "txt"),
        ("a.txt", b"BMW parts are on order.", None, "txt"),
        ("a.jpg", b"\x89PNG\r\n\x1a\n", None, "png"),
        ("README.MD", b'<div align="center">Hose</div>\n\n# Ramp', None, "md"),
        ("a.md", b"# Ramp", "text/plain; charset=utf-8", "md"),
        ("export.php", b"a,b\n1,2\n", "text/csv", "csv"),
        ("LICENSE", b"Permission is granted.", None, "txt"),
        ("a", zipped({"mimetype": "application/vnd.oasis.opendocument.text"}), None, "odt"),
        ("a.xls", compound_file({"WordDocument": b"x"}), None, "doc"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_formats_are_told_apart(name, data, media_type, expected):
    assert detect_format(Payload(data, name, media_type), ReaderSettings()) == expected


@pytest.mark.parametrize(
    ("name", "data", "kind"),
    [
        ("a.docx", compound_file({"EncryptionInfo": b"x", "EncryptedPackage": b"x"}), "encrypted"),
        ("a.docx", b"", "empty"),
        ("a.docx", zipped({"a.txt": "Hose"}), "corrupt"),
        ("a.doc", compound_file({"WordDocument": b"x"})[:600], "corrupt"),
        ("a.pdf", NOISE, "corrupt"),
        ("a.pdf", bytes(3000), "corrupt"),
        ("a.pdf", b"Not Found", "corrupt"),
        ("a.csv", b"version https://git-lfs.github.com/spec/v1\nsize 5\n", "corrupt"),
        ("a.zip", zipped({"a.txt": "Hose"}), "unsupported"),
        ("a.bin", NOISE, "unsupported"),
        ("a.bin", b"\x00\x01\x02\x03", "unsupported"),
        ("a.txt", NOISE, "unsupported"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_has_its_cause(name, data, kind):
    assert failure(name, data).kind == kind


def test_a_truncated_file_is_corrupt(word_file):
    assert failure("a.docx", word_file[:600]).kind == "corrupt"


def test_text_under_a_binary_formats_name_is_read_with_a_warning():
    document = read("a.pdf", "Hoses are inspected every 90 days. " * 10)
    assert "plain text" in document.warnings[0]


def test_a_file_that_unpacks_past_the_limit_is_refused():
    error = failure("a.docx", zipped({"word/document.xml": bytes(2_000_000)}), max_unpacked_mb=1)
    assert error.kind == "too_large"
    assert "readers.max_unpacked_mb" in error.message
