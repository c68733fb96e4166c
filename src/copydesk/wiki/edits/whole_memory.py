"""A memory as a whole, with what people have typed around its text: read it, and replace it."""

from copydesk.prose.escaping import escape_markdown, fenced, printable
from copydesk.prose.words import slug
from copydesk.records.sync import Item
from copydesk.wiki.edits import memories, notes
from copydesk.wiki.pages.page import HEADING, Page, outside_code
from copydesk.wiki.store.change import Change

UNKNOWN = "human:unknown"  # whoever edits by hand
_MOST_ROUNDS = 4


def read_memory(page: Page) -> Item:
    """Its text is all but the title, notes and links, as one would give it to `remember`."""
    marked = memories.marked_text(page)
    apart = {number for note in notes.notes_on(page) for number in note.lines}
    apart.update(number for lines, _ in notes.links_on(page) for number in lines)
    apart.update((marked.begin, marked.end) if marked else ())
    sections = page.sections()
    apart.update(found.start for found in sections[:1] if found.level == 1)
    apart.update(s.start for s in sections if s.level == 2 and s.heading in notes.HEADINGS)
    text = _as_typed([line for number, line in enumerate(page.lines) if number not in apart])
    is_as_signed = marked and marked.is_intact and text == _as_typed(marked.lines)
    return Item(
        kind="memory",
        page=page.id,
        text=text,
        title=printable(page.title),
        category=memories.kind_of(page),
        sources=[printable(source) for source in _sources(page)],
        by=(is_as_signed and memories.signature(page)[0]) or UNKNOWN,
    )


def identity_of(memory: Item) -> tuple[str, ...]:
    """As for `remember`: its category and title, or its text if it was given no title."""
    is_untitled = memory.title == memories.title_for(memories.as_text(memory.text))
    return memory.category, memory.title.casefold(), memory.text if is_untitled else ""


def write_whole_memory(change: Change, memory: Item) -> None:
    """Make the page, or replace its title and text. Its notes, links and tags stay."""
    title = " ".join(memory.title.split())
    page = change.page(memory.page) or change.put(Page.new(memory.page, title, "memory"))
    kept = {
        notes.NOTES: [page.lines[n] for note in notes.notes_on(page) for n in note.lines],
        notes.LINKS: [page.lines[n] for lines, _ in notes.links_on(page) for n in lines],
    }
    lines = memories.as_text(memory.text)
    page.lines = [f"# {escape_markdown(title)}", "", *memories.between_markers(lines)]
    for heading, listed in kept.items():
        if listed:
            notes.append_under(page, heading, listed)
    page.set_meta(
        title=title,
        description=memories.description(lines),
        category=slug(memory.category),
        generated={"by": memory.by or UNKNOWN, "at": change.commit.at},
    )
    if _sources(page) != memory.sources:
        numbered = enumerate(memory.sources, 1)
        page.set_meta(sources=[{"id": f"origin-{n}", "resource": r} for n, r in numbered] or None)


def _as_typed(lines: list[str]) -> str:
    """A text that reads the same once it is written to another page, or it would travel forever.

    Tangled code fences gain a closing one each time, so such a text goes as one block of code.
    """
    text = given = _raised(lines)
    for _ in range(_MOST_ROUNDS):
        if (written := _raised(memories.as_text(text))) == text:
            return text
        text = written
    return _raised(memories.as_text(fenced(given)))


def _raised(lines: list[str]) -> str:
    """Writing puts a text's headings two levels down."""
    lines = list(lines)
    for number, line in outside_code(enumerate(lines)):
        if heading := HEADING.fullmatch(line):
            lines[number] = f"{'#' * max(len(heading[1]) - 2, 1)} {heading[2]}"
    return "\n".join(lines).strip()


def _sources(page: Page) -> list[str]:
    entries = (entry for entry in page.listed("sources") if isinstance(entry, dict))
    return [str(entry["resource"]) for entry in entries if entry.get("resource")]
