import datetime

import docx
import pytest
from support.office_files import (
    NAMESPACES,
    append_xml,
    as_strict,
    edited,
    paragraph,
    read,
    run,
    saved,
    with_part,
)

from copydesk.errors import DocumentError
from copydesk.prose.words import words
from copydesk.readers.cascade import Cascade
from copydesk.readers.office.census import held_words
from copydesk.records.document import Payload
from copydesk.settings import ReaderSettings

BODY = "word/document.xml"
every_reader = pytest.mark.parametrize("reader", ["ooxml", "python-docx", "office_oxide"])
both_readers = pytest.mark.parametrize("reader", ["ooxml", "python-docx"])

BOX = f"<w:txbxContent>{paragraph('Boxed warning')}</w:txbxContent>"
TEXT_BOX = (
    f"<w:p>{run('Anchor text')}<w:r><mc:AlternateContent>"
    f'<mc:Choice Requires="wps"><w:drawing>{BOX}</w:drawing></mc:Choice>'
    f"<mc:Fallback><w:pict>{BOX}</w:pict></mc:Fallback></mc:AlternateContent></w:r></w:p>"
)
TRACKED = (
    f"<w:p>{run('Check every ')}<w:del><w:r><w:delText>sixty</w:delText></w:r></w:del>"
    f"<w:moveFrom>{run('moved')}</w:moveFrom><w:ins>{run('ninety')}</w:ins>{run(' days')}</w:p>"
)


def file_of(xml):
    document = docx.Document()
    append_xml(document, xml)
    return saved(document)


def markdown_of(xml, reader="ooxml"):
    return read(reader, file_of(xml), "docx").markdown


def manual():
    document = docx.Document()
    document.add_paragraph("Read this first.")
    document.add_heading("Hoses", 1)
    words = document.add_paragraph("Store at -12.5 °C, un")
    words.add_run("coil").bold = True
    words.add_run("ed.")
    document.add_heading("Pumps", 2)
    table = document.add_table(2, 2)
    for cell, text in zip(table._cells, ["Pump", "Drift", "P|1", "-0.25"], strict=True):
        cell.text = text
    return document


@every_reader
def test_sections_are_located_by_their_headings(reader):
    segments = read(reader, saved(manual()), "docx").segments
    assert [(segment.locator, segment.text) for segment in segments] == [
        ("start", "Read this first."),
        ("§ Hoses", "# Hoses\n\nStore at -12.5 °C, uncoiled."),
        ("§ Pumps", "## Pumps\n\n| Pump | Drift |\n| --- | --- |\n| P\\|1 | -0.25 |"),
    ]


def test_a_preferred_second_reader_goes_first():
    steps, settings = [], ReaderSettings(prefer=["python-docx"])
    document = Cascade(Payload(saved(manual()), "a.docx"), settings, announce=steps.append).read()
    assert steps[0] == "python-docx" and "ooxml" not in steps
    assert "-12.5 °C" in document.markdown and not document.warnings


def test_strict_files_read_the_same():
    data = saved(manual())
    assert read("ooxml", as_strict(data), "docx") == read("ooxml", data, "docx")


@every_reader
def test_a_merged_cell_holds_for_each_of_its_columns_or_rows(reader):
    document = docx.Document()
    table = document.add_table(3, 3)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Wide"
    table.cell(1, 0).merge(table.cell(2, 0)).text = "Tall"
    for place, text in {(0, 2): "C", (1, 1): "b", (1, 2): "c", (2, 1): "y", (2, 2): "z"}.items():
        table.cell(*place).text = text
    lines = read(reader, saved(document), "docx").markdown.splitlines()
    assert [lines[0], *lines[2:]] == ["| Wide | Wide | C |", "| Tall | b | c |", "| Tall | y | z |"]


@both_readers
def test_late_rows_nested_tables_and_content_controls(reader):
    def row(*contents, properties=""):
        cells = "".join(f"<w:tc>{content}</w:tc>" for content in contents)
        return f"<w:tr><w:trPr>{properties}</w:trPr>{cells}</w:tr>"

    control = f"<w:sdt><w:sdtContent>{paragraph('Chosen')}</w:sdtContent></w:sdt>"
    inner = f"<w:tbl>{row(paragraph('x'), paragraph('y'))}</w:tbl><w:p/>"
    late = row(inner, properties='<w:gridBefore w:val="1"/>')
    markdown = markdown_of(f"<w:tbl>{row(paragraph('A'), control)}{late}</w:tbl>", reader)
    assert markdown == "| A | Chosen |\n| --- | --- |\n|  | x, y |"


@both_readers
def test_a_text_box_is_given_once(reader):
    assert markdown_of(TEXT_BOX, reader) == "Anchor text\n\nBoxed warning"


@every_reader
def test_insertions_are_in_and_deletions_out(reader):
    assert markdown_of(TRACKED, reader) == "Check every ninety days"


def test_a_deleted_paragraph_mark_joins_two_paragraphs():
    xml = paragraph("One sen", "<w:rPr><w:del/></w:rPr>") + paragraph("tence.")
    assert markdown_of(xml) == "One sentence."


def annotated():
    document = docx.Document()
    document.add_heading("Hoses", 1)
    append_xml(document, f'<w:p>{run("Replace")}<w:r><w:footnoteReference w:id="7"/></w:r></w:p>')
    document.add_comment(document.paragraphs[-1].runs[0], "Too rare", author="Reviewer")
    document.add_heading("Pumps", 1)
    note = f'<w:footnote w:id="7">{paragraph("Yearly.")}</w:footnote>'
    notes = f"<w:footnotes {NAMESPACES}>{note}</w:footnotes>"
    return with_part(saved(document), BODY, "footnotes", "word/footnotes.xml", notes)


def test_notes_and_comments_stay_in_the_section_that_cites_them():
    assert [segment.text for segment in read("ooxml", annotated(), "docx").segments] == [
        "# Hoses\n\nReplace[^1]\n\n[^1]: Yearly.\n\nComment by Reviewer: Too rare",
        "# Pumps",
    ]


def test_the_second_reader_gives_notes_and_comments():
    markdown = read("python-docx", annotated(), "docx").markdown
    assert markdown.endswith("Footnote: Yearly.\n\nComment by Reviewer: Too rare")


@both_readers
def test_list_numbers_are_as_displayed(reader):
    def item(text, level, list_id=90):
        return paragraph(
            text, f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>'
        )

    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{style}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for level, (style, text) in enumerate([("decimal", "%1."), ("lowerRoman", "%1(%2)")])
    )
    definitions = (
        f'<w:abstractNum w:abstractNumId="90">{levels}</w:abstractNum>'
        '<w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num>'
        '<w:num w:numId="91"><w:abstractNumId w:val="90"/><w:lvlOverride w:ilvl="0">'
        '<w:startOverride w:val="7"/></w:lvlOverride></w:num></w:numbering>'
    )
    items = [item("a", 0), item("b", 1), item("c", 1), paragraph("Pause"), item("d", 0)]
    data = file_of("".join([*items, item("e", 1), item("f", 0, 91), item("g", 0, 91)]))
    data = edited(data, "word/numbering.xml", "</w:numbering>", definitions)
    assert read(reader, data, "docx").markdown == (
        "1. a\n   - 1(i) b\n   - 1(ii) c\n\nPause\n\n2. d\n   - 2(i) e\n7. f\n8. g"
    )


@both_readers
def test_equations_keep_their_structure(reader):
    def part(name, text):
        return f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>"

    square = f"<m:sSup>{part('e', 'r')}{part('sup', '2')}</m:sSup>"
    fraction = f"<m:f>{part('num', 'a-1')}<m:den><m:rad><m:e>{square}</m:e></m:rad></m:den></m:f>"
    assert markdown_of(f"<w:p><m:oMath>{fraction}</m:oMath></w:p>", reader) == "(a-1)/(√(r^2))"


def test_powers_and_symbols_survive():
    minus, plus_minus = (
        f'<w:r><w:sym w:font="Symbol" w:char="{c}"/></w:r>' for c in ("F02D", "F0B1")
    )
    power = run("-6", '<w:vertAlign w:val="superscript"/>')
    xml = f"<w:p>{minus}{run('3 ')}{plus_minus}{run(' 10')}{power}</w:p>"
    assert markdown_of(xml) == "−3 ± 10⁻⁶"


@both_readers
def test_links_keep_their_address(reader):
    document = docx.Document()
    kind = docx.opc.constants.RELATIONSHIP_TYPE.HYPERLINK
    link = document.part.relate_to("https://example.org/a (b)", kind, is_external=True)
    append_xml(
        document, f'<w:p><w:hyperlink r:id="{link}">{run("the ")}{run("rules")}</w:hyperlink></w:p>'
    )
    markdown = read(reader, saved(document), "docx").markdown
    assert markdown == "[the rules](https://example.org/a%20%28b%29)"


def test_a_field_shows_its_result_and_an_unclosed_one_swallows_nothing():
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{step}"/></w:r>' for step in ("begin", "separate", "end")
    )
    code = '<w:r><w:instrText>HYPERLINK "https://example.org"</w:instrText></w:r>'
    xml = f"<w:p>{begin}{code}{separate}{run('site')}{end}{begin}</w:p>{paragraph('After')}"
    assert markdown_of(xml) == "[site](https://example.org)\n\nAfter"


def test_text_that_looks_like_markup_stays_text():
    document = read("ooxml", file_of(paragraph("# 2 * 3 &lt;b&gt; [x](y)")), "docx")
    assert document.markdown == r"\# 2 \* 3 \<b> \[x\](y)"


def test_hidden_text_is_left_out_with_a_warning():
    document = read("ooxml", file_of(f"<w:p>{run('Seen')}{run('x', '<w:vanish/>')}</w:p>"), "docx")
    assert document.markdown == "Seen"
    assert "hidden" in document.warnings[0]


@every_reader
def test_a_page_header_is_given_once_and_apart(reader):
    document = manual()
    document.sections[0].header.paragraphs[0].text = "Harbour office"
    document.sections[0].footer.paragraphs[0].text = "Page 1 of 9"
    document.add_section()
    last = read(reader, saved(document), "docx").segments[-1]
    assert (last.locator, last.text) == ("header and footer", "Harbour office")


@pytest.mark.parametrize(
    "chunk",
    [
        b"<html><body><p>Merged in</p></body></html>",
        b"MIME-Version: 1.0\nContent-Type: text/html\n\n<p>Merged in</p>",
        rb"{\rtf1 Merged in}",
        b"Merged in",
    ],
)
def test_an_inserted_document_is_read(chunk):
    data = with_part(file_of('<w:altChunk r:id="aFChunk"/>'), BODY, "aFChunk", "word/chunk", chunk)
    assert read("ooxml", data, "docx").markdown == "Merged in"


@both_readers
def test_title_and_date_come_from_believable_metadata(reader):
    document = docx.Document()
    document.add_heading("Harbour manual", 0)
    document.core_properties.title = "Document1"
    stock = read(reader, saved(document), "docx")
    assert (stock.title, stock.date) == ("Harbour manual", None)
    document.core_properties.title = "Mooring rules"
    document.core_properties.created = datetime.datetime(2021, 3, 4)
    own = read(reader, saved(document), "docx")
    assert (own.title, own.date) == ("Mooring rules", datetime.date(2021, 3, 4))


@every_reader
def test_entities_are_never_expanded(reader, tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("EXPANDED")
    entities = f'<!ENTITY a "EXPANDED"><!ENTITY b SYSTEM "{private.as_uri()}">'
    data = edited(file_of(paragraph("HERE")), BODY, "HERE", "Text &a; &b;")
    data = edited(data, BODY, "<w:document", f"<!DOCTYPE d [{entities}]><w:document")
    try:
        outcome = read(reader, data, "docx").markdown
    except DocumentError as error:
        outcome = error.message
    assert "EXPANDED" not in outcome


@every_reader
def test_a_cut_off_file_is_corrupt(reader):
    with pytest.raises(DocumentError) as caught:
        read(reader, saved(manual())[:3000], "docx")
    assert caught.value.kind == "corrupt"


def test_the_census_counts_just_what_a_reader_should_give():
    data = file_of(TEXT_BOX + TRACKED + f"<w:p>{run('R&amp;D un')}{run('split')}</w:p>")
    expected = words("Anchor text Boxed warning Check every ninety days R&D unsplit")
    assert sorted(held_words(data, "docx").elements()) == sorted(expected)
    assert held_words(data[:500], "docx") is None
