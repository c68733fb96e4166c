"""Whatever a page looks like, its layout loses no word."""

import random
import re

import pytest

from copydesk.readers.pdf.layout import laid_out
from copydesk.readers.pdf.markdown import Writer
from copydesk.readers.pdf.page import Box, Page, Style, Word

FILLERS = [
    "12",
    "-3.5",
    "2024",
    "•",
    "1.",
    "$",
    "Total:",
    "and",
    "end.",
    "The",
    "hy-",
    "שלום",
    "渡轮",
]


def random_page(chance, ruled):
    """Words scattered over the points of a lattice, so that many of them line up."""
    page = Page(Box(0, 0, 612, 792), scanned=chance.random() < 0.2)
    xs = sorted(chance.sample(range(40, 560, 20), chance.randint(1, 6)))
    ys = range(160, chance.randint(170, 600), chance.choice([6, 12, 14, 25]))
    places = [(x, y) for y in ys for x in xs if chance.random() < 0.8]
    for x, y in sorted(places) if chance.random() < 0.3 else places:
        style = Style(
            chance.choice([10] * 9 + [6, 18]),
            bold=chance.random() < 0.1,
            fixed_pitch=chance.random() < 0.05,
            turn=chance.choice([0] * 40 + [4]),
        )
        for _ in range(chance.choice([1, 1, 1, 2, 5])):
            order = len(page.words)
            text = chance.choice(FILLERS) if chance.random() < 0.5 else f"w{order}x"
            page.words.append(Word(text, x, x + 4 * len(text), y, style, order=order))
            x = min(x + 4 * len(text) + 3, 600)
    if ruled:
        left, right, top, bottom = xs[0] - 3, 610, ys[0] - 10, ys[-1] + 4
        for x in [*xs, right]:
            page.rules.append(Box(x - 3, chance.choice([top, top, top + 24]), x - 3, bottom))
        for y in chance.sample(ys, chance.randint(1, len(ys))):
            page.rules.append(Box(chance.choice([left, left, *xs]), y - 10, right, y - 10))
    return page


@pytest.mark.parametrize("ruled", [False, True])
def test_no_word_is_lost(ruled):
    for seed in range(200):
        page = random_page(random.Random(seed), ruled)
        wanted = set(re.findall(r"w\d+x", page.text))
        markdown = Writer(list(laid_out([page])), set()).page(0)
        assert not wanted - set(re.findall(r"w\d+x", markdown)), f"seed {seed}"
