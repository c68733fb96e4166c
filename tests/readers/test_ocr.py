"""Scanned pages and image files, with the extra `ocr` and without it."""

import io
import sys
from importlib.util import find_spec

import pytest
from PIL import Image, ImageOps
from support.pdfs import Sheet, pdf, photograph, read, table_rows, width_of

from copydesk.errors import DocumentError
from copydesk.prose.withdrawn import standing_text
from copydesk.readers.ocr import ImageReader
from copydesk.readers.pdf.pdfium import PdfiumReader
from copydesk.readers.pdf.plumber import PdfplumberReader
from copydesk.records.document import Payload
from copydesk.settings import ReaderSettings

LINES = ["The hoses are inspected every", "ninety days at 12.5 bar."]
SENTENCE = " ".join(LINES)
TYPED = "This page has a text layer."

needs_extra = pytest.mark.skipif(not find_spec("rapidocr"), reason="needs the extra ocr")
both_readers = pytest.mark.parametrize("reader", [PdfiumReader(), PdfplumberReader()])


@pytest.fixture
def without_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)


def scan():
    return photograph(Sheet().lines(72, 100, LINES, 14))


def slip(sheet=None):
    """The top left of a page, which is quicker to read."""
    return (photograph(sheet) if sheet else scan()).crop((60, 90, 660, 330))


def saved(image, file_format, **options):
    data = io.BytesIO()
    image.save(data, file_format, **options)
    return data.getvalue()


def read_image(data, **settings):
    return ImageReader().read(Payload(data, "scan"), "png", ReaderSettings(**settings))


@needs_extra
@both_readers
def test_only_the_pages_without_text_are_recognised(reader, capfd):
    document = read(pdf(Sheet().text(72, 100, TYPED), Sheet().picture(scan())), reader)
    assert [(s.locator, s.text) for s in document.segments] == [("p. 1", TYPED), ("p. 2", SENTENCE)]
    assert document.warnings == []
    assert capfd.readouterr() == ("", "")


@needs_extra
def test_a_stamp_does_not_hide_a_scan_and_is_read_once():
    markdown = read(pdf(Sheet().picture(scan()).text(72, 400, "Exhibit 12", 14))).markdown
    assert markdown == f"{SENTENCE}\n\nExhibit 12"


@needs_extra
@pytest.mark.parametrize("angle", [3, 90, 180, 270])
def test_any_orientation(angle):
    image = slip().rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    assert read_image(saved(image, "PNG")).markdown == SENTENCE


@needs_extra
@pytest.mark.parametrize("file_format", ["JPEG", "BMP", "WEBP", "GIF"])
def test_image_formats(file_format):
    assert read_image(saved(slip(), file_format)).markdown == SENTENCE


@needs_extra
def test_black_letters_on_a_transparent_ground():
    image = Image.new("RGBA", slip().size)
    image.putalpha(ImageOps.invert(slip().convert("L")))
    assert read_image(saved(image, "PNG")).markdown == SENTENCE


@needs_extra
def test_each_page_of_a_tiff_is_read_and_tables_stay_tables():
    table = [["Part", "Change"], ["Hose", "-1.5"], ["Chain of the\nouter flap", "20.75"]]
    second = slip(Sheet().table([72, 200, 330], 80, table, ruled=True))
    first, last = read_image(saved(slip(), "TIFF", save_all=True, append_images=[second])).segments
    assert (first.locator, first.text, last.locator) == ("p. 1", SENTENCE, "p. 2")
    assert table_rows(last.text) == [*table[:2], ["Chain of the outer flap", "20.75"]]


@needs_extra
def test_a_picture_without_text_is_empty():
    with pytest.raises(DocumentError) as caught:
        read_image(saved(Image.new("RGB", (200, 100), "teal"), "PNG"))
    assert caught.value.kind == "empty"


@needs_extra
def test_an_image_that_is_cut_short_is_corrupt():
    with pytest.raises(DocumentError) as caught:
        read_image(saved(slip(), "PNG")[:400])
    assert caught.value.kind == "corrupt"


def test_a_tiff_with_too_many_pages_is_refused():
    with pytest.raises(DocumentError) as caught:
        read_image(saved(slip(), "TIFF", save_all=True, append_images=[slip()]), max_pages=1)
    assert caught.value.kind == "too_large"


@both_readers
def test_without_the_extra_a_scan_needs_ocr(reader, without_extra):
    with pytest.raises(DocumentError, match=r'pip install "\.\[ocr\]"') as caught:
        read(pdf(Sheet().picture(scan())), reader)
    assert caught.value.kind == "needs_ocr"


def test_without_the_extra_an_image_needs_ocr(without_extra):
    with pytest.raises(DocumentError) as caught:
        read_image(saved(slip(), "PNG"))
    assert caught.value.kind == "needs_ocr"


@both_readers
def test_without_the_extra_the_unread_pages_are_named(reader, without_extra):
    typed, scanned = Sheet().text(72, 100, TYPED), Sheet().picture(scan())
    garbled = Sheet().text(72, 100, "\x17\x0b\x08\x03\x15\x04\x10\x13" * 3, font="nameless")
    document = read(pdf(typed, scanned, garbled, typed, scanned), reader)
    assert [segment.locator for segment in document.segments] == ["p. 1", "p. 4"]
    (warning,) = document.warnings
    assert "pages 2-3, 5" in warning
    assert 'pip install ".[ocr]"' in warning


@needs_extra
def test_words_that_are_struck_out_in_a_picture_do_not_stand():
    start = 72 + width_of("It may carry ", 14)
    sheet = Sheet().text(72, 100, "It may carry 40 tonnes 32 tonnes.", 14)
    sheet.patch(start, 95.5, width_of("40 tonnes", 14), 1, gray=0)
    found = read_image(saved(slip(sheet), "PNG")).markdown
    assert standing_text(found) == "It may carry 32 tonnes."
