"""Metadata, passwords, limits and damage in PDFs."""

import datetime
import random
import subprocess
import sys

import pytest
from support.pdfs import Sheet, pdf, read

from copydesk.errors import DocumentError
from copydesk.readers.pdf.pdfium import PdfiumReader
from copydesk.readers.pdf.plumber import PdfplumberReader

SENTENCE = "The hoses of the north ramp are inspected every 90 days by the duty engineer."


@pytest.fixture(params=[PdfiumReader(), PdfplumberReader()], ids=lambda reader: reader.name)
def reader(request):
    return request.param


def page():
    return Sheet().text(72, 80, "Ramp manual", 20).text(72, 120, SENTENCE)


def failure(data, reader, **settings):
    with pytest.raises(DocumentError) as caught:
        read(data, reader, **settings)
    return caught.value


def test_title_and_date_come_from_the_metadata(reader):
    info = {"Title": "Hose care", "CreationDate": "D:20240131120000+01'00'"}
    document = read(pdf(page(), info=info), reader)
    assert (document.title, document.date) == ("Hose care", datetime.date(2024, 1, 31))


@pytest.mark.parametrize("title", ["", "Microsoft Word - x.doc", "untitled", "ramp_v2", "a.indd"])
def test_a_useless_title_gives_way_to_the_largest_text(reader, title):
    document = read(pdf(page(), info={"Title": title, "CreationDate": "D:20241399"}), reader)
    assert (document.title, document.date) == ("Ramp manual", None)


def test_an_owner_password_is_no_obstacle(reader):
    assert SENTENCE in read(pdf(page(), user_password=""), reader).markdown


def test_a_user_password_is_reported(reader):
    error = failure(pdf(page(), user_password="secret"), reader)
    assert error.kind == "encrypted"
    assert "password" in error.message


def test_too_many_pages_are_refused(reader):
    data = pdf(page(), page(), page())
    assert len(read(data, reader, max_pages=3).segments) == 3
    error = failure(data, reader, max_pages=2)
    assert error.kind == "too_large"
    assert "readers.max_pages" in error.message


@pytest.mark.parametrize("data", [b"%PDF-1.4\nnothing more", pdf(page())[:300]], ids=["no", "cut"])
def test_a_damaged_file_is_corrupt(reader, data):
    assert failure(data, reader).kind == "corrupt"


def test_blank_pages_are_no_success(reader):
    assert failure(pdf(Sheet(), Sheet()), reader).kind == "empty"


def test_a_lost_page_is_named_and_the_others_are_read():
    data = pdf(page(), page())
    start = data.rindex(b"<< /Type /Page ")
    end = data.index(b"\nendobj", start)
    document = read(data[:start] + b"null".ljust(end - start) + data[end:])
    assert [segment.locator for segment in document.segments] == ["p. 1"]
    assert document.warnings == ["page 2 cannot be read: the file is damaged there"]


def test_pdfplumber_reads_a_page_from_which_pdfium_drops_text():
    sheet = Sheet().text(72, 90, "Ferry")
    for number, character in enumerate("渡轮每天出发"):  # in a font that no machine has
        sheet.text(72 + 10 * number, 150, character)
    document = read(pdf(page(), sheet))
    assert (document.segments[1].text, document.warnings) == ("Ferry\n\n渡轮每天出发", [])


def test_random_damage_gives_a_document_or_a_document_error(reader, monkeypatch, capfd):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    data = pdf(page().table([72, 150, 250], 200, [["a", "1"]] * 3, ruled=True))
    chance, outcomes = random.Random(1), set()
    locked = pdf(page(), user_password="secret")
    for _ in range(60):
        failure(locked, reader)  # whose cause must not be taken for the next file's
        damaged = bytearray(data)
        for _ in range(12):
            damaged[chance.randrange(len(data))] = chance.choice(b"0189 -./<>[]")
        try:
            outcomes.add("read" if read(bytes(damaged), reader).segments else "nothing")
        except DocumentError as error:
            outcomes.add(error.kind)
    assert {"read"} <= outcomes <= {"read", "corrupt", "empty", "needs_ocr"}
    assert capfd.readouterr() == ("", "")


def test_naming_the_readers_imports_no_library():
    modules = "copydesk.readers.pdf.pdfium, copydesk.readers.pdf.plumber, copydesk.readers.ocr"
    script = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert not {b"pypdfium2", b"pdfplumber", b"rapidocr", b"PIL", b"numpy"} & set(loaded.split())
