"""The prose of PDFs, through both readers."""

import re
import textwrap

import pytest
from support.pdfs import Sheet, pdf, read, width_of

from copydesk.readers.pdf import layout
from copydesk.readers.pdf.pdfium import PdfiumReader
from copydesk.readers.pdf.plumber import PdfplumberReader

RAMP = (
    "The north ramp is inspected by the duty engineer before the first sailing of the day, and "
    "any fault in its hoses is written in the log that hangs beside the door of the pump room."
)
FUEL = (
    "Fuel is taken on at night, when no passengers are aboard, and the tanker stays on the quay "
    "until the mate has signed for the amount and the deck has been washed down with fresh water."
)
TIDE = (
    "At spring tides the slope of the linkspan is too steep for coaches, so they wait in the "
    "upper lane for the next sailing and their drivers are told of it at the ticket office."
)


@pytest.fixture(params=[PdfiumReader(), PdfplumberReader()], ids=lambda reader: reader.name)
def reader(request):
    return request.param


def paragraphs(reader, *sheets):
    return read(pdf(*sheets), reader).markdown.split("\n\n")


def test_headings_paragraphs_and_lists_become_markdown(reader):
    sheet = Sheet().text(72, 80, "Ramp manual", 20, "bold").paragraph(72, 110, RAMP)
    sheet.text(72, 160, "Bunkering", 14, "bold").paragraph(72, 180, FUEL)
    sheet.text(72, 230, "Steps", font="bold")
    sheet.text(72, 250, "•").text(90, 250, "Close the valve")
    sheet.text(72, 262, "1.").paragraph(90, 262, TIDE, 80).text(72, 298, "2. Sign the log")
    assert paragraphs(reader, sheet) == [
        "# Ramp manual", RAMP, "## Bunkering", FUEL, "### Steps",
        "- Close the valve", f"1. {TIDE}", "2. Sign the log",
    ]  # fmt: skip


def test_each_page_has_its_own_locator_and_a_blank_one_keeps_its_number(reader):
    data = pdf(Sheet().paragraph(72, 90, RAMP), Sheet(), Sheet().paragraph(72, 90, FUEL))
    document = read(data, reader)
    assert [(s.locator, s.text) for s in document.segments] == [("p. 1", RAMP), ("p. 3", FUEL)]
    assert document.warnings == []


@pytest.mark.parametrize("line_by_line", [False, True])
def test_columns_are_read_one_after_the_other(reader, line_by_line):
    columns = [textwrap.wrap(text, 32) for text in (RAMP, FUEL, TIDE)]
    lines = [(n, c, line) for c, column in enumerate(columns) for n, line in enumerate(column)]
    sheet = Sheet().text(150, 80, "A title that runs across the columns", 18)
    for number, column, line in sorted(lines) if line_by_line else lines:
        sheet.text(60 + 170 * column, 120 + 12 * number, line)
    assert paragraphs(reader, sheet)[1:] == [RAMP, FUEL, TIDE]


def test_a_paragraph_goes_on_in_the_next_column(reader):
    lines = textwrap.wrap(f"{RAMP} {FUEL}", 45)
    sheet = Sheet().lines(72, 90, lines[:5]).lines(320, 90, lines[5:])
    assert paragraphs(reader, sheet) == [f"{RAMP} {FUEL}"]


def test_addresses_side_by_side_stay_apart(reader):
    sheet = Sheet().lines(72, 90, ["Harbour Authority", "North Quay", "Oban"])
    sheet.lines(320, 90, ["Island Ferries", "Pier Road", "Craignure"])
    assert " ".join(paragraphs(reader, sheet)) == (
        "Harbour Authority North Quay Oban Island Ferries Pier Road Craignure"
    )


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
@pytest.mark.parametrize("turned", ["1 0 0 1 0 0", "0 1 -1 0 792 0", "-1 0 0 -1 612 792"])
def test_rotated_pages_and_rotated_text(reader, rotate, turned):
    sheet = Sheet(rotate).raw(f"{turned} cm").paragraph(72, 300, RAMP).paragraph(72, 350, FUEL)
    assert paragraphs(reader, sheet) == [RAMP, FUEL]


def test_a_stamp_in_the_margin_does_not_break_into_the_prose(reader):
    sheet = Sheet().paragraph(72, 300, RAMP).text(40, 340, "Received 3 May", 16, angle=90)
    assert paragraphs(reader, sheet) == [RAMP, "Received 3 May"]


def test_broken_words_are_mended_and_real_hyphens_kept(reader):
    lines = [
        "Every high-pressure hose on the ramp is due for inspec-",
        "tion in spring, and the engineer replaces any high-",
        "pressure hose that was made before the last Anglo-",
        "French standard came into force for both the pre-",
        "and post-war berths, with gaps of between 10-",
        "12 mm.",
    ]
    assert paragraphs(reader, Sheet().lines(72, 90, lines)) == [
        "Every high-pressure hose on the ramp is due for inspection in spring, and the engineer "
        "replaces any high-pressure hose that was made before the last Anglo-French standard "
        "came into force for both the pre- and post-war berths, with gaps of between 10-12 mm."
    ]


def test_a_word_broken_between_pages_is_whole_on_the_first(reader):
    sheets = Sheet().text(72, 400, "It is due for inspec-"), Sheet().text(72, 400, "tion in May.")
    assert paragraphs(reader, *sheets) == ["It is due for inspection", "in May."]


def test_ligatures_are_spelled_out(reader):
    assert paragraphs(reader, Sheet().text(72, 90, "The ﬁrst oﬃce")) == ["The first office"]


def test_signs_decimal_points_and_exponents_survive(reader):
    sheet = Sheet().text(72, 90, "−4.5 °C ≤ t, ±0.25 %").text(72, 130, "-3.75 is the lowest")
    sheet.text(72, 170, "About 10", font="mono").text(120, 166, "3", 6).text(127, 170, "litres")
    assert paragraphs(reader, sheet) == [
        "−4.5 °C ≤ t, ±0.25 %", "-3.75 is the lowest", "About 10³ litres",
    ]  # fmt: skip


def test_text_is_not_taken_for_markup(reader):
    sheet = Sheet().text(72, 90, "# of *all* [berths](x) <b>")
    assert paragraphs(reader, sheet) == [r"\# of \*all\* \[berths\](x) \<b>"]


def test_a_listing_keeps_its_lines(reader):
    sheet = Sheet().paragraph(72, 90, RAMP)
    sheet.lines(72, 140, ["if (open) {", "    lower(ramp);", "}"], font="mono")
    assert paragraphs(reader, sheet)[1] == "```\nif (open) {\n    lower(ramp);\n}\n```"


def test_chinese_gets_no_spaces_and_fake_bold_is_not_doubled(reader):
    sheet = Sheet()
    for number, character in enumerate("渡轮每天早上八点从北码头"):
        for offset in (0, 0.3, 0.6):
            sheet.text(72 + 12.5 * number + offset, 90, character)
    assert paragraphs(reader, sheet.text(72, 103, "出发。")) == ["渡轮每天早上八点从北码头出发。"]


def test_overprinted_lines_are_read_once_and_double_letters_twice(reader):
    sheet = Sheet().text(72, 90, "All 1100 bollards").text(72, 200, "hold")
    assert paragraphs(reader, sheet.text(72.4, 90.3, "All 1100 bollards")) == [
        "All 1100 bollards", "hold",
    ]  # fmt: skip


def test_right_to_left_text_is_in_reading_order(reader):
    standing = f"{'שקלים.'[::-1]} 12.50 {'המחיר הוא'[::-1]}"
    assert paragraphs(reader, Sheet().text(72, 90, standing)) == ["המחיר הוא 12.50 שקלים."]


def test_running_headers_footers_and_watermarks_are_given_once(reader):
    sheets = [
        Sheet()
        .text(72, 40, "Harbour Authority, ramp manual")
        .text(300, 400, "DRAFT", 60, angle=45)
        .paragraph(72, 90, text)
        .text(72, 760, f"Revision 4, page {number} of 3")
        for number, text in enumerate([RAMP, FUEL, TIDE], 1)
    ]
    first = ["Harbour Authority, ramp manual", "Revision 4, page 1 of 3", "DRAFT", RAMP]
    assert paragraphs(reader, *sheets) == [*first, FUEL, TIDE]


@pytest.mark.parametrize(
    "opening", ["Berth {} is dredged every year.", "Check the log before you go on.", "Berth {}"]
)
def test_pages_that_open_alike_lose_nothing(reader, opening):
    size = 14 if opening == "Berth {}" else 10
    sheets = [
        Sheet().text(72, 80, opening.format(n), size).paragraph(72, 120, RAMP) for n in (1, 2)
    ]
    for number, segment in enumerate(read(pdf(*sheets), reader).segments, 1):
        assert segment.text.lstrip("# ") == f"{opening.format(number)}\n\n{RAMP}"


def test_form_values_stand_beside_their_labels(reader):
    sheet = Sheet().text(72, 90, "Vessel: ____________").text(72, 120, "Berth:")
    sheet.text(90, 150, "Dangerous goods").text(90, 180, "Livestock")
    field = "/Subtype /Widget /DA (/plain 10 Tf) /FT"
    sheet.annotation(110, 90, 90, f"{field} /Tx /T (vessel) /V (Isle of Mull)")
    sheet.annotation(110, 120, 90, f"{field} /Ch /Ff 131072 /T (b) /V (n) /Opt [[(n) (North)]]")
    states = "/AP << /N << /Yes 3 0 R >> >>"
    sheet.annotation(72, 150, 12, f"{field} /Btn /T (goods) /V /Yes /AS /Yes {states}")
    sheet.annotation(72, 180, 12, f"{field} /Btn /T (stock) /V /Off /AS /Off {states}")
    sheet.annotation(400, 90, 12, "/Subtype /Text /Contents (Ask the mate)")
    assert paragraphs(reader, sheet) == [
        "Vessel: Isle of Mull", "Berth: North", "☒ Dangerous goods", "☐ Livestock",
        "Comment: Ask the mate",
    ]  # fmt: skip


def test_drawn_tick_boxes_show_which_is_crossed(reader):
    sheet = Sheet().raw("72 701 9 9 re S 112 701 9 9 re S")
    sheet.rule(112, 82, 121, 91).rule(112, 91, 121, 82).text(85, 90, "Yes").text(125, 90, "No")
    assert paragraphs(reader, sheet) == ["☐ Yes ☒ No"]


def test_a_line_that_runs_off_the_page_is_whole_and_cropped_text_is_left_out(reader):
    sheet = Sheet().text(72, 90, RAMP).text(-400, 300, "On the facing page")
    assert paragraphs(reader, sheet) == [RAMP]


def test_line_numbers_in_the_margin_are_left_out(reader):
    text = f"{RAMP} {FUEL} {TIDE}".lower()
    sheet = Sheet()
    for number, line in enumerate(textwrap.wrap(text, 34), 1):
        sheet.text(40, 90 + 12 * number, str(number)).text(72, 90 + 12 * number, line)
    assert paragraphs(reader, sheet) == [text]


def test_a_web_address_broken_between_lines_is_whole(reader):
    lines = ["The timetable is at https://www.", "example.org/ferries for all to read."]
    assert paragraphs(reader, Sheet().lines(72, 90, lines)) == ["".join(lines)]


def test_columns_of_one_line_sentences_are_no_table(reader):
    sides = [
        [f"The {side} ramp has {n} hoses in all." for n in range(4)] for side in ("top", "low")
    ]
    sheet = Sheet()
    for number, (left, right) in enumerate(zip(*sides, strict=True)):
        sheet.text(72, 90 + 12 * number, left).text(320, 90 + 12 * number, right)
    assert " ".join(paragraphs(reader, sheet)) == " ".join(sides[0] + sides[1])


def test_each_chapters_running_header_is_given_once_without_its_page_number(reader):
    sheets = [
        Sheet().text(72, 40, name, 8).text(520, 40, str(number), 8).paragraph(72, 90, RAMP)
        for number, name in enumerate(["Ramps", "Ramps", "Pumps", "Pumps"], 1)
    ]
    assert paragraphs(reader, *sheets) == ["Ramps", RAMP, RAMP, "Pumps", RAMP, RAMP]


@pytest.mark.parametrize("opening", ["The", "A busy", "After the", "In the"])
@pytest.mark.parametrize("depth", [2, 3])
def test_a_drop_cap_starts_its_paragraph(reader, opening, depth):
    text = f"{opening} {RAMP[4:]} {FUEL}"
    size = 15 * depth
    sheet = Sheet().text(72, 88 + 12 * depth, text[0], size)
    for number, line in enumerate(textwrap.wrap(text[1:].strip(), 60)):
        sheet.text(74 + width_of(text[0], size) * (number < depth), 100 + 12 * number, line)
    assert paragraphs(reader, sheet) == [text]


@pytest.mark.parametrize(("step", "x"), [(1, 50), (5, 50), (5, 480), (10, 50)])
def test_line_numbers_stay_out_of_the_prose(reader, step, x):
    text = " ".join([RAMP, FUEL, TIDE] * (1 if step == 1 else 3))
    lines = textwrap.wrap(text, 70)
    sheet = Sheet().lines(90, 100, lines)
    for number in range(step, len(lines) + 1, step):
        sheet.text(x, 88 + 12 * number, str(number), 8)
    assert " ".join(paragraphs(reader, sheet)) == text


def test_the_numbers_of_paragraphs_are_no_line_numbers(reader):
    sheet = Sheet()
    for number in range(1, 7):
        sheet.text(60, 60 + 50 * number, str(number)).paragraph(90, 60 + 50 * number, RAMP, 70)
    assert re.findall(r"\d", " ".join(paragraphs(reader, sheet))) == list("123456")


@pytest.mark.parametrize(
    ("small", "lift", "written"),
    [("0.5", 4, "10^0.5"), ("a", 4, "10^a"), ("th", 4, "10th"), ("2", -2, "10₂")],
)
def test_what_is_raised_or_lowered_joins_no_figure(reader, small, lift, written):
    sheet = Sheet().text(72, 100, "It grows by 10")
    sheet.text(72 + width_of("It grows by 10"), 100 - lift, small, 6.5)
    assert paragraphs(reader, sheet) == [f"It grows by {written}"]


def test_a_space_that_is_made_by_letter_spacing_parts_words(reader):
    shown = "(Set the chun) Tj 2.2 Tc (ks) Tj 0 Tc [220 (ize first.)] TJ"
    sheet = Sheet().raw(f"BT /plain 10 Tf 72 700 Td {shown} ET")
    assert paragraphs(reader, sheet) == ["Set the chunk size first."]


def titled(title="", second="North Ramp Hydraulics"):
    sheet = Sheet().text(72, 80, "Report on the", 20, "bold").text(72, 118, second, 20, "bold")
    sheet.text(72, 160, "1 Findings", 14, "bold").paragraph(72, 180, RAMP)
    return read(pdf(sheet, info={"Title": title})).title


@pytest.mark.parametrize(
    "stated", ["", "Findings", "Chapter 1", "Word Document", "Full page photo", "Report on the"]
)
def test_a_title_on_two_lines_beats_a_default_or_a_sections_name(stated):
    assert titled(stated) == "Report on the North Ramp Hydraulics"


def test_a_title_that_the_author_gave_stands():
    assert titled("Ramp report, spring") == "Ramp report, spring"


def test_words_that_the_layout_drops_are_reported(monkeypatch):
    monkeypatch.setattr(layout, "without_line_numbers", lambda phrases: phrases[:1])
    [warning] = read(pdf(Sheet().paragraph(72, 100, RAMP))).warnings
    assert warning.startswith('some words on page 1 were not read, such as "beside", "door"')
