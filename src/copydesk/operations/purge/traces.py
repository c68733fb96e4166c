"""What only one source said, in a form that can be searched for."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import filterfalse

from pydantic import BaseModel

from copydesk.ledger.ledger import Ledger
from copydesk.ledger.pages import name_of
from copydesk.ledger.sources import SourceRow, is_diff
from copydesk.prose.figures import MONTHS
from copydesk.prose.words import STOP_WORDS, words
from copydesk.records.document import Document
from copydesk.records.manifest import Entry
from copydesk.records.strings import strings_in
from copydesk.wiki.pages.page import checksum

_PHRASE = 4  # words that carry meaning; a shorter run is too often said by chance
_SHORTEST_SENTENCE, _SHORTEST_TITLE = 3, 2
_ADDRESS = re.compile(r"(?<=\])\\?\([^()\s]*\)|https?://[^\s()<>]*")
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?。])\s|\n\s*\n|\n(?=\s*(?:[-*+#|>]|\d+[.)]))|\|")
_BETWEEN_BLOCKS = re.compile(r"\n\s*\n|\n(?=---\s| *- )")  # frontmatter and list items too
_HEADING = re.compile(r"^#{1,6} (.*)", re.MULTILINE)
_LONG_WORD = re.compile(r"\b[^\W\d_]{7,}\b")
_WITHIN_SENTENCE = re.compile(r"(?<=[^\W\d_] )[^\W\d_]{7,}\b")
_CALENDAR = {*map(str.lower, MONTHS), "tuesday", "wednesday", "thursday", "saturday"}

Phrase = tuple[str, ...]


def telling_words(text: str) -> Phrase:
    """The words that carry meaning. Each address comes last and apart, to break no phrase."""
    if "]" in text or "://" in text:
        text = " 0 ".join([_ADDRESS.sub(" ", text), *_ADDRESS.findall(text)])
    return tuple(filterfalse(STOP_WORDS.__contains__, words(text)))


def _runs(said: Phrase, length: int) -> Iterator[Phrase]:
    return zip(*(said[start:] for start in range(length)), strict=False)


class Traces(BaseModel):
    phrases: set[Phrase] = set()  # these count wherever they stand
    headings: set[Phrase] = set()  # as whole headings, on the pages that the source wrote to
    names: set[str] = set()  # with their capital, in what a person wrote

    def __bool__(self) -> bool:
        return bool(self.phrases or self.headings or self.names)

    def add(self, other: "Traces") -> None:
        self.phrases |= other.phrases
        self.headings |= other.headings
        self.names |= other.names

    def without(self, other: "Traces") -> "Traces":
        return Traces(
            phrases=self.phrases - other.phrases,
            headings=self.headings - other.headings,
            names=self.names - other.names,
        )

    def phrases_in(self, text: str) -> set[Phrase]:
        """Words that meet only across two blocks, as an alias and a title do, are no phrase."""
        blocks = map(telling_words, _BETWEEN_BLOCKS.split(text))
        return {phrase for said in blocks for phrase in self._phrases_among(said)}

    def _phrases_among(self, said: Phrase) -> set[Phrase]:
        found: set[Phrase] = set()
        for length in range(_SHORTEST_TITLE, min(len(said), _PHRASE) + 1):
            found |= self.phrases.intersection(_runs(said, length))
        return found

    def names_in(self, text: str) -> set[str]:
        return self.names.intersection(_LONG_WORD.findall(text))

    def are_in(self, text: str) -> bool:
        return bool(self.phrases_in(text) or self.names_in(text))

    def are_in_name(self, name: str) -> bool:
        """Whether a heading or a page's name gives the source away, in whatever case."""
        said = telling_words(name)
        has_name = any(known.casefold() in said for known in self.names)
        return has_name or said in self.headings or bool(self.phrases_in(name))

    def drop_those_in(self, text: str) -> None:
        said = telling_words(text)
        self.phrases -= self._phrases_among(said)
        for length in {len(heading) for heading in self.headings}:
            self.headings.difference_update(_runs(said, length))
        present = set(said)
        self.names = {name for name in self.names if telling_words(name)[0] not in present}


def traces_of(ledger: Ledger, sources: list[SourceRow], commonplace: Iterable[str]) -> Traces:
    """What these sources said in any version, less what any other says, and less `commonplace`.

    What an earlier, unfinished purge of them was looking for is among it.
    """
    traces = Traces()
    doomed = {source.id for source in sources}
    for source in sources:
        traces.add(Traces.model_validate_json(ledger.erasure.sought(source.id) or "{}"))
        traces.add(_of_source(ledger, source.id))
    for text in commonplace:
        traces.drop_those_in(text)
    for other in ledger.sources.all():
        if other.id not in doomed and not is_diff(other.id) and traces:
            traces.drop_those_in("\n".join(_all_said_by(ledger, other)))
    return traces


def _of_source(ledger: Ledger, source_id: str) -> Traces:
    traces, topics = Traces(), Traces()
    for entry in ledger.erasure.lines_about(source_id):
        traces.phrases |= _phrases(entry.title, _SHORTEST_TITLE)
        traces.phrases.update(*map(_phrases, _said(entry)))
        for edit in entry.edits:
            named = [name_of(edit.page), edit.title, edit.section, edit.subsection, edit.aliases]
            topics.headings.update(filter(None, map(telling_words, strings_in(named))))
    traces.add(topics)
    for document in ledger.sources.documents(source_id):
        traces.add(_in_document(document))
        topics.drop_those_in(f"{document.title}\n{document.markdown}")
    return traces.without(topics)  # the names that the source never says are copydesk's own


def _all_said_by(ledger: Ledger, source: SourceRow) -> Iterator[str]:
    """In each form that it is stored in, as words that meet in one may not in another."""
    yield from (source.key, source.uri)
    for document in ledger.sources.documents(source.id):
        yield from strings_in([document.markdown, document.title, document.fields, document.links])
    for entry in ledger.erasure.lines_about(source.id):
        yield from (entry.title, *_said(entry))
    yield from strings_in(json.loads(ledger.history.last_rendering(source.id) or "[]"))
    yield from (s.text for s in ledger.fulltext.statements_from(source.id) if not s.edited)


def _said(entry: Entry) -> list[str]:
    """A chat model may have put the source in other words."""
    return [entry.briefing, *strings_in([(claim.text, claim.markdown) for claim in entry.claims])]


def _in_document(document: Document) -> Traces:
    text = document.markdown
    headings = {telling_words(heading) for heading in (document.title, *_HEADING.findall(text))}
    ordinary = _CALENDAR.union(_LONG_WORD.findall(text))
    capitalised = _WITHIN_SENTENCE.findall(_HEADING.sub("", text))
    phrases = _phrases(document.title, _SHORTEST_TITLE)
    return Traces(
        phrases=phrases.union(*map(_phrases, strings_in([text, document.fields]))),
        headings=headings - {()},
        names={word for word in capitalised if word.lower() not in ordinary},
    )


def _phrases(text: str, shortest: int = _SHORTEST_SENTENCE) -> set[Phrase]:
    """Runs of words within a sentence, or a short sentence whole. A date alone is none."""
    found: set[Phrase] = set()
    for sentence in _BETWEEN_SENTENCES.split(_ADDRESS.sub(" ", text)):
        said = telling_words(sentence)
        if len(said) >= shortest:
            found.update(_runs(said, min(len(said), _PHRASE)))
    return {phrase for phrase in found if sum(not word.isdigit() for word in phrase) >= 2}


def leftover_marks(ledger: Ledger, source_ids: Iterable[str]) -> set[str]:
    """The checksums of people's sentences that came from these sources, and that no other says."""
    marks = {mark for source_id in source_ids for mark in ledger.history.leftovers(source_id)}
    return marks - set(map(checksum, ledger.fulltext.claimed_texts() if marks else ()))
