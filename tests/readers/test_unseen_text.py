"""What is struck out is marked, what cannot be seen is left out, and all else stays."""

from email.message import EmailMessage

import docx
import openpyxl
import pptx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Font, PatternFill
from openpyxl.worksheet.table import Table
from pptx.dml.color import RGBColor
from pptx.util import Inches, Pt
from support.compound_file import compound_file
from support.office_files import append_xml, opendocument, run, saved
from support.reading import read

from copydesk.readers.unseen import UNSEEN, unapplied_condition

WHITE = '<w:color w:val="FFFFFF"/>'
LONG = "guidance for whoever fills in this template, which must never reach any wiki page"


@pytest.mark.parametrize("reader", ["ooxml", "python-docx"])
@pytest.mark.parametrize(
    ("properties", "shown"),
    [
        ('<w:rStyle w:val="Child"/>', ""),
        ('<w:rStyle w:val="Child"/><w:vanish w:val="0"/>', f" {LONG}"),
        ('<w:rStyle w:val="Gone"/>', f" ~~{LONG}~~"),
        (WHITE, ""),
        ('<w:sz w:val="2"/>', ""),
        ('<w:color w:val="000000"/><w:highlight w:val="black"/>', ""),
        (f'{WHITE}<w:shd w:val="clear" w:fill="000080"/>', f" {LONG}"),
    ],
)
def test_word_runs(reader, properties, shown):
    document = docx.Document()
    document.styles.add_style("Help", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    document.styles.add_style("Child", WD_STYLE_TYPE.CHARACTER).base_style = document.styles["Help"]
    document.styles.add_style("Gone", WD_STYLE_TYPE.CHARACTER).font.strike = True
    append_xml(document, f"<w:p>{run('Ramp')}{run(f' {LONG}', properties)}</w:p>")
    found = read("a.docx", saved(document), prefer=[reader])
    assert found.markdown == f"Ramp{shown}"
    assert found.warnings == ([] if shown else [UNSEEN])


def test_white_words_in_a_word_table_that_its_style_colours_stay():
    document = docx.Document()
    table = document.add_table(1, 1, style="Medium Shading 1 Accent 1")
    table.cell(0, 0).paragraphs[0].add_run("Vessel").font.color.rgb = docx.shared.RGBColor(
        *[255] * 3
    )
    assert read("a.docx", saved(document)).markdown == "Vessel"


def test_a_word_style_without_an_id_is_not_that_of_every_paragraph():
    document = docx.Document()
    for style in document.styles.element.xpath("w:style[@w:default]"):
        style.getparent().remove(style)
    spacer = document.styles.add_style("Spacer", WD_STYLE_TYPE.PARAGRAPH)
    spacer.font.size = docx.shared.Pt(1)
    spacer.style_id = None
    append_xml(document, f"<w:p>{run('Ramp')}</w:p>")
    assert read("a.docx", saved(document)).markdown == "Ramp"


@pytest.mark.parametrize("font", [Font(strike=True), Font(bold=True)])
def test_a_conditional_format_is_reported_if_it_strikes_out(font):
    book = openpyxl.Workbook()
    book.active.append(["Paint", "done"])
    book.active.conditional_formatting.add("A1", FormulaRule(formula=['B1="done"'], font=font))
    expected = [unapplied_condition("Sheet")] if font.strike else []
    assert read("a.xlsx", saved(book)).warnings == expected


def test_a_tiny_cell():
    book = openpyxl.Workbook()
    book.active.append(["Ramp", 40])
    book.active["B1"].font = Font(size=1)
    document = read("a.xlsx", saved(book))
    assert (document.markdown, document.warnings) == ("## Sheet\n\nRamp", [UNSEEN])


def test_white_and_tiny_words_among_others_on_a_slide():
    deck = pptx.Presentation()
    box = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, Inches(3), 9)
    runs = [box.text_frame.paragraphs[0].add_run() for _ in range(3)]
    for each, text in zip(runs, ["40 ", "41 ", "32 tonnes"], strict=True):
        each.text = text
    runs[0].font.color.rgb = RGBColor(255, 255, 255)
    runs[1].font.size = Pt(1)
    document = read("a.pptx", saved(deck))
    assert (document.markdown, document.warnings) == ("32 tonnes", [UNSEEN])


def test_sheet_cells():
    book = openpyxl.Workbook()
    sheet = book.active
    price = CellRichText(TextBlock(InlineFont(strike=True), "40"), " 32")
    for row in (
        ["Part", "Margin", "Price"],
        ["Hose", 7, price],
        ["Trial", 7, 1],
        ["Seal", 7, 99],
        ["Lamp", 7, 98],
        ["Pump", 7, 97],
    ):
        sheet.append(row)
    sheet.column_dimensions["B"].hidden = sheet.row_dimensions[3].hidden = True
    sheet["A1"].font = sheet["C4"].font = Font(color="FFFFFF")
    sheet["A1"].fill = PatternFill("solid", fgColor="000080")
    sheet["C5"].number_format = ";;;"
    sheet["C6"].font = Font(strike=True)
    document = read("a.xlsx", saved(book))
    assert document.markdown.split("\n")[2:] == [
        *("| Part | Price |", "| --- | --- |", "| Hose | ~~40~~ 32 |"),
        *("| Seal |  |", "| Lamp |  |", "| Pump | ~~97~~ |"),
    ]
    assert document.warnings == [UNSEEN]


def test_a_white_header_that_a_sheets_table_colours_stays():
    book = openpyxl.Workbook()
    for row in (["Part", "Price"], ["Hose", 3]):
        book.active.append(row)
    book.active["A1"].font = Font(color="FFFFFF")
    book.active.add_table(Table(displayName="Parts", ref="A1:B2"))
    assert "| Part | Price |" in read("a.xlsx", saved(book)).markdown


def test_slide_shapes():
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes

    def box(text, top, left=1):
        shape = shapes.add_textbox(Inches(left), Inches(top), Inches(3), Inches(0.5))
        shape.text = text
        return shape

    box("Beside the slide", 1, left=11)
    box("Switched off", 2).element.nvSpPr.cNvPr.set("hidden", "1")
    box("40 tonnes", 3)
    box("32 tonnes", 3).fill.solid()
    box("White", 4).text_frame.paragraphs[0].runs[0].font.color.rgb = RGBColor(255, 255, 255)
    shapes.add_shape(1, 0, Inches(5), Inches(9), Inches(2))
    box("On blue", 5.5).text_frame.paragraphs[0].runs[0].font.color.rgb = RGBColor(255, 255, 255)
    document = read("a.pptx", saved(deck))
    assert (document.markdown, document.warnings) == ("32 tonnes\n\nOn blue", [UNSEEN])


def test_a_hidden_section_of_an_opendocument_file():
    hidden = f'<text:section text:display="none"><text:p>{LONG}</text:p></text:section>'
    document = read("a.odt", opendocument("text", f"<text:p>Ramp</text:p>{hidden}"))
    assert (document.markdown, document.warnings) == ("Ramp", [UNSEEN])


def test_rtf_that_switches_its_formatting_without_groups():
    text = (
        r"{\rtf1\ansi It takes \v 99 \v0 \deleted 40 \deleted0 32 m\super 2\nosupersub  caf\'e9.}"
    )
    assert read("a.rtf", text).markdown == "It takes 32 m² café."


@pytest.mark.parametrize(
    ("css", "html", "shown"),
    [
        (".old{text-decoration:line-through}", '<i class="old">40 <b>t</b></i>', "~~40 t~~ "),
        ("p > em:not(.a){text-decoration-line: line-through}", "<em>40</em>", "~~40~~ "),
        ("", "<del>40 <code>t</code></del>", "~~40 t~~ "),
        ("/* a */ .x, .y {display:none}", '<i class="y">40</i>', ""),
        (".x{display:none} p .x{display:inline}", '<i class="x">40</i>', "40 "),
        (".x{display:none!important}", '<i class="x" style="display:inline">40</i>', ""),
        ("@media print{.x{display:none}}", '<i class="x">40</i>', "40 "),
        ("@media (max-width:9px){.x{display:none}}", '<i class="x">40</i>', "40 "),
        (".x::before{display:none} .x:odd!{display:none}", '<i class="x">40</i>', "40 "),
        (".x{color:#FFF}", '<i class="x">40</i>', ""),
        ("p{background:navy}", '<i style="color:white">40</i>', "40 "),
        ("", '<font color="#ffffff">40</font>', ""),
        ("", '<i style="font-size:0">99<b style="font-size:9pt">40</b></i>', "40 "),
        ("", '<i style="color:rgba(0, 0, 0, 0)">40</i>', ""),
        ("", '<i style="color:rgba(0, 0, 0, 0.6)">40</i>', "40 "),
        ("", '<i style="color:rgb(0, 0, 0)">40</i>', "40 "),
        ("", '<i style="color:hsl(0, 0%, 100%)">40</i>', ""),
        ("", '<i style="color:red;background:#f00">40</i>', ""),
        ("", '<i style="width:0;overflow:hidden">40</i>', ""),
        ("", '<i style="position:absolute;top:-9999px">40</i>', ""),
        ("", "<video>No video here</video><datalist><option>40</datalist>", ""),
        ("", '<i style="opacity:0">40</i>', ""),
        ("", '<i style="flex:1;width:0;overflow:hidden">40</i>', "40 "),
        ("", '<i style="top:-9999px">40</i>', "40 "),
        ("", '<i style="color:rgb(110%,0%,0%)">40</i>', "40 "),
        ("i {position:absolute} .far {left:-9999px}", '<i class="far">40</i>', ""),
        ("", '<i style="position:absolute;left:-9999px">40</i>', ""),
    ],
)
def test_css(css, html, shown):
    page = f"<html><style>{css}</style><p>It takes {html} 32.</p></html>"
    assert read("a.html", page).markdown == f"It takes {shown}32."


def test_white_text_stays_where_a_style_sheet_is_not_at_hand():
    page = '<html><link rel="stylesheet" href="a.css"><h1 style="color:#fff">Ramps</h1>'
    assert read("a.html", page).markdown == "# Ramps"


def test_struck_blocks_of_a_page():
    page = """<html><style>.x{text-decoration:line-through}</style>
    <del><p>Old rule.</p><ul><li>Old step.</ul></del><pre>run <s>--old </s>--new</pre>
    <table><tr><th>A<th>B<tr class=x><td>Old<td>1<tr><td>New<td>2</table>"""
    assert read("a.html", page).standing().markdown.split() == (
        [
            "```",
            "run",
            "--new",
            "```",
            "|",
            "A",
            "|",
            "B",
            "|",
            "|",
            "---",
            "|",
            "---",
            "|",
            "|",
            "New",
            "|",
            "2",
            "|",
        ]
    )


@pytest.mark.parametrize("old", ["<s>40</s>", '<span style="display:none">40</span>'])
def test_mail_is_read_from_the_version_that_shows_what_is_withdrawn(old):
    message = EmailMessage()
    message["Subject"] = "Limit"
    message.set_content("The ramp takes 40 32 tonnes.")
    message.add_alternative(f"<p>The ramp takes {old} 32 tonnes.</p>", subtype="html")
    assert read("a.eml", bytes(message)).standing().markdown.endswith("The ramp takes 32 tonnes.")


@pytest.mark.parametrize(
    "rich",
    [
        rb"{\rtf1\ansi It takes {\strike 40} 32 t.}",
        rb"{\rtf1\ansi\fromhtml1{\*\htmltag64 <p>}It takes {\*\htmltag84 <s>}\htmlrtf {\strike"
        rb"\htmlrtf0 40\htmlrtf }\htmlrtf0{\*\htmltag92 </s>} 32 t.{\*\htmltag72 </p>}}",
    ],
)
def test_outlooks_rich_text_says_what_its_plain_text_does_not(rich):
    streams = {
        "__substg1.0_1000001F": "It takes 40 32 t.".encode("utf-16-le"),
        "__substg1.0_10090102": bytes(8) + b"MELA" + bytes(4) + rich,
        "__properties_version1.0": bytes(32),
    }
    assert read("a.msg", compound_file(streams)).markdown.endswith("It takes ~~40~~ 32 t.")
