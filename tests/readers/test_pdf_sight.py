"""What a PDF holds and does not show, or shows as struck out, through both readers."""

import pytest
from PIL import Image
from support.pdfs import HEIGHT, Sheet, pdf, photograph, read, table_rows, width_of

from copydesk.errors import DocumentError
from copydesk.prose.withdrawn import standing_text
from copydesk.readers.pdf.pdfium import PdfiumReader
from copydesk.readers.pdf.plumber import PdfplumberReader

OPENING = "The ramp is inspected by the duty engineer before the first sailing of the day."
CLAIM = "It may carry 40 tonnes at low water."
START, LENGTH = 72 + width_of("It may carry "), width_of("40 tonnes")


@pytest.fixture(params=[PdfiumReader(), PdfplumberReader()], ids=lambda reader: reader.name)
def reader(request):
    return request.param


def page(rotate=0):
    return Sheet(rotate).text(72, 100, OPENING)


def claiming(rotate=0):
    return page(rotate).text(72, 200, CLAIM)


def after_opening(reader, sheet):
    return read(pdf(sheet), reader).markdown.removeprefix(OPENING).strip()


LINE = f"{START} {HEIGHT - 197} {START + LENGTH} {HEIGHT - 196}"
STRIKES = {
    "stroke": lambda sheet: sheet.rule(START, 197, START + LENGTH, 197),
    "bar": lambda sheet: sheet.patch(START, 196.5, LENGTH, 0.7, gray=0),
    "markup": lambda sheet: sheet.annotation(START, 200, LENGTH, "/Subtype /StrikeOut"),
    "line": lambda sheet: sheet.annotation(START, 200, LENGTH, f"/Subtype /Line /L [{LINE}]"),
    "ink": lambda sheet: sheet.annotation(START, 200, LENGTH, f"/Subtype /Ink /InkList [[{LINE}]]"),
}


@pytest.mark.parametrize("how", STRIKES)
@pytest.mark.parametrize("rotate", [0, 90])
def test_struck_out_words_are_marked(reader, how, rotate):
    found = after_opening(reader, STRIKES[how](claiming(rotate)))
    assert found == "It may carry ~~40 tonnes~~ at low water."
    assert standing_text(found) == "It may carry at low water."


def test_a_tracked_change_is_parted_from_the_figure_that_it_touches(reader):
    start = 72 + width_of("Pay ")
    sheet = page().text(72, 200, "Pay 4032 euros.").rule(start, 197, start + width_of("40"), 197)
    assert after_opening(reader, sheet) == "Pay ~~40~~ 32 euros."


def test_a_struck_out_row_stays_in_its_table(reader):
    rows = [["Part", "Supplier", "Price"], ["Hose", "Old Quay", "90"], ["Hose", "Northline", "120"]]
    sheet = page().table([72, 130, 200, 250], 200, rows, ruled=True).rule(74, 228, 248, 228)
    assert table_rows(after_opening(reader, sheet))[1] == ["~~Hose~~", "~~Old Quay~~", "~~90~~"]


def test_other_lines_strike_nothing_out(reader):
    underlined = claiming().rule(START, 201.5, START + LENGTH, 201.5)
    overlined = claiming().rule(START, 191.5, START + LENGTH, 191.5)
    behind = page().rule(60, 197, 260, 197).patch(70, 188, 170, 16).text(72, 200, CLAIM)
    for sheet in (underlined, overlined, behind):
        assert after_opening(reader, sheet) == CLAIM
    chart = page().rule(72, 197, 500, 197).text(200, 200, "42")
    assert after_opening(reader, chart) == "42"


GREY = Image.linear_gradient("L").convert("RGB")
HIDINGS = {
    "white": lambda: page().raw("1 g").text(72, 200, CLAIM),
    "large and white": lambda: page().raw("1 g").text(72, 200, CLAIM, 20),
    "black on black": lambda: page().patch(60, 185, 300, 20, gray=0).text(72, 200, CLAIM),
    "unpainted": lambda: page().raw("3 Tr").text(72, 200, CLAIM),
    "unpainted on a rule": lambda: page().rule(0, 198, 600, 198).raw("3 Tr").text(72, 200, CLAIM),
    "transparent": lambda: page().raw("/clear gs").text(72, 200, CLAIM),
    "tiny": lambda: page().text(72, 200, CLAIM, 0.6),
    "in a layer that is off": lambda: page().raw("/OC /off BDC").text(72, 200, CLAIM).raw("EMC"),
    "cut away": lambda: page().raw("0 0 50 50 re W n").text(72, 200, CLAIM),
    "blacked out": lambda: claiming().patch(60, 185, 300, 20, gray=0),
    "under a picture": lambda: claiming().picture(GREY, 60, 150, 300, 100),
    "under an annotation": lambda: claiming().annotation(
        60, 200, 300, "/Subtype /Square /IC [1 1 1] /C [1 1 1]"
    ),
}


@pytest.mark.parametrize("how", HIDINGS)
def test_text_out_of_sight_is_left_out_and_reported(reader, how):
    document = read(pdf(HIDINGS[how]()), reader)
    assert document.markdown == OPENING
    assert document.warnings[0].startswith("text that cannot be seen on page 1 is left out")


SHOWINGS = {
    "white on black": lambda: page().patch(60, 185, 300, 20, 0).raw("1 g").text(72, 200, CLAIM),
    "white on a picture": lambda: (
        page().picture(GREY, 60, 185, 200, 40).raw("1 g").text(72, 200, CLAIM)
    ),
    "over its white shadow": lambda: (
        page().raw("1 g").text(72.3, 200.3, CLAIM).raw("0 g").text(72, 200, CLAIM)
    ),
    "under a clear patch": lambda: claiming().raw("/clear gs").patch(60, 185, 300, 20),
    "highlighted": lambda: claiming().annotation(60, 200, 300, "/Subtype /Highlight /C [1 1 0]"),
    "framed": lambda: claiming().raw(f"60 {HEIGHT - 210} 300 30 re 62 {HEIGHT - 208} 296 26 re f*"),
}


@pytest.mark.parametrize("how", SHOWINGS)
def test_text_that_can_be_seen_stays(reader, how):
    document = read(pdf(SHOWINGS[how]()), reader)
    assert (document.markdown, document.warnings) == (f"{OPENING}\n\n{CLAIM}", [])


def test_a_figure_that_is_covered_and_retyped_gives_the_new_one(reader):
    sheet = claiming().patch(START - 1, 190, 13, 13).text(START, 200, "42")
    assert after_opening(reader, sheet) == CLAIM.replace("40", "42")


def test_a_page_with_only_hidden_text_is_empty(reader):
    with pytest.raises(DocumentError, match="what is hidden is not read"):
        read(pdf(Sheet().raw("1 g").text(72, 200, CLAIM)), reader)


@pytest.mark.parametrize("is_under", [False, True])
def test_a_scans_text_layer_counts_over_or_under_it(reader, is_under):
    lines = [OPENING, CLAIM, OPENING]
    scan = photograph(Sheet().lines(72, 100, lines))
    under = Sheet().lines(72, 100, lines).picture(scan)
    over = Sheet().picture(scan).raw("3 Tr").lines(72, 100, lines)
    document = read(pdf(under if is_under else over), reader)
    assert (" ".join(document.markdown.split()), document.warnings) == (" ".join(lines), [])


def test_the_text_layer_of_a_scan_that_is_set_among_typed_text_counts(reader):
    cutting = photograph(claiming()).crop((96, 288, 416, 352))
    sheet = page().picture(cutting, 60, 180, 200, 40).raw("3 Tr").text(72, 200, CLAIM)
    assert after_opening(reader, sheet) == CLAIM


def test_a_picture_beside_text_is_reported_and_a_logo_is_not(reader):
    sheets = page().picture(GREY, 450, 20, 120, 50), page().picture(GREY, 72, 300, 300, 40)
    warnings = read(pdf(*sheets), reader).warnings
    assert warnings == ["the pictures on page 2 are not read, nor any text in them"]


TICKS = {
    "stroke": lambda sheet: sheet.raw(
        f"74 {HEIGHT - 196} m 76 {HEIGHT - 199} l 81 {HEIGHT - 192} l S"
    ),
    "dot": lambda sheet: sheet.patch(74.5, 193.5, 5, 5, gray=0),
    "letter": lambda sheet: sheet.text(73.7, 199.5, "X"),
}


@pytest.mark.parametrize("how", TICKS)
def test_drawn_tick_boxes_show_their_state(reader, how):
    sheet = page()
    for y, label in ((200, "Replace the hoses"), (220, "Test the brake")):
        sheet.raw(f"72 {HEIGHT - y - 1} 10 10 re S").text(88, y, label)
    assert after_opening(reader, TICKS[how](sheet)) == "☒ Replace the hoses\n\n☐ Test the brake"


def test_the_key_of_a_chart_has_no_tick_boxes(reader):
    sheet = page()
    for y, label in ((200, "Cars"), (220, "Coaches")):
        sheet.raw(f"q 1 0 0 rg 72 {HEIGHT - y - 1} 10 10 re B Q").text(88, y, label)
    assert after_opening(reader, sheet) == "Cars\n\nCoaches"
