"""Pages laid out as paragraphs and tables, in reading order."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from copydesk.readers.pdf.bidi import is_right_to_left
from copydesk.readers.pdf.blocks import Block, Paragraph, Placed
from copydesk.readers.pdf.borderless import with_tables
from copydesk.readers.pdf.columns import Item, flows_of
from copydesk.readers.pdf.grids import grids_of
from copydesk.readers.pdf.lines import Phrase, lines_of, phrases_of
from copydesk.readers.pdf.listings import with_listings
from copydesk.readers.pdf.margins import edge_lines, running_lines, without_line_numbers
from copydesk.readers.pdf.page import SLANTED, Box, Page, Style, Word, main_turn
from copydesk.readers.pdf.paragraphs import paragraphs_of, rejoined
from copydesk.readers.pdf.ruled import take_ruled_tables

_REACH = 3  # how many pages to either side are searched for a running header
_ASIDE = Style(0)  # smaller than any text, so never a heading


def laid_out(pages: Iterable[Page]) -> Iterator[list[Block]]:
    """The blocks of each page. Only a few pages are held at a time."""
    sheets = map(_Sheet, pages)
    behind: deque[_Sheet] = deque(maxlen=_REACH)
    ahead = deque(islice(sheets, _REACH))
    while ahead:
        sheet = ahead.popleft()
        ahead.extend(islice(sheets, 1))
        yield sheet.blocks([*enumerate(behind, -len(behind)), *enumerate(ahead, 1)])
        behind.append(sheet)


class _Sheet:
    """A page held upright, with its ruled tables found."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._turned: dict[int, list[Word]] = defaultdict(list)
        for word in _on_the_paper(page):
            self._turned[word.style.turn].append(word)
        turn = main_turn(page.words)
        self._rules = [rule.upright(turn) for rule in page.rules] if turn else page.rules
        grids = grids_of(self._rules)
        words = self._turned.pop(turn, []) + self._take_sideways([g.box for g in grids], turn)
        self._tables, words = take_ruled_tables(words, grids)
        self._phrases = without_line_numbers(phrases_of(words))
        tables = (Box(t.left, t.top, t.right, t.bottom) for t in self._tables)
        self.edges = edge_lines(self._phrases, page.box.upright(turn), tables)
        self.asides = {self._aside(words) for words in self._turned.values() if words}

    def blocks(self, neighbours: list[tuple[int, "_Sheet"]]) -> list[Block]:
        running = running_lines(self.edges, [(step, sheet.edges) for step, sheet in neighbours])
        dropped = {id(word) for line in running for word in line.words}
        body = [phrase for phrase in self._phrases if id(phrase.words[0]) not in dropped]
        if not body and not self._tables:
            body = self._phrases
        blocks = _blocks([*body, *self._tables], self._rules, self._page.scanned)
        for turn, words in self._turned.items():
            text = self._aside(words)
            is_watermark = any(text in sheet.asides for _, sheet in neighbours)
            if words and not is_watermark:
                blocks += self._turned_blocks(words, turn)
        notes = filter(str.strip, self._page.notes)
        return blocks + [Paragraph(f"Comment: {note}", _ASIDE) for note in notes]

    def _take_sideways(self, grids: list[Box], turn: int) -> list[Word]:
        """The headings of narrow columns are often turned. They become upright words."""
        taken = []
        for other in self._turned.keys() - {SLANTED} if grids else ():
            kept = []
            for phrase in phrases_of(self._turned[other]):
                box = Box(phrase.left, phrase.top, phrase.right, phrase.bottom)
                box = box.upright(turn - other)
                if any(grid.holds(box.left, box.top) for grid in grids):
                    middle = (box.top + box.bottom) / 2
                    style = phrase.words[0].style
                    taken.append(Word(phrase.text, box.left, box.right, middle, style))
                else:
                    kept += phrase.words
            self._turned[other] = kept
        return taken

    @staticmethod
    def _aside(words: list[Word]) -> str:
        return "".join(f" {word.text}" if word.spaced else word.text for word in words).strip()

    def _turned_blocks(self, words: list[Word], turn: int) -> list[Block]:
        if turn == SLANTED:
            return [Paragraph(self._aside(words), _ASIDE)]
        rules = [rule.upright(turn) for rule in self._page.rules]
        tables, words = take_ruled_tables(words, grids_of(rules))
        blocks = _blocks([*phrases_of(words), *tables], rules, self._page.scanned)
        return [Paragraph(b.text, _ASIDE) if isinstance(b, Paragraph) else b for b in blocks]


def _on_the_paper(page: Page) -> Iterator[Word]:
    """Without the words that are cropped away, but with those of a line that runs over the edge."""
    boxes = [page.box.upright(turn) for turn in range(SLANTED + 1)]
    last = None
    for word in page.words:
        left, top, right, bottom = boxes[word.style.turn]
        is_shown = word.right > left and word.left < right and top < word.baseline < bottom + 5
        if is_shown or (last and abs(word.left - last.right) < word.style.size):
            last = word
            yield word


def _blocks(items: list[Item], rules: list[Box], scanned: bool) -> list[Block]:
    words = [word.text for item in items if isinstance(item, Phrase) for word in item.words]
    blocks: list[Block] = []
    for flow in flows_of(items, is_right_to_left("".join(words))):
        blocks = rejoined(blocks, list(_flow_blocks(flow, rules, scanned)))
    return blocks


def _flow_blocks(flow: list[Item], rules: list[Box], scanned: bool) -> Iterator[Block]:
    for _, group in groupby(flow, type):
        items = list(group)
        for table in (item.table for item in items if isinstance(item, Placed)):
            yield from (*table.captions, table)
        lines = lines_of(item for item in items if isinstance(item, Phrase))
        for run in with_listings(lines):
            for part in with_tables(run, rules) if isinstance(run, list) else [run]:
                yield from (
                    paragraphs_of(part, scanned=scanned) if isinstance(part, list) else [part]
                )
