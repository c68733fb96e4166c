import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from support.office_files import (
    NAMESPACES,
    OPEN_XML,
    as_strict,
    edited,
    read,
    saved,
    unzipped,
    with_part,
    zipped,
)

from copydesk.errors import DocumentError
from copydesk.prose.words import words
from copydesk.readers.office.census import held_words

FIRST = "ppt/slides/slide1.xml"
PLACE = (0, 0, 900_000, 900_000)
every_reader = pytest.mark.parametrize("reader", ["ooxml", "python-pptx", "office_oxide"])
both_readers = pytest.mark.parametrize("reader", ["ooxml", "python-pptx"])


def deck_of(*titles):
    deck = pptx.Presentation()
    for title in titles:
        deck.slides.add_slide(deck.slide_layouts[1]).shapes.title.text = title
    return deck


@every_reader
def test_slides_are_numbered_as_shown_with_blank_ones_counted(reader):
    deck = deck_of("Last", "Harbour plan", "")
    order = deck.slides._sldIdLst
    order.append(order[0])
    document = read(reader, saved(deck), "pptx")
    located = [(segment.locator, segment.text) for segment in document.segments]
    assert located == [("slide 1", "## Harbour plan"), ("slide 3", "## Last")]
    assert (document.title, document.date) == ("Harbour plan", None)


@both_readers
def test_bullets_groups_and_notes(reader):
    deck = deck_of("Tides")
    slide = deck.slides[0]
    frame = slide.placeholders[1].text_frame
    frame.text = "Low water\n-1.75 m"
    frame.paragraphs[1].level = 1
    group = slide.shapes.add_group_shape().shapes.add_group_shape()
    group.shapes.add_textbox(0, 6_300_000, 900_000, 400_000).text = "Deep"
    slide.notes_slide.notes_text_frame.text = "Mention the gauge."
    assert read(reader, saved(deck), "pptx").markdown == (
        "## Tides\n\n- Low water\n  - -1.75 m\n\nDeep\n\nNotes:\n\nMention the gauge."
    )


@every_reader
def test_a_table_keeps_values_under_their_headers(reader):
    deck = deck_of("Costs")
    table = deck.slides[0].shapes.add_table(2, 3, *PLACE).table
    table.cell(0, 0).merge(table.cell(0, 1))
    for cell, text in zip(table.iter_cells(), ["Both", "", "C", "1", "-2.5", "3"], strict=True):
        cell.text = text
    markdown = read(reader, saved(deck), "pptx").markdown
    assert markdown.endswith("| Both | Both | C |\n| --- | --- | --- |\n| 1 | -2.5 | 3 |")


@both_readers
def test_a_chart_gives_its_values_as_displayed(reader):
    deck, data = deck_of("Growth"), CategoryChartData(number_format="0.0%")
    data.categories = ["North", "East", "South"]
    data.add_series("2024", [0.125, None, -0.03])
    chart = deck.slides[0].shapes.add_chart(XL_CHART_TYPE.LINE, *PLACE, data).chart
    chart.chart_title.text_frame.text = "By region"
    assert read(reader, saved(deck), "pptx").markdown.splitlines()[2:] == [
        "Chart: By region",
        "",
        "| Category | 2024 |",
        "| --- | --- |",
        "| North | 12.5% |",
        "| East |  |",
        "| South | -3.0% |",
    ]


def with_diagram():
    space = f'xmlns:d="{OPEN_XML}/drawingml/2006/diagram"'
    points = "".join(
        f'<d:pt modelId="{name}"><d:t><a:p><a:r><a:t>{name}</a:t></a:r></a:p></d:t></d:pt>'
        for name in ("Pilot", "Master")
    )
    model = (
        f"<d:dataModel {space} {NAMESPACES}><d:ptLst>{points}</d:ptLst>"
        '<d:cxnLst><d:cxn srcId="Master" destId="Pilot"/></d:cxnLst></d:dataModel>'
    )
    frame = (
        '<p:graphicFrame><p:nvGraphicFramePr><p:cNvPr id="9" name=""/>'
        "<p:nvPr/></p:nvGraphicFramePr>"
        f'<a:graphic><a:graphicData uri="diagram"><d:relIds {space} r:dm="diagramData"/>'
        "</a:graphicData></a:graphic></p:graphicFrame></p:spTree>"
    )
    data = edited(saved(deck_of("Crew")), FIRST, "</p:spTree>", frame)
    return with_part(data, FIRST, "diagramData", "ppt/diagrams/data1.xml", model)


def test_smartart_keeps_its_hierarchy():
    assert read("ooxml", with_diagram(), "pptx").markdown == "## Crew\n\n- Master\n  - Pilot"


def test_the_second_reader_gives_smartart_text():
    assert read("python-pptx", with_diagram(), "pptx").markdown == "## Crew\n\n- Pilot\n- Master"


@both_readers
def test_comments_and_hidden_slides_are_read(reader):
    deck = deck_of("Draft")
    deck.slides[0].element.set("show", "0")
    comments = f"<p:cmLst {NAMESPACES}><p:cm><p:text>Check this</p:text></p:cm></p:cmLst>"
    data = with_part(saved(deck), FIRST, "comments", "ppt/comments/comment1.xml", comments)
    assert read(reader, data, "pptx").markdown == "## Draft (hidden slide)\n\nComment: Check this"


def test_automatic_numbers_are_as_displayed():
    deck = deck_of("Steps")
    frame = deck.slides[0].placeholders[1].text_frame
    frame.text = "Moor\nUnload"
    for paragraph in frame.paragraphs:
        properties = paragraph._p.get_or_add_pPr()
        tag = f"{{{OPEN_XML}/drawingml/2006/main}}buAutoNum"
        properties.append(properties.makeelement(tag, type="arabicParenR", startAt="3"))
    assert read("ooxml", as_strict(saved(deck)), "pptx").markdown.endswith("3) Moor\n4) Unload")


def test_a_damaged_slide_is_named_and_costs_no_other():
    parts = unzipped(saved(deck_of("One", "Two")))
    document = read("ooxml", zipped(parts | {FIRST: b"<p:sld"}), "pptx")
    assert [segment.locator for segment in document.segments] == ["slide 2"]
    assert document.warnings[0].startswith("Slide 1 was not read.")


@every_reader
def test_too_many_slides(reader):
    with pytest.raises(DocumentError, match="max_pages") as caught:
        read(reader, saved(deck_of("a", "b", "c")), "pptx", max_pages=2)
    assert caught.value.kind == "too_large"


def test_the_census_leaves_out_the_layouts_prompts():
    assert list(held_words(saved(deck_of("Harbour plan")), "pptx")) == words("Harbour plan")
