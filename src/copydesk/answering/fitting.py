"""Choose and trim excerpts so that they fit a number of words."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, takewhile

from copydesk.answering.excerpts import Excerpt, Group
from copydesk.prose.sentences import markdown_sentences
from copydesk.prose.words import count_words, terms
from copydesk.wiki.pages.citations import TABLE_RULE
from copydesk.wiki.pages.markup import is_one_paragraph
from copydesk.wiki.pages.page import LIST_ITEM, closed

GOES_ON = "…"
_WORTH_TRIMMING = 12  # words; less of a later passage only puzzles


def size_of(excerpt: Excerpt) -> int:
    """In words, with its label and its citation's mark."""
    return count_words(f"{excerpt.label} {excerpt.shown}") + 1


def fit(
    groups: Sequence[Group], max_words: int, rarity: Mapping[str, float], language: str
) -> list[Excerpt]:
    """The first group always has a place, if only in part. `rarity` is of the asked stems."""
    chosen: list[Excerpt] = []
    for first, *others in groups:
        is_under_another = any(x.label and x.page != first.page for x in chosen[-1:])
        group = [replace(first, needs_title=is_under_another and not first.label), *others]
        room = max_words - sum(map(size_of, chosen))
        if sum(map(size_of, group)) <= room:
            chosen += group
        elif not chosen:
            for excerpt in sorted(group, key=size_of):  # a short one leaves its room to the rest
                share = (max_words - sum(map(size_of, chosen))) // (len(group) - len(chosen))
                chosen.append(_trimmed(excerpt, share, rarity, language))
            order = [excerpt.passage for excerpt in group]
            chosen.sort(key=lambda excerpt: order.index(excerpt.passage))
        elif len(group) == 1 and room >= _WORTH_TRIMMING and not _is_procedure(group[0]):
            part = _trimmed(group[0], room, rarity, language)
            is_to_the_point = not rarity.keys().isdisjoint(terms(part.markdown, language))
            chosen += [part] if is_to_the_point and not part.markdown.endswith(GOES_ON) else []
    return chosen


def _is_procedure(excerpt: Excerpt) -> bool:
    lines = excerpt.markdown.split("\n")
    return any(x.lstrip().startswith(("```", "~~~", "1. ", "1) ")) for x in lines)


def _trimmed(excerpt: Excerpt, room: int, rarity: Mapping[str, float], language: str) -> Excerpt:
    if size_of(excerpt) <= room:
        return excerpt
    room = max(room - count_words(excerpt.label) - 1, 1)
    if _is_procedure(excerpt):
        return replace(excerpt, markdown=_first_steps(excerpt.markdown, room))
    header, parts = _parts(excerpt.markdown)
    parts = [part for part in parts if part.strip()]
    room -= count_words(header)
    windows = (
        parts[start:end]
        for start in range(len(parts))
        for end in range(start + 1, len(parts) + 1)
        if count_words("".join(parts[start:end])) <= room
    )

    def worth(window: list[str]) -> tuple[float, int]:
        text = "".join(window)
        return sum(rarity.get(stem, 0.0) for stem in set(terms(text, language))), len(text)

    best = max(windows, key=worth, default=[])
    whole = max(([part] for part in parts), key=worth)
    if worth(best)[0] < worth(whole)[0] or not best:  # the sentence that matters is too long
        return replace(excerpt, markdown=_first_words("".join(whole), room + count_words(header)))
    return replace(excerpt, markdown=(header + "".join(best)).strip())


def _parts(markdown: str) -> tuple[str, list[str]]:
    """A table's header, and the rows, items or sentences with the space that follows each."""
    lines = markdown.splitlines(keepends=True)
    rule = next((n for n, line in enumerate(lines) if n and TABLE_RULE.fullmatch(line)), None)
    if rule and (rows := list(takewhile(lambda line: "|" in line, lines[rule + 1 :]))):
        return "".join(lines[rule - 1 : rule + 1]), rows
    parts = []
    for block in markdown.split("\n\n"):
        if is_one_paragraph(block):
            parts += [f"{sentence} " for sentence in markdown_sentences(block)]
        else:
            parts += block.splitlines(keepends=True)
        parts[-1:] = [f"{last.rstrip()}\n\n" for last in parts[-1:]]
    return "", parts


def _first_steps(markdown: str, room: int) -> str:
    """As many whole steps as fit, or else lines, or else words."""
    lines = markdown.split("\n")
    fitting = sum(size <= room - 2 for size in accumulate(map(count_words, lines)))
    steps = [n for n in range(1, min(fitting + 1, len(lines))) if LIST_ITEM.match(lines[n])]
    kept = "\n".join(closed(lines[: steps[-1] if len(steps) > 1 else fitting])).strip()
    return f"{kept}\n\n{GOES_ON}" if kept else _first_words(lines[0], room)


def _first_words(text: str, room: int) -> str:
    text = text.strip()
    while text and count_words(text + GOES_ON) > room:
        text = text.rpartition(" ")[0] if " " in text else text[:-1]
    return text + GOES_ON
