"""Group documents by subject, and find the phrases that tell each group from the others."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from copydesk.models.embedding import Vectors
from copydesk.prose.words import STOP_WORDS, stem
from copydesk.records.document import Document
from copydesk.triage.passages import cross_section, outline, plain_text

_MOST_GROUPS = 18
_LONGEST_PHRASE = 3
_MOST_PHRASES = 10
_BY_WORDS, _BY_FOLDER = 0.8, 0.35  # beside the meaning, whose weight is 1
_IN_TITLE, _IN_HEADING, _IN_TEXT = 3.0, 1.0, 0.5
_NO_PROSE = re.compile(r"(?ms)^ *```.*?^ *```|`[^`\n]*`|\[redacted: [^\]]*\]|\S+@\S+|<[^>\n]*>")
# A word has letters and at most two digits, so that no id, key or number becomes a phrase.
_TOKEN = re.compile(r"[\w.'’/-]*\w|\S|\n\n")
_WORD = re.compile(r"(?=.{2,24}$)[^\W\d_]+(?:[.-][^\W\d_]+)*\d{0,2}")
_FILLER = """
add another cannot certain check create date e.g example following get given good high i.e level
like make maybe need new one remove see set steps todo two use used using want work works
"""
_PARTING = STOP_WORDS | frozenset(_FILLER.split())
_FEW_FOR_A_TEMPLATE = 4  # documents with the same heading

Phrase = tuple[str, ...]  # of stems


@dataclass(frozen=True)
class Group:
    members: list[int]  # places among the documents, the most typical first
    phrases: list[str]  # as the documents spell them, the most telling first


def group_documents(
    documents: Sequence[Document], folders: Sequence[str], vectors: Vectors | None
) -> list[Group]:
    """The largest group first. Without `vectors`, words and folders alone decide."""
    vocabulary = _Vocabulary(documents)
    parts = [_BY_WORDS * vocabulary.features(), _BY_FOLDER * _one_hot(folders)]
    if vectors is not None:
        parts.append(_unit(vectors - vectors.mean(axis=0)))
    points = np.hstack(parts)
    # Rather too many than too few: a mixed group is harder to mend than two that are alike.
    count = min(round(1.6 * math.sqrt(len(documents))), _MOST_GROUPS)
    groups = []
    for members in sorted(_ward(points, count), key=len, reverse=True):
        typicality = points[members] @ points[members].mean(axis=0)
        ordered = [members[at] for at in np.argsort(-typicality, kind="stable")]
        groups.append(Group(ordered, vocabulary.telling_phrases(members)))
    return groups


def _ward(points: Vectors, count: int) -> list[list[int]]:
    """Merge the two groups whose union spreads least, until `count` are left (Ward's method)."""
    products = (points @ points.T).astype(float)
    costs = np.add.outer(products.diagonal(), products.diagonal()) - 2 * products
    np.fill_diagonal(costs, np.inf)
    groups = {at: [at] for at in range(len(points))}
    sizes = np.ones(len(points))
    while len(groups) > count:
        kept, gone = divmod(int(costs.argmin()), len(points))
        merged = (sizes + sizes[kept]) * costs[kept] + (sizes + sizes[gone]) * costs[gone]
        merged = (merged - sizes * costs[kept, gone]) / (sizes + sizes[kept] + sizes[gone])
        costs[kept] = costs[:, kept] = merged
        costs[gone] = costs[:, gone] = np.inf
        sizes[kept] += sizes[gone]
        groups[kept] += groups.pop(gone)
    return list(groups.values())


class _Vocabulary:
    """The documents' phrases, each weighted by where in a document it stands."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._spellings: dict[Phrase, Counter[str]] = defaultdict(Counter)
        headings = Counter(text.casefold() for d in documents for text in set(outline(d)))
        least = max(_FEW_FOR_A_TEMPLATE, len(documents) / 20)
        self._template = {text for text, count in headings.items() if count >= least}
        self._weights = [self._weigh(document) for document in documents]
        self._holders = Counter(phrase for weights in self._weights for phrase in weights)

    def features(self) -> Vectors:
        shared = [phrase for phrase, held in self._holders.items() if len(phrase) == 1 and held > 1]
        rarity = np.log([len(self._weights) / self._holders[phrase] for phrase in shared])
        rows = np.array(
            [[weights.get(phrase, 0) for phrase in shared] for weights in self._weights]
        )
        return _unit(rows * rarity)

    def telling_phrases(self, members: Sequence[int]) -> list[str]:
        """Those that many of the members have and few others do. None repeats a better one."""
        weight, inside = defaultdict[Phrase, float](float), Counter[Phrase]()
        for member in members:
            inside.update(self._weights[member].keys())
            for phrase, value in self._weights[member].items():
                weight[phrase] += value
        scores = {
            phrase: weight[phrase] * held / self._holders[phrase] * math.sqrt(held * len(phrase))
            for phrase, held in inside.items()
            if held >= min(2, len(members))
        }
        chosen: list[Phrase] = []
        for phrase in sorted(scores, key=scores.__getitem__, reverse=True):
            if len(chosen) < _MOST_PHRASES and not any(_overlap(phrase, p) for p in chosen):
                chosen.append(phrase)
        return [self._spellings[phrase].most_common(1)[0][0] for phrase in chosen]

    def _weigh(self, document: Document) -> dict[Phrase, float]:
        """The headings of a template, such as "Context" or "Impact", tell of no subject."""
        lines = _NO_PROSE.sub(" . ", document.markdown).split("\n")
        own = (line for line in lines if line.lstrip("# ").casefold() not in self._template)
        body = plain_text(cross_section("\n".join(own)))
        counted = Counter(self._phrases(body))
        weights = {phrase: _IN_TEXT * math.log(count + 0.5) for phrase, count in counted.items()}
        headings = " . ".join(h for h in outline(document) if h.casefold() not in self._template)
        for text, weight in ((headings, _IN_HEADING), (document.title, _IN_TITLE)):
            for phrase in dict.fromkeys(self._phrases(_NO_PROSE.sub(" . ", text))):
                weights[phrase] = weights.get(phrase, 0) + weight
        return weights

    def _phrases(self, text: str) -> Iterator[Phrase]:
        """Each run of a few words that no stop word or punctuation parts."""
        run: list[str] = []
        for token in _TOKEN.findall(text):
            if not _WORD.fullmatch(token) or token.casefold() in _PARTING:
                run = []
                continue
            run = [*run, token][-_LONGEST_PHRASE:]
            for start in range(len(run)):
                phrase = tuple(stem(word.casefold()) for word in run[start:])
                self._spellings[phrase][" ".join(run[start:])] += 1
                yield phrase


def _overlap(one: Phrase, other: Phrase) -> bool:
    return set(one) <= set(other) or set(other) <= set(one) or len({*one} & {*other}) > 1


def _one_hot(folders: Sequence[str]) -> Vectors:
    return np.array([[own == folder for folder in sorted(set(folders))] for own in folders], "f")


def _unit(rows: Vectors) -> Vectors:
    scaled: Vectors = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
    return scaled
