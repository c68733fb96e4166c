import yaml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from copydesk.prose.escaping import escape_markdown, printable
from copydesk.records.document import Document, Segment
from copydesk.records.edit import Claim
from copydesk.wiki.pages.citations import CITATION, Citation, lines_of
from copydesk.wiki.pages.inert import inert
from copydesk.wiki.pages.layout import Block, as_block, place_block
from copydesk.wiki.pages.links import links_of
from copydesk.wiki.pages.page import END, Page
from copydesk.wiki.pages.removal import remove_citations
from copydesk.wiki.pages.source_page import evidence_on, render_source

MARKUP = [
    *"`*_\\|!#>-\n “”", "```", "\n\n", "    ", "<b>", "<!--", "-->", END, "[^s-1]", "[[p]]",
    "[a](b.md)", "![i](https://example.com/i.png)", "[r]: b.md", "[r]", "1. ", "&amp;", "word",
    "<!-- at: p. 9 -->", "<!--c-1 00000000-->", "\x1b[31m",
]  # fmt: skip
marked_up = st.lists(st.sampled_from(MARKUP), max_size=12).map("".join)
RENDERER = MarkdownIt().enable("table")


def tokens(markdown):
    for token in RENDERER.parse(markdown):
        yield from (token, *(token.children or ()))


@given(marked_up)
def test_escaped_text_renders_as_itself(text):
    shown = [
        t
        for t in tokens(escape_markdown(text))
        if t.type not in ("inline", "paragraph_open", "paragraph_close")
    ]
    assert {token.type for token in shown} <= {"text"}
    assert "".join(token.content for token in shown) == printable(" ".join(text.split()))


@given(marked_up)
def test_a_sources_text_loads_nothing_and_swallows_nothing(text):
    found = list(tokens("\n".join([*inert(text), "", "# After"])))
    assert not {"html_block", "html_inline", "image"} & {token.type for token in found}
    assert all(t.attrs["href"].startswith("https://") for t in found if t.type == "link_open")
    assert [token.content for token in found if token.type == "text"][-1] == "After"


@given(marked_up, marked_up, marked_up.filter(str.strip))
def test_no_text_can_pass_for_the_structure_of_its_page(title, body, quote):
    claim = Claim.of("s-1", text=f"It says {quote}", locator=title, quote=quote)
    document = Document(title="T", segments=[Segment(locator=title, text=body)])
    lines = render_source("s-1", f"A {title}", quote, [claim], document)
    page = Page("sources/a", "\n".join(["<!-- copydesk:begin s-1 0 -->", *lines, END, "## Mine"]))
    assert [section.heading for section in page.sections()] == ["Mine"]
    assert links_of(page) == []
    cited = [line for line in lines_of(page, generated=True) if line.citations]
    assert [(line.text, line.is_ours) for line in cited] == [(printable(claim.text), True)]
    assert evidence_on(page)[claim.id][0] == printable(claim.quote)


def test_a_title_stays_text_in_frontmatter_index_and_terminal(room):
    title = 'Mirror: "wash" [red]x[/red] --- #1 {a}'
    room.admit("odd.md", f"# {title}\n\nThe telescope mirror is washed with \x1b[2Jcare.\n")
    (page,) = (text for name, text in room.pages().items() if name.startswith("sources/"))
    assert yaml.safe_load(page.split("\n---\n")[0])["title"] == title
    assert r"\[red\]x" in (room.wiki / "index.md").read_text()
    shown = room.run("list")[0] + room.run("query", "mirror")[0]
    assert title in shown
    assert "\x1b" not in shown + page
    assert room.errors() == []


@given(st.lists(st.tuples(marked_up, st.sampled_from(["lead", "passage", "link"])), max_size=4))
def test_any_block_is_found_again_as_ours_and_leaves_nothing(blocks):
    page = Page.new("topics/a", "A", "topic")
    for number, (text, role) in enumerate(blocks):
        markdown = as_block("\n".join(inert(f"Block {number} {text}")))
        citation = Citation("s-1", f"c-{number}", passage="a.md#b")
        place_block(page, Block(markdown, role, "Section", None, citation), order={})
    assert [line.is_ours for line in lines_of(page)] == [True] * len(blocks)
    assert remove_citations(page, lambda _: True, lambda _: None).leftovers == []
    assert page.is_blank()


def test_an_escaped_footnote_mark_is_no_citation():
    assert not CITATION.search(escape_markdown("The parser stops at [^s-1] in the buffer."))
    assert CITATION.search(escape_markdown("Look in C:\\") + "[^s-1]<!--c-1 01234567-->")
