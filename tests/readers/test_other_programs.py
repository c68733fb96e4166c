"""Reports, decks and workbooks with the usual traps, as LibreOffice saves them in each format.

Words in capitals are hidden or struck out in the way that they name.
"""

import struct
import zipfile
from pathlib import Path

import pytest
from support.reading import locators, read

from copydesk.readers.office import oxide
from copydesk.readers.unseen import UNSEEN, picture_warnings, unapplied_condition

FARES = """\
| Route | Summer Adult | Summer Child | Winter Adult | Winter Child |
| --- | --- | --- | --- | --- |
| North | 12 | 6 | 9 | 4 |
| North | 13 | 7 | 8 | 3 |"""


def saved(name):
    with zipfile.ZipFile(Path(__file__).parent / "data" / "saved_by_libreoffice.zip") as archive:
        return archive.read(name)


def sample(name):
    return read(name, saved(name))


@pytest.mark.parametrize("name", ["w.doc", "w.odt", "w.rtf"])
def test_a_report(name):
    document = sample(name)
    assert document.title == "Report on the North Ramp"
    assert locators(document)[1:] == ["§ Hoses", "§ Seals", "header and footer"]
    assert "It carries ~~40 tonnes~~ 32 tonnes at low water.\n" in document.markdown
    assert "A factor of 10^0.5 and 10⁶ in 1998^a too." in document.markdown
    assert "| Route | Summer Adult | Summer Child |" in document.markdown
    assert "| North | 13 | 7 |" in document.markdown
    assert document.warnings == [UNSEEN]
    assert "STYLEHIDDEN" not in document.markdown


@pytest.mark.parametrize("name", ["p.ppt", "p.odp"])
def test_a_deck(name):
    document = sample(name)
    assert "Open berths\n\nOne and two\n\nClosed berths\n\nFour and six" in document.markdown
    assert document.segments[2].text == FARES
    assert "secret" in document.markdown
    assert "secret" not in document.standing().markdown


def test_a_slides_body_that_the_first_library_misses_comes_from_the_second(monkeypatch):
    parse = oxide._parse

    def without_body(data, file_format):
        parsed = parse(data, file_format)
        del parsed["sections"][0]["elements"][1:]
        return parsed

    monkeypatch.setattr(oxide, "_parse", without_body)
    assert sample("p.ppt").segments[0].text.endswith("- First bullet here\n- Second bullet here")


@pytest.mark.parametrize("name", ["s.xls", "s.ods"])
def test_a_workbook(name):
    document = sample(name)
    assert document.standing().markdown.strip() == f"## Sheet\n\n{FARES}\n| South | 1 | 2 | 3 | 4 |"
    assert document.warnings == [UNSEEN]


@pytest.mark.parametrize(
    "shown",
    [
        "The ramp carries 32 tonnes and no more. Café № 5.\n\n~~PARASTRUCK old rule.~~",
        "Double ~~DSTRUCK~~ strike, white, tiny, end.",
        "Area is 10³ m².",
        "| North | 5 | 8~~9~~ |",
    ],
    ids=["hidden", "white and tiny", "raised", "in a cell"],
)
def test_the_styles_of_a_doc_file_are_applied(shown):
    document = sample("styles.doc")
    assert shown in document.markdown
    assert (document.title, document.warnings) == ("Ramp rules", [UNSEEN])


def test_a_doc_file_whose_styles_cannot_be_followed_is_read_with_a_warning():
    data = bytearray(saved("styles.doc"))
    directory = data.index(b"\xec\xa5") + 0x9A
    struct.pack_into("<I", data, directory + 12, 3)  # the length of the style sheet
    document = read("a.doc", bytes(data))
    assert "Last words." in document.markdown
    assert "styles are damaged" in document.warnings[0]


def test_a_doc_file_from_word_95_is_read_with_a_warning(monkeypatch):
    parsed = oxide._parse(saved("styles.doc"), "doc")
    monkeypatch.setattr(oxide, "_parse", lambda data, file_format: parsed)
    older = saved("styles.doc").replace(b"\xec\xa5\x01\x01", b"\xdc\xa5\x68\x00", 1)
    assert "Word 95" in read("a.doc", older).warnings[0]


@pytest.mark.parametrize("name", ["unseen.ppt", "unseen.odp"])
def test_shapes_that_are_hidden_covered_or_beside_the_slide_are_left_out(name):
    document = sample(name)
    assert document.segments[0].text == "## Berths\n\n32 tonnes\n\nLimit 10³"
    assert document.warnings == [*picture_warnings(4, 2), UNSEEN]


@pytest.mark.parametrize("name", ["looks.xls", "looks.ods"])
def test_tiny_cells_are_left_out(name):
    assert "| Tiny | open |  |" in sample(name).markdown


def test_a_condition_that_strikes_out_is_reported():
    assert unapplied_condition("Sheet") in sample("looks.ods").warnings
