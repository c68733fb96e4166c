"""One report, deck and workbook with the usual traps, as LibreOffice saves them in each format.

Words in capitals are hidden or struck out in the way that they name.
"""

import zipfile
from pathlib import Path

import pytest
from support.reading import locators, read

from copydesk.readers.office import oxide
from copydesk.readers.unseen import UNSEEN

FARES = """\
| Route | Summer Adult | Summer Child | Winter Adult | Winter Child |
| --- | --- | --- | --- | --- |
| North | 12 | 6 | 9 | 4 |
| North | 13 | 7 | 8 | 3 |"""


def sample(name):
    with zipfile.ZipFile(Path(__file__).parent / "data" / "saved_by_libreoffice.zip") as archive:
        return read(name, archive.read(name))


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
    assert name == "w.doc" or "STYLEHIDDEN" not in document.markdown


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
