"""Choose the topics that a chat model is told of when it drafts a document."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import filterfalse

from copydesk.drafting.catalogue import Catalogue
from copydesk.drafting.homes import is_left_over
from copydesk.records.document import Document
from copydesk.records.edit import Topic

# Gives the places of the texts that are nearest in meaning to the first argument, nearest first.
Nearest = Callable[[str, Sequence[str]], Sequence[int]]

_MOST_TOPICS, _MOST_MENTIONED, _OPENING = 24, 14, 600


class TopicOffer:
    """Starts with the wiki's topics, and learns those of the run as it goes."""

    def __init__(self, catalogue: Catalogue, nearest: Nearest) -> None:
        self.catalogue, self._nearest = catalogue, nearest
        self._topics = dict.fromkeys([*catalogue.wanted, *catalogue.existing])

    def add(self, names: Iterable[str]) -> None:
        self._topics |= dict.fromkeys(filter(None, map(self.catalogue.propose, names)))

    def for_document(self, document: Document) -> list[Topic]:
        """Those that it names most, then those that are nearest to its opening in meaning."""
        topics = sorted(filterfalse(is_left_over, self._topics), key=lambda topic: topic.page)
        if len(topics) <= _MOST_TOPICS:
            return topics
        text = f"{document.title}. {document.markdown[:50_000]}"
        counts = Counter(topic for _, topic in self.catalogue.mentions(text))
        named = [topic for topic, _ in counts.most_common(_MOST_MENTIONED)]
        near = [topics[at] for at in self._nearest(text[:_OPENING], [t.title for t in topics])]
        return [*dict.fromkeys([*named, *near])][:_MOST_TOPICS]
