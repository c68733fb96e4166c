"""Nothing visible is lost, words and figures keep their order, and a stand-in is no document."""

import io
import mailbox
from email.message import EmailMessage

import docx
import pptx
import pytest
from PIL import Image
from pptx.util import Inches
from support.office_files import append_xml, opendocument, run, saved
from support.pdfs import Sheet, pdf
from support.reading import failure, locators, read

from copydesk.readers.office import anydoc_blocks
from copydesk.records.document import Payload
from copydesk.sources.error_pages import obstacle

SENTENCES = [
    f"The {part} of the north ramp is inspected every {days} days, and whoever finds a fault in "
    "it writes that in the log before the first sailing of the next morning."
    for part, days in [("hose", 90), ("hinge", 30), ("pump", 7), ("chain", 14), ("lamp", 2)]
]
STORY = "".join(f"<p>{sentence}</p>" for sentence in SENTENCES[:4])
ANSWER = "Yes, on a lead and on the open deck."


@pytest.fixture(params=[1, 50], ids=["small site", "busy site"])
def page(request):
    menu = "".join(f'<a href="/{n}">Menu entry {n}</a>' for n in range(request.param))

    def markdown(content, css="", area="main"):
        html = f"""<html><head><title>Ramps</title><style>{css}</style></head><body>
        <nav>{menu}</nav><{area}><h1>Ramps</h1>{STORY}{content}</{area}>
        <div id="cookie-banner"><p>We use cookies on this site.</p></div></body></html>"""
        found = read("a.html", html).markdown
        assert SENTENCES[3] in found and "Menu entry" not in found and "We use" not in found
        return " ".join(found.split())

    return markdown


@pytest.mark.parametrize("area", ["main", "div"])
@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (f'<div id="social-care"><h2>Care</h2><p>{ANSWER}</p></div>', f"## Care {ANSWER}"),
        (f'<div id="cookies"><h2>Cookies</h2><p>{ANSWER}</p></div>', f"## Cookies {ANSWER}"),
        (f'<section id="navigation-lights"><h2>Lights</h2><p>{ANSWER}</p></section>', ANSWER),
        (f'<h2>Price</h2><p id="share-price">{ANSWER}</p>', ANSWER),
        (f"<aside><p>{ANSWER}</p></aside>", ANSWER),
        (f"<details><summary>Dogs?</summary><p>{ANSWER}</p></details>", f"Dogs? {ANSWER}"),
        (
            f'<button class="accordion">Dogs?</button><div class="panel"><p>{ANSWER}</p></div>',
            f"Dogs? {ANSWER}",
        ),
        (
            f'<div><h3><button aria-controls="a">Dogs?</button></h3><p id=a hidden>{ANSWER}</div>',
            f"### Dogs? {ANSWER}",
        ),
        (
            "<form><p><label><input type=checkbox checked> Hoses</label>"
            "<p><label><input type=checkbox> Brake</label></form>",
            "☒ Hoses ☐ Brake",
        ),
        (
            '<ul class="inline-task-list"><li class="checked">Hoses<li>Brake</ul>',
            "☒ Hoses - ☐ Brake",
        ),
        ("<ol type=a><li>Stop the pump.<li>Shut the valve.</ol>", "- a. Stop the pump. - b. Shut"),
        (
            "<ol class=r start=4><li><p>Stop the pump.<li>Shut it.</ol>",
            "- iv. Stop the pump. - v. Shut",
        ),
        ("<ol reversed><li>Stop the pump.<li>Shut the valve.</ol>", "2. Stop the pump. 1. Shut"),
        ("<ol><li>Stop the pump.<li value=7>Shut the valve.</ol>", "1. Stop the pump. 7. Shut"),
        ('<p><img src="t.png" alt="T">he yard built it.</p>', "The yard built it."),
        ('<div class="dropcap">T</div><p>he yard built it.</p>', "The yard built it."),
        ('<p>It was built in May <span class="linenum">5</span> by us.</p>', "in May by us"),
        ('<p>It was built in 1998<a href="#n1">1</a> by the yard.</p>', "1998[1] by"),
        ("<p>It grows by 2<sup>x+1</sup> on the 3<sup>rd</sup> day.</p>", "2^(x+1) on the 3rd"),
        ('<p>It covers 10<span style="vertical-align:super">3</span> metres.</p>', "10³ metres"),
        ("<p>It takes <span class=old>40</span> 32 tonnes at low water.</p>", "~~40~~ 32 tonnes"),
        (
            '<table><tr><th>Vessel<th>Lift<tr><td>Tern<td><i aria-label="Yes"></i></table>',
            "| Tern | Yes |",
        ),
    ],
)
def test_a_pages_content_is_kept(page, area, content, expected):
    css = ".panel{display:none} .r{list-style:lower-roman} .old{text-decoration:line-through}"
    assert expected in page(content, css, area)


@pytest.mark.parametrize("tag", ["div", "section", "article"])
def test_an_article_in_several_blocks_is_read_to_its_end(tag):
    menu = "".join(f'<a href="/{n}">Menu entry {n}</a>' for n in range(50))
    blocks = "".join(
        f'<{tag} class="row"><div class="entry-content">{part}</div></{tag}><p class="ad">Buy</p>'
        for part in (STORY, f"<p>{SENTENCES[4]}</p>")
    )
    markdown = read(
        "a.html", f"<html><nav>{menu}</nav><main><h1>Ramps</h1>{blocks}</main>"
    ).markdown
    assert markdown == "\n\n".join(["# Ramps", *SENTENCES])


def test_a_drop_cap_in_rtf_joins_its_word():
    text = r"{\rtf1\ansi {\fs120 T}\par {\fs22 he yard built it.}\par}"
    assert read("a.rtf", text).markdown == "The yard built it."


def test_a_large_picture_is_reported_in_opendocument_and_rtf():
    frame = '<draw:frame svg:width="12cm" svg:height="5cm"><draw:image/></draw:frame>'
    picture = r"{\pict\picwgoal7200\pichgoal2880\pngblip 00}"
    for name, data in (
        ("a.odt", opendocument("text", f"<text:p>Limits{frame}</text:p>")),
        ("a.rtf", rf"{{\rtf1 Limits{picture}}}"),
    ):
        assert "pictures" in read(name, data).warnings[0]


def test_an_exponent_in_several_word_runs_is_one():
    document = docx.Document()
    raised = "".join(run(text, '<w:vertAlign w:val="superscript"/>') for text in "0.5")
    append_xml(document, f"<w:p>{run('10')}{raised}</w:p>")
    assert read("a.docx", saved(document)).markdown == "10^0.5"


@pytest.mark.parametrize(
    "boxes",
    [
        [(1, 2, 3), (1, 2.6, 3), (5, 2, 3), (5, 2.6, 3)],
        [(1, 2, 1), (2.1, 2, 4), (1, 3, 1), (2.1, 3, 4)],
        [(1, 1, 8), (1, 1.55, 3), (1, 2.3, 3), (5, 1.55, 3), (5, 2.3, 3), (1, 6, 8)],
        [(1, 1, 1), (6, 1, 3), (1, 1.6, 1), (6, 1.6, 3), (1, 2.2, 1), (6, 2.2, 3)],
        [(1, 2, 2), (1, 2.45, 2), (3.1, 2, 2), (3.1, 2.45, 2)],
    ],
    ids=["columns", "rows", "columns under a banner", "labels and values", "touching"],
)
def test_a_slide_is_read_by_position(boxes):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    for number, (left, top, width) in reversed(list(enumerate(boxes))):
        shapes.add_textbox(
            Inches(left), Inches(top), Inches(width), Inches(0.5)
        ).text = f"b{number}"
    assert read("a.pptx", saved(deck)).markdown.split() == [f"b{n}" for n in range(len(boxes))]


@pytest.mark.parametrize(("inches", "is_reported"), [(5, True), (1, False)])
def test_a_large_picture_is_reported(inches, is_reported):
    picture = io.BytesIO()
    Image.new("L", (20, 10)).save(picture, "PNG")
    document = docx.Document()
    document.add_paragraph(ANSWER)
    document.add_picture(picture, width=Inches(inches))
    assert bool(read("a.docx", saved(document)).warnings) == is_reported


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.rtf", rf"{{\rtf1\ansi {ANSWER}\par {SENTENCES[0]}\par}}"),
        (
            "a.odt",
            opendocument("text", f"<text:p>{ANSWER}</text:p><text:p>{SENTENCES[0]}</text:p>"),
        ),
        (
            "a.odp",
            opendocument(
                "presentation",
                f"<draw:page><draw:frame><draw:text-box><text:p>{ANSWER}</text:p>"
                f"<text:p>{SENTENCES[0]}</text:p></draw:text-box></draw:frame></draw:page>",
            ),
        ),
    ],
    ids=["rtf", "odt", "odp"],
)
def test_words_that_a_library_loses_are_reported(monkeypatch, name, data):
    assert read(name, data).warnings == []
    body = anydoc_blocks._Converter.body
    monkeypatch.setattr(anydoc_blocks._Converter, "body", lambda self: body(self)[:1])
    assert "words were not read" in read(name, data).warnings[0]


@pytest.mark.parametrize("name", ["crew.mbox", "crew"])
def test_a_mailbox_is_read_message_by_message(tmp_path, name):
    box = mailbox.mbox(tmp_path / name)
    for number, (text, encoding) in enumerate(
        [(ANSWER, "base64"), ("From now on, no.", "7bit")] * 2
    ):
        message = EmailMessage()
        message["X-Mozilla-Status"] = "0009" if number == 2 else "0001"
        message["Subject"], message["Date"] = "Dogs", "Mon, 02 Mar 2026 10:00:00 +0000"
        message.set_content(text, cte=encoding)
        box.add(message)
    box.close()
    document = read(name, (tmp_path / name).read_bytes())
    assert locators(document)[1::2] == ["message 1", "message 2", "message 4"]
    assert [segment.text for segment in document.segments[1:4:2]] == [ANSWER, "From now on, no."]
    assert (document.title, document.date) == ("crew", None)
    assert document.warnings == ["Message 3 is marked as deleted, and was left out."]


@pytest.mark.parametrize(
    "html",
    [
        '<meta http-equiv="Refresh" content="0;URL=new.html"><p>It lives <a href=n>here</a>.',
        "<title>Guide</title><h1>Redirecting…</h1><a href=n>Click if you are not redirected.</a>",
        "<title>Guide</title><script>location.replace('n')</script><body>Guide",
        "<title>Guide</title><div id=app><i></i>Loading…</div><script src=a></script>",
        "<title>Guide</title><p>Please wait while we load your workspace<script src=a></script>",
        "<title>Guide</title><div id=root>Guide</div><script src=a></script>",
        "<title>Sign in</title><p>Use your account.<form><input type=password></form>",
        "<title>404 Not Found</title><h1>Not Found</h1><p>No such address.",
    ],
)
def test_a_stand_in_is_refused_from_a_file_and_from_a_site(html):
    page = f"<html>{html}"
    assert "not a document" in failure("a.html", page).message
    assert obstacle(Payload(page.encode(), "a.html"), "https://example.org/a.html")


@pytest.mark.parametrize(
    "html",
    [
        "<h1>Loading</h1><p>Lorries go on first.</p><script src=a></script>",
        "<p>Loading the ramp takes ten minutes.</p>",
        "<h1>Redirecting traffic</h1><p>Use the north gate.</p><script src=a></script>",
        '<meta http-equiv="refresh" content="60"><p>The ramp is closed.</p>',
        "<div id=root><p>Closed today.</p></div><script src=a></script>",
        "<h1>Error 503</h1><p>Restart the booking service, and then tell the duty officer.</p>"
        + STORY,
    ],
)
def test_a_short_page_is_no_stand_in(html):
    assert read("a.html", f"<html>{html}").markdown
    assert not obstacle(Payload(f"<html>{html}".encode(), "a.html"), "https://example.org/a.html")


def test_a_servers_notice_in_plain_text_is_a_stand_in():
    assert obstacle(Payload(b"Found. Redirecting to /login", "a"), "https://example.org/a")


@pytest.mark.parametrize(
    "html",
    [
        "<title>Manual</title><frameset><frame src=a></frameset><noframes>No frames.</noframes>",
        "<title>Before you continue</title><p>We use cookies to run our services.",
        "<title>Drive - Virus scan warning</title><p>This file is too large to scan.",
    ],
)
def test_frames_and_interstitials_are_stand_ins(html):
    assert "not a document" in failure("a.html", f"<html>{html}").message


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "404: Not Found"),
        ("a.csv", "Unauthorized"),
        ("a.txt", "Found. Redirecting to /login"),
        ("a.txt", "Loading…"),
        ("a.pdf", "Please wait... If this message is not eventually replaced by the contents"),
        ("a.pdf", "For the best experience, open this PDF portfolio in Acrobat"),
    ],
)
def test_a_notice_saved_in_place_of_a_file_is_refused(name, text):
    sheet = Sheet()
    sheet.text(50, 100, text)
    assert (
        "in place of a document" in failure(name, pdf(sheet) if name == "a.pdf" else text).message
    )


@pytest.mark.parametrize(
    "text", ["The office has moved", "Please wait for the bell.", "Loading bay"]
)
def test_a_short_note_is_no_notice(text):
    assert read("a.txt", text).markdown == text


@pytest.mark.parametrize(
    "answer", ['<?xml version="1.0"?><Error><Message>%s</Message></Error>', '{"error": "%s"}']
)
def test_a_servers_error_under_a_documents_name_is_refused(answer):
    assert failure("a.docx", answer % ("The link has expired. " * 20)).kind == "corrupt"


@pytest.mark.parametrize(
    ("html", "shown"),
    [
        ('<div style="display:flex"><span>12</span><span>34</span></div>', "12 34"),
        ("<style>.a{display:block}</style><span class=a>12</span><span class=a>34</span>", "12 34"),
        ("<span>12</span><span>34</span>", "1234"),
        ('<span style="display:block;float:left">T</span>he ramp', "The ramp"),
        (
            "<style>span{font-size:.58em;position:relative;top:-0.33em}</style>10<span>3</span>",
            "10³",
        ),
        ('H<span style="font-size:70%;vertical-align:-25%">2</span>O', "H₂O"),
        ('10<span style="position:relative;top:-0.3em">3</span>', "103"),
        ("<math><msup> <mn>10</mn> <mn>3</mn> </msup></math>", "10³"),
        ("<math><mn>1</mn><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "1 1/2"),
        (
            "<math><msqrt><msup><mi>x</mi><mn>2</mn></msup><mo>+</mo><mn>1</mn></msqrt></math>",
            "√(x²+1)",
        ),
    ],
)
def test_figures_that_a_page_sets_apart_do_not_run_together(html, shown):
    assert read("a.html", f"<html><body>{html}").markdown == shown


def test_a_table_that_only_roles_declare():
    rows = [("columnheader", "Berth", "Depth"), ("cell", "1", "4")]
    html = "".join(
        f"<div role=row><i role={r}>{a}</i><i role={r}>{b}</i></div>" for r, a, b in rows
    )
    markdown = read("a.html", f"<html><div role=table>{html}</div>").markdown
    assert markdown == "| Berth | Depth |\n| --- | --- |\n| 1 | 4 |"


def test_the_filled_fields_of_a_record_are_read():
    page = """<html><table><tr><th>Depth<th>State
    <tr><td><input value="12 m"><td><select><option>open<option selected>shut</select></table>"""
    assert read("a.html", page).markdown.endswith("| 12 m | shut |")


def test_what_a_layout_shows_on_every_slide_is_kept_once():
    deck = pptx.Presentation()
    layout = deck.slide_layouts[5]
    slides = [deck.slides.add_slide(layout) for _ in range(2)]
    for slide, title in zip(slides, ["Berths", "Fares"], strict=True):
        slide.shapes.title.text = title
    for text, left in [("Draft, not approved", 1), ("How to use this template", 11)]:
        box = slides[0].shapes.add_textbox(Inches(left), Inches(6), Inches(3), Inches(1))
        box.text = text
        layout.shapes._spTree.append(box.element)
    assert read("a.pptx", saved(deck)).markdown == "## Berths\n\nDraft, not approved\n\n## Fares"
