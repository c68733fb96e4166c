import pytest

from copydesk.prose.quotes import QuoteFinder
from copydesk.prose.withdrawn import BLANK, blanked_text, standing_text


@pytest.mark.parametrize(
    ("markdown", "standing"),
    [
        ("It carries ~~40 tonnes~~ 32 tonnes.", "It carries 32 tonnes."),
        ("~~Never~~ Always lock it ~~twice~~.", "Always lock it."),
        ("It takes ~~about ~5\nor 6~~ 9 days.", "It takes 9 days."),
        ("One ~~a~~~~b~~ ~~c~~ two", "One two"),
        ("1. Stop.\n2. ~~Drain.~~\n3. Go.", "1. Stop.\n3. Go."),
        ("| A | B |\n|---|---|\n| ~~x~~ | ~~1~~ |\n| y | 2 |", "| A | B |\n|---|---|\n| y | 2 |"),
        ("| ~~A~~ |\n|---|\n| y |", "| |\n|---|\n| y |"),
        ("It is <del>40</del> <s>35</s> 32<!-- or 30 -->.", "It is 32."),
        ('A <span style="text-decoration: line-through">b</span> <i hidden>c</i> d', "A d"),
        ("## Old (hidden sheet)\n\nGone\n\n### Too\n\nGone\n\n## New\n\nHere", "## New\n\nHere"),
        ("## (hidden slide)\n\nGone", ""),
    ],
)
def test_what_is_withdrawn_is_left_out(markdown, standing):
    assert standing_text(markdown) == standing
    assert len(blanked_text(markdown)) == len(markdown)
    assert blanked_text(markdown).replace(BLANK, "").strip("\n") == standing.strip("\n")


@pytest.mark.parametrize(
    "markdown",
    [
        "Write `~~this~~` or `<del>that</del>`.",
        "```\n~~kept~~\n## A (hidden slide)\n```\nAfter",
        "~~~sh\na ~~b~~\n~~~",
        "Title\n~~~~~\n\nText\n~~~~",
        r"\~~shown\~~ and ~~ spaced ~~",
        "~~open\n\nclosed~~",
        "## Options (hidden)\n\nText",
        '<span aria-hidden="true">x</span> <section>y</section>',
    ],
)
def test_what_only_looks_withdrawn_stands(markdown):
    assert standing_text(markdown) == markdown


def test_a_quote_passes_over_struck_words_and_prefers_the_place_where_it_stands():
    finder = QuoteFinder(
        [("a", "~~It carries 32 tonnes.~~"), ("b", "It carries ~~40~~ 32 tonnes.")]
    )
    assert finder.find("It carries 32 tonnes.").locator == "b"


def test_a_quote_passes_over_letters_struck_out_of_a_word():
    finder = QuoteFinder([("p. 1", "Open the val~~u~~ve. Then wait for the ho~~r~~se.")])
    assert finder.find("Then wait for the hose.").text == "Then wait for the ho~~r~~se."
