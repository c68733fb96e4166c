import datetime
import subprocess
import sys

import docx
import pytest
from support.office_files import opendocument, read, saved, unzipped, zipped

from copydesk.errors import DocumentError
from copydesk.prose.words import words
from copydesk.readers.office.census import held_words

COMMENT = (
    "<office:annotation><dc:creator>Reviewer</dc:creator><dc:date>2024-01-02T03:04:05</dc:date>"
    "<text:p>Too rare</text:p></office:annotation>"
)


def frame(text, role=""):
    box = f"<draw:text-box><text:p>{text}</text:p></draw:text-box>"
    return f'<draw:frame presentation:class="{role}">{box}</draw:frame>'


def report():
    body = (
        '<text:h text:outline-level="1">Hoses</text:h>'
        f"<text:p>Store {COMMENT}at {frame('Boxed')}-12.5 °C.</text:p>"
    )
    meta = "<dc:title>Manual</dc:title><dc:date>2021-03-04T10:00:00</dc:date>"
    return opendocument("text", body, meta=f"<office:meta>{meta}</office:meta>")


def test_odt_keeps_comments_and_boxes_out_of_the_sentence():
    document = read("anydoc", report(), "odt")
    assert [(segment.locator, segment.text) for segment in document.segments] == [
        ("§ Hoses", "# Hoses\n\nStore at -12.5 °C.\n\nComment by Reviewer: Too rare\n\nBoxed")
    ]
    assert (document.title, document.date) == ("Manual", datetime.date(2021, 3, 4))
    assert set(held_words(report(), "odt")) <= set(words(document.markdown))


def test_odp_slides_are_located_by_number():
    notes = f"<presentation:notes>{frame('Say so')}</presentation:notes>"
    pages = [frame("Plan", "title"), "", frame("Untitled") + notes]
    data = opendocument("presentation", "".join(f"<draw:page>{p}</draw:page>" for p in pages))
    assert [(s.locator, s.text) for s in read("anydoc", data, "odp").segments] == [
        ("slide 1", "## Plan"),
        ("slide 3", "Untitled\n\nNotes:\n\nSay so"),
    ]


def test_ods_sheets_are_located_by_name():
    def row(*texts):
        cells = "".join(f"<table:table-cell><text:p>{t}</text:p></table:table-cell>" for t in texts)
        return f"<table:table-row>{cells}</table:table-row>"

    rows = row("Budget") + row("Item", "Change") + row("Rope", "-2.5%")
    data = opendocument("spreadsheet", f'<table:table table:name="Costs">{rows}</table:table>')
    (segment,) = read("anydoc", data, "ods").segments
    assert segment.locator == "sheet Costs"
    assert segment.text.endswith("Budget\n\n| Item | Change |\n| --- | --- |\n| Rope | -2.5% |")
    with pytest.raises(DocumentError, match="max_cells"):
        read("anydoc", data, "ods", max_cells=4)


def test_an_opendocument_file_with_a_password():
    manifest = "<manifest><file-entry><encryption-data/></file-entry></manifest>"
    parts = unzipped(report()) | {"META-INF/manifest.xml": manifest, "content.xml": b"\x93\x00"}
    with pytest.raises(DocumentError) as caught:
        read("anydoc", zipped(parts), "odt")
    assert caught.value.kind == "encrypted"


def test_rtf_has_its_comments_and_not_its_deletions():
    data = (
        rb"{\rtf1\ansi\ansicpg1252{\info{\title Caf\'e9 rules}{\revtim\yr2021\mo3\dy4}}"
        rb"Every {\cf1 \deleted\revauthdel1 sixty}{\revised ninety} days"
        rb"{\*\annotation Too rare}\par}"
    )
    document = read("anydoc", data, "rtf")
    assert document.markdown == "Every ninety days[^1]\n\n[^1]: Comment: Too rare"
    assert (document.title, document.date) == ("Café rules", datetime.date(2021, 3, 4))


@pytest.mark.parametrize("reader", ["office_oxide", "anydoc"])
@pytest.mark.parametrize("file_format", ["doc", "ppt", "xls"])
def test_a_damaged_legacy_file_is_corrupt(reader, file_format):
    with pytest.raises(DocumentError) as caught:
        read(reader, bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600), file_format)
    assert caught.value.kind == "corrupt"


def test_the_first_reader_imports_no_heavy_library():
    script = (
        "import sys\n"
        "from copydesk.readers.office.ooxml import *\n"
        "OoxmlReader().read(Payload(sys.stdin.buffer.read(), 'a'), 'docx', ReaderSettings())\n"
        "print(*sys.modules)"
    )
    command, data = [sys.executable, "-c", script], saved(docx.Document())
    loaded = subprocess.run(command, input=data, capture_output=True, check=True).stdout.split()
    assert not {b"docx", b"pptx", b"openpyxl", b"anydoc", b"office_oxide"} & set(loaded)
