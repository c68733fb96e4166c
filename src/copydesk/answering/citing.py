"""Set excerpts one after another, each with the number of its citation."""

from collections.abc import Sequence

from copydesk.answering.excerpts import Excerpt
from copydesk.answering.fitting import GOES_ON
from copydesk.records.answers import Citation
from copydesk.wiki.pages.markup import block_tokens, ends_in_paragraph, is_one_paragraph


def cited(excerpts: Sequence[Excerpt]) -> tuple[str, list[Citation]]:
    """Excerpts of one passage share a citation."""
    citations: dict[object, Citation] = {}
    text = ""
    last: Excerpt | None = None
    for excerpt in excerpts:
        key = (excerpt.page, excerpt.passage, excerpt.standing)
        citation = citations.setdefault(key, _citation(excerpt))
        citation.quotes = list(dict.fromkeys([*citation.quotes, *quotes_of(excerpt)]))
        is_labelled = last and (last.page, last.label) == (excerpt.page, excerpt.label)
        shown = _marked(excerpt, "" if is_labelled else excerpt.label, [*citations].index(key) + 1)
        runs_on = last and _is_sentence(last) and _is_sentence(excerpt)
        text += (" " if runs_on else "\n\n") + shown
        last = excerpt
    return text.strip("\n"), list(citations.values())


def quotes_of(excerpt: Excerpt) -> list[str]:
    """A table's header is quoted apart from its rows, which may stand far below it."""
    if excerpt.quotes:
        return list(excerpt.quotes)
    copied = excerpt.markdown.removesuffix(GOES_ON).strip()
    tables = (t.map for t in block_tokens(copied) if t.type == "table_open" and t.map)
    if table := next(tables, None):
        lines = copied.split("\n")
        parts = (lines[table[0] + 2 :], lines[: table[0] + 1])
        return ["\n".join(part) for part in parts if part]
    return [copied]


def _citation(excerpt: Excerpt) -> Citation:
    passage, shelf = excerpt.passage, excerpt.shelf
    return Citation(
        page=excerpt.page,
        title=passage.title,
        locator=passage.locator,
        quote=quotes_of(excerpt)[0],
        quotes=[],
        source_uri=shelf.source_uri(passage.page),
        standing=excerpt.standing,
        status=excerpt.status,
    )


def _is_sentence(excerpt: Excerpt) -> bool:
    return bool(excerpt.quotes) and is_one_paragraph(excerpt.markdown)


def _marked(excerpt: Excerpt, label: str, number: int) -> str:
    markdown = excerpt.shown
    if label:
        opens_with_prose = any(
            first.type == "paragraph_open" for first in block_tokens(markdown)[:1]
        )
        markdown = label + (" " if opens_with_prose else "\n\n") + markdown
    return markdown + (" " if ends_in_paragraph(markdown) else "\n\n") + f"[{number}]"
