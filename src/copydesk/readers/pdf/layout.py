"""Pages laid out as paragraphs and tables, in reading order."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from copydesk.readers.pdf.bidi import is_right_to_left
from copydesk.readers.pdf.blocks import Block, Paragraph, Placed
from copydesk.readers.pdf.borderless import with_tables
from copydesk.readers.pdf.columns import Item, flows_of
from copydesk.readers.pdf.grids import grids_of
from copydesk.readers.pdf.initials import with_initials_joined
from copydesk.readers.pdf.line_numbers import without_line_numbers
from copydesk.readers.pdf.lines import Phrase, lines_of, phrases_of
from copydesk.readers.pdf.listings import with_listings
from copydesk.readers.pdf.margins import Said, edge_lines, running_lines
from copydesk.readers.pdf.page import SLANTED, Box, Page, Style, Word, main_turn
from copydesk.readers.pdf.paragraphs import paragraphs_of, rejoined
from copydesk.readers.pdf.ruled import take_ruled_tables

_REACH = 3  # how many pages to either side are searched for a running header


def laid_out(pages: Iterable[Page]) -> Iterator[list[Block]]:
    """The blocks of each page. Only a few pages are held at a time."""
    sheets = (_Sheet(page, index) for index, page in enumerate(pages))
    said = Said()
    behind: deque[_Sheet] = deque(maxlen=_REACH)
    ahead = deque(islice(sheets, _REACH))
    while ahead:
        sheet = ahead.popleft()
        ahead.extend(islice(sheets, 1))
        yield sheet.blocks([*enumerate(behind, -len(behind)), *enumerate(ahead, 1)], said)
        behind.append(sheet)


class _Sheet:
    """A page held upright, with its ruled tables found."""

    def __init__(self, page: Page, index: int) -> None:
        self._page = page
        self._index = index
        self._turned: dict[int, list[Word]] = defaultdict(list)
        for word in page.words:
            self._turned[word.style.turn].append(word)
        turn = main_turn(page.words)
        self._rules = [rule.upright(turn) for rule in page.rules] if turn else page.rules
        grids = grids_of(self._rules)
        words = self._turned.pop(turn, []) + self._take_sideways([g.box for g in grids], turn)
        self._tables, words = take_ruled_tables(words, grids)
        self._phrases = without_line_numbers(phrases_of(with_initials_joined(words)))
        tables = (Box(t.left, t.top, t.right, t.bottom) for t in self._tables)
        self.edges = edge_lines(self._phrases, page.box.upright(turn), tables)
        self.asides = {self._text_of(words) for words in self._turned.values() if words}

    def blocks(self, neighbours: list[tuple[int, "_Sheet"]], said: Said) -> list[Block]:
        running = running_lines(self.edges, [(step, sheet.edges) for step, sheet in neighbours])
        dropped = {id(word) for line in running for word in line.words}
        body = [phrase for phrase in self._phrases if id(phrase.words[0]) not in dropped]
        if not body and not self._tables:
            body, running = self._phrases, []
        blocks = _blocks([*body, *self._tables], self._rules, self._page.scanned)
        for block in blocks:
            if isinstance(block, Paragraph) and block.line_count < 3:
                said.is_new(block.text, self._index)  # a header often repeats a heading
        # What recurs goes first, where it breaks no sentence that runs on overleaf.
        recurring = [said.news_of(line, self._index) for line in running]
        for turn, words in self._turned.items():
            text = self._text_of(words)
            if any(text in sheet.asides for _, sheet in neighbours):
                recurring += [text] if said.is_new(text, self._index) else []
            elif words:
                blocks += self._turned_blocks(words, turn)
        notes = filter(str.strip, self._page.notes)
        comments = [_aside(f"Comment: {note}") for note in notes]
        return [*map(_aside, filter(None, recurring)), *blocks, *comments]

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
    def _text_of(words: list[Word]) -> str:
        return "".join(f" {word.text}" if word.spaced else word.text for word in words).strip()

    def _turned_blocks(self, words: list[Word], turn: int) -> list[Block]:
        if turn == SLANTED:
            return [_aside(self._text_of(words))]
        rules = [rule.upright(turn) for rule in self._page.rules]
        tables, words = take_ruled_tables(words, grids_of(rules))
        blocks = _blocks([*phrases_of(words), *tables], rules, self._page.scanned)
        return [_aside(b.text) if isinstance(b, Paragraph) else b for b in blocks]


def _aside(text: str) -> Paragraph:
    """It is smaller than any text, and so never a heading."""
    return Paragraph(text, Style(0), is_aside=True)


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
