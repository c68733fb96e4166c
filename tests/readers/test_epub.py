import datetime
import io
import zipfile

import pytest
from ebooklib import epub
from support.reading import failure, locators, read


def book(chapters, contents=None):
    """`chapters` maps a label to its HTML. The files are stored in the opposite order."""
    made = epub.EpubBook()
    made.set_identifier("harbour")
    made.set_title("Harbour craft")
    made.add_metadata("DC", "date", "2026-03-03")
    items = [
        epub.EpubHtml(title=label, file_name=f"{label}.xhtml", content=html)
        for label, html in chapters.items()
    ]
    picture = epub.EpubImage(uid="p", file_name="p.png", media_type="image/png", content=b"png")
    for item in [*reversed(items), picture, epub.EpubNcx(), epub.EpubNav()]:
        made.add_item(item)
    made.toc, made.spine = contents or items, items
    saved = io.BytesIO()
    epub.write_epub(saved, made)
    return saved.getvalue()


def changed(data, changes):
    """The book with some files replaced, or removed where the new content is None."""
    saved = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(saved, "w") as new:
        for name, content in ({n: old.read(n) for n in old.namelist()} | changes).items():
            if content is not None:
                new.writestr(name, content)
    return saved.getvalue()


@pytest.fixture(scope="module")
def harbour():
    return book(
        {"Tides": "<h1>Tides</h1><p>Low is −1.5 m.</p>", "Moorings": "<p>Use two lines.</p>"}
    )


def test_chapters_come_in_the_order_of_the_spine(harbour):
    document = read("a.epub", harbour)
    assert document.markdown == "# Tides\n\nLow is −1.5 m.\n\nUse two lines."
    assert locators(document) == ["ch. 1: Tides", "ch. 2: Moorings"]
    assert (document.title, document.date) == ("Harbour craft", datetime.date(2026, 3, 3))


def test_chapters_follow_the_contents_and_not_the_files():
    files = {"a": '<p id="t">One.</p><h2><a id="m"></a>Ropes</h2><p>Two.</p>', "b": "<p>Three.</p>"}
    contents = [epub.Link("a.xhtml#t", "Tides", "t"), epub.Link("a.xhtml#m", "Moorings", "m")]
    segments = read("a.epub", book(files, contents)).segments
    assert [(segment.locator, segment.text) for segment in segments] == [
        ("ch. 1: Tides", "One."),
        ("ch. 2: Moorings", "## Ropes\n\nTwo.\n\nThree."),
    ]


def test_a_missing_picture_or_contents_is_no_obstacle(harbour):
    document = read("a.epub", changed(harbour, {"EPUB/p.png": None, "EPUB/nav.xhtml": "<p/>"}))
    assert locators(document) == ["ch. 1: Tides", "ch. 2"]
    assert not document.warnings


def test_a_missing_chapter_is_named(harbour):
    document = read("a.epub", changed(harbour, {"EPUB/Moorings.xhtml": None}))
    assert "Moorings.xhtml" in document.warnings[0]


def test_drm_is_encrypted_but_an_obfuscated_font_is_not(harbour):
    def locking(name):
        listing = f'<encryption><CipherReference URI="EPUB/{name}"/></encryption>'
        return changed(harbour, {"META-INF/encryption.xml": listing})

    assert failure("a.epub", locking("Tides.xhtml")).kind == "encrypted"
    assert read("a.epub", locking("font.otf")).title == "Harbour craft"


def test_a_book_without_its_package_file_is_corrupt(harbour):
    assert failure("a.epub", changed(harbour, {"EPUB/content.opf": None})).kind == "corrupt"


def test_a_books_style_sheet_strikes_out_and_hides():
    text = '<p>It takes <i class="old">40</i> <i class="note">99</i> 32<a href="#n">1</a>.</p>'
    page = f'<html><head><link rel="stylesheet" href="a.css"/></head><body>{text}</body></html>'
    made = epub.EpubBook()
    chapter = epub.EpubItem("c", "c.xhtml", "application/xhtml+xml", page)
    css = ".old {text-decoration: line-through} .note {display: none}"
    made.add_item(chapter)
    made.add_item(epub.EpubItem("s", "a.css", "text/css", css))
    made.spine = [chapter]
    data = io.BytesIO()
    epub.write_epub(data, made)
    assert read("a.epub", data.getvalue()).markdown == "It takes ~~40~~ 32[1]."


def test_files_of_one_name_in_different_folders_keep_their_labels():
    data = book({"a/index": "<p>Ramps</p>", "b/index": "<p>Pumps</p>"})
    assert locators(read("a.epub", data)) == ["ch. 1: a/index", "ch. 2: b/index"]
