import datetime

import pytest
from support.loopback import Response, serve
from support.reading import failure, locators, read

PARAGRAPHS = [
    f"The {part} of the north ramp is inspected every {days} days, and whoever finds a fault in "
    "it writes that in the log before the first sailing of the next morning."
    for part, days in [("hose", 90), ("hinge", 30), ("pump", 7), ("chain", 14)]
]
STORY = "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS)
SPANS = """<table><caption>Pressures</caption>
<tr><th rowspan=2>Ramp</th><th colspan=2>Bar</th></tr><tr><th>Low</th><th>High</th></tr>
<tr><td rowspan=2>North</td><td>-1.5</td><td>10<sup>3</sup></td></tr>
<tr><td></td><td>2,5</td></tr></table>"""
SPANS_AS_MARKDOWN = """Pressures

| Ramp | Bar Low | Bar High |
| --- | --- | --- |
| North | -1.5 | 10³ |
| North |  | 2,5 |"""


@pytest.fixture(params=[0, 60], ids=["small site", "busy site"])
def site(request):
    teasers = "".join(
        f'<li><a href="/{n}">Another story, number {n}</a>' for n in range(request.param)
    )
    return lambda content, head="": page_of_a_site(f"{content}<div><ul>{teasers}</ul></div>", head)


def page_of_a_site(content, head):
    return f"""<!doctype html><html><head><title>Ramp care | Harbour News</title>{head}</head><body>
    <nav><a href="/">Home</a> <a href="/fares">Fares and tickets</a></nav>
    {content}
    <div id="comments"><p>What a fine piece, thank you very much for writing it.</p></div>
    <footer>All rights reserved. Subscribe to our newsletter.</footer></body></html>"""


def test_a_sites_page_is_read_without_its_boilerplate(site):
    head = '<meta property="article:published_time" content="2026-03-03T08:00:00Z">'
    page = site(f"<article><h1>Ramp care</h1>{STORY}<h2>Limits</h2>{SPANS}</article>", head)
    document = read("a.html", page)
    assert document.markdown == "\n\n".join(
        ["# Ramp care", *PARAGRAPHS, "## Limits", SPANS_AS_MARKDOWN]
    )
    assert (document.title, document.date) == ("Ramp care", datetime.date(2026, 3, 3))
    assert locators(document) == ["§ Ramp care", "§ Limits"]


def test_a_very_short_page_is_read_without_its_boilerplate_too(site):
    markdown = read("a.html", site("<main><h1>Ramp care</h1><p>Closed today.</p></main>")).markdown
    assert markdown == "# Ramp care\n\nClosed today."


def test_the_standfirst_outside_the_articles_body_is_kept_once(site):
    gist = "Four parts of the north ramp wear out, and each of them has its own interval of checks."
    content = f"<div><h1>Ramp care</h1><div>{gist}</div></div><article>{STORY}</article>"
    markdown = read("a.html", site(content, f'<meta name="description" content="{gist}">')).markdown
    assert markdown == "\n\n".join(["# Ramp care", gist, *PARAGRAPHS])


def test_a_manual_keeps_its_steps_and_code(site):
    steps = (
        "<ol start=3><li>Stop it.<ul><li>Wait.</li></ul></li><li>Run <code>vent</code>.</li></ol>"
    )
    code = '<pre class="language-sh"># slowly\n  vent --all</pre>'
    markdown = read("a.html", site(f"<main><h1>Ramp care</h1>{STORY}{steps}{code}</main>")).markdown
    assert markdown.endswith(
        "3. Stop it.\n   - Wait.\n4. Run `vent`.\n\n```sh\n# slowly\n  vent --all\n```"
    )


def test_a_help_article_keeps_its_warning_and_its_table(site):
    warning = '<aside class="warning">Never exceed 5 bar.</aside>'
    page = site(f"<article><h1>Ramp care</h1>{STORY}{warning}<figure>{SPANS}</figure></article>")
    assert read("a.html", page).markdown.endswith(f"Never exceed 5 bar.\n\n{SPANS_AS_MARKDOWN}")


def test_a_page_that_is_only_a_table_stays_a_table(site):
    markdown = read("a.html", site(f"<main><h1>Ramp care</h1>{SPANS}</main>")).markdown
    assert markdown == f"# Ramp care\n\n{SPANS_AS_MARKDOWN}"


def test_the_whole_page_can_be_preferred(site):
    markdown = read("a.html", site(STORY), prefer=["whole-page"]).markdown
    assert all(text in markdown for text in ("Fares and tickets", PARAGRAPHS[0], "All rights"))


def test_the_whole_page_is_read_where_no_main_text_is_found():
    assert "Fares" in read("a.html", "<html><nav><a href='/f'>Fares</a></nav></html>").markdown


def test_a_report_is_read_whole_but_for_what_is_hidden():
    page = f"""<body><table><tr><td><h1>Log</h1>{SPANS}</td><td>Side<br>note</td></tr></table>
    <p style="display: none">Unseen</p><script>unseen()</script><p># of <s>two</s> pumps</p>
    </body></html><p>Late addition</p>"""
    assert read("a.html", page).markdown == (
        f"# Log\n\n{SPANS_AS_MARKDOWN}\n\nSide\nnote\n\n\\# of ~~two~~ pumps\n\nLate addition"
    )


@pytest.mark.parametrize(
    ("head", "media_type", "encoding"),
    [
        ('<meta charset="koi8-r">', None, "koi8_r"),
        ('<meta charset="koi8-r">', "text/html; charset=iso-8859-1", "koi8_r"),
        ('<meta charset="koi8-r">', "text/html; charset=windows-1251", "cp1251"),
        ('<meta charset="koi8-r">', None, "utf-8"),
        ("", None, "utf-16"),
    ],
)
def test_a_page_is_read_in_its_real_encoding(head, media_type, encoding):
    data = f"<html><head>{head}</head><p>Паром</p></html>".encode(encoding)
    assert read("a.html", data, media_type).markdown == "Паром"


def test_tags_that_are_never_closed_lose_no_text():
    page = "<html>" + "".join(f"<font>word{n} " for n in range(3000))
    assert len(read("a.html", page).markdown.split()) == 3000


def test_nothing_is_fetched_and_no_entity_is_expanded():
    requests = []
    with serve(lambda request: requests.append(request) or Response(b"Fetched")) as url:
        page = f"""<?xml version="1.0"?><!DOCTYPE html SYSTEM "{url}/dtd" [
        <!ENTITY far SYSTEM "{url}/entity"><!ENTITY near "Expanded">]>
        <html><body><p>Ramp &far; &near;</p><img src="{url}/i"><iframe src="{url}/f"/>{STORY}"""
        markdown = read("a.xhtml", page).markdown
    assert markdown.startswith("Ramp &far; &near;")
    assert not requests


def test_a_page_that_scripts_build_is_empty_with_a_remedy():
    page = "<html><body><noscript>Enable JavaScript.</noscript><script src='app.js'></script>"
    error = failure("a.html", page)
    assert error.kind == "empty"
    assert "browser" in error.message
