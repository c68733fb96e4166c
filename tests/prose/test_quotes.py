import pytest

from copydesk.prose.quotes import QuoteFinder

FINDER = QuoteFinder(
    [
        (
            "p. 1",
            "The **dome** turns at 1.5 degrees. See [the plan](https://example.com/a) now.",
        ),
        ("p. 2", "It closes below\n-10 °C.\n\n主镜每月清洗一次。"),
    ]
)


@pytest.mark.parametrize(
    ("quote", "found", "locator"),
    [
        ("the dome turns at 1.5 degrees", "The **dome** turns at 1.5 degrees.", "p. 1"),
        ("See the plan now", "See [the plan](https://example.com/a) now.", "p. 1"),
        ("closes below −10 °C", "closes below -10 °C.", "p. 2"),
        ("每月清洗", "每月清洗", "p. 2"),
    ],
)
def test_a_quote_comes_back_in_the_sources_own_characters(quote, found, locator):
    assert (FINDER.find(quote).text, FINDER.find(quote).locator) == (found, locator)


@pytest.mark.parametrize("quote", ["at 15 degrees", "5 degrees", "below 10 °C", "...", "ome"])
def test_another_number_or_half_a_word_is_no_quote(quote):
    assert FINDER.find(quote) is None
