import importlib.util
import io

import docx
import pptx
import pytest
from support.reading import locators

from copydesk.readers.pool import ReaderPool
from copydesk.records.document import Payload
from copydesk.settings import ReaderSettings

pytestmark = pytest.mark.skipif(
    not all(map(importlib.util.find_spec, ("unstructured", "en_core_web_sm"))),
    reason="needs the extra `unstructured` and spaCy's model en_core_web_sm",
)
SENTENCE = "The hose of the north ramp is tested at -1.5 bar."


@pytest.fixture(scope="module")
def read():
    with ReaderPool(ReaderSettings(prefer=["unstructured"], workers=1)) as pool:
        yield lambda name, data: pool.read(Payload(data, name))


def test_org_gets_headings_and_tables_unasked():
    org = f"* Hoses\n\n{SENTENCE}\n\n| Part | Days |\n|--+--|\n| Größe | 90 |\n"
    with ReaderPool(ReaderSettings()) as pool:
        document = pool.read(Payload(org.encode("cp1252"), "a.org"))
    assert (locators(document), document.warnings) == (["§ Hoses"], [])
    assert SENTENCE in document.markdown
    assert "| Größe | 90 |" in document.markdown


def test_it_can_be_preferred_for_word(read):
    made, saved = docx.Document(), io.BytesIO()
    made.add_heading("Hoses")
    made.add_paragraph(SENTENCE)
    made.save(saved)
    document = read("a.docx", saved.getvalue())
    assert (document.markdown, document.warnings) == (f"# Hoses\n\n{SENTENCE}", [])


def test_slides_keep_their_numbers(read):
    made, saved = pptx.Presentation(), io.BytesIO()
    for title in ("Hoses", "Pumps"):
        made.slides.add_slide(made.slide_layouts[0]).shapes.title.text = title
    made.save(saved)
    document = read("a.pptx", saved.getvalue())
    assert (locators(document), document.warnings) == (["slide 1", "slide 2"], [])
