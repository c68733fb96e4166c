"""What triage keeps of a document: enough to judge it and compare it without its text."""

import datetime
import json
import struct
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from copydesk.models.embedding import Embedder, Vectors
from copydesk.prose.words import STOP_WORDS, shorten, stem, terms, words
from copydesk.records.document import Document
from copydesk.triage import measures
from copydesk.triage.passages import cross_section, opening, outline, plain_text, spread_passages

__all__ = ["PROFILE_VERSION", "Hashes", "Profile", "build_profiles", "hashed", "spread_passages"]

PROFILE_VERSION = 3
# A signature keeps one phrase in 16, but at least 256, so that an excerpt is found in its book.
_SIGNATURE_SHARE = 16
_SIGNATURE_SIZES = 256, 16_384
_SMALLEST_SAMPLE = 16
_MAX_TERMS = 1000
_TITLE_WEIGHT = 3
_PHRASE_WORDS = 3
_SIZES = struct.Struct("<4I")

Hashes = NDArray[np.uint32]


@dataclass(frozen=True, eq=False, slots=True)
class Profile:
    title: str
    digest: str  # the opening and the outline, which the light tier reads
    vector: Vectors | None
    terms: Hashes  # of the commonest stems, ascending
    counts: NDArray[np.uint16]  # how often each of `terms` occurs
    signature: Hashes  # the smallest hashes of its three-word phrases, ascending
    phrases: int  # how many different phrases it has
    density: float
    durability: float
    english: bool
    date: datetime.date | None

    @property
    def sample(self) -> list[int]:
        """The phrases by which it is found again once it is too old to be loaded for every run."""
        size = max(self.phrases // _SIGNATURE_SHARE, _SMALLEST_SAMPLE)
        return [int(phrase) for phrase in self.signature[:size]]

    def to_bytes(self) -> bytes:
        measured = self.phrases, self.density, self.durability, self.english
        day = self.date.toordinal() if self.date else None
        head = json.dumps([self.title, self.digest, *measured, day]).encode()
        vector = np.zeros(0, "<f2") if self.vector is None else self.vector.astype("<f2")
        sizes = _SIZES.pack(len(self.terms), len(self.signature), len(vector), len(head))
        arrays = self.terms.astype("<u4"), self.signature.astype("<u4"), self.counts.astype("<u2")
        return b"".join([sizes, *(array.tobytes() for array in (*arrays, vector)), head])

    @classmethod
    def from_bytes(cls, data: bytes) -> "Profile":
        term_count, signature_size, dimensions, head_size = _SIZES.unpack_from(data)
        hashes = np.frombuffer(data, "<u4", term_count + signature_size, _SIZES.size)
        counts = np.frombuffer(data, "<u2", term_count, _SIZES.size + hashes.nbytes)
        vector = np.frombuffer(data, "<f2", dimensions, _SIZES.size + hashes.nbytes + counts.nbytes)
        title, digest, phrases, density, durability, english, day = json.loads(data[-head_size:])
        return cls(
            title=title,
            digest=digest,
            vector=vector.astype(np.float32) if dimensions else None,
            terms=hashes[:term_count],
            counts=counts,
            signature=hashes[term_count:],
            phrases=phrases,
            density=density,
            durability=durability,
            english=english,
            date=datetime.date.fromordinal(day) if day else None,
        )


def build_profiles(documents: Sequence[Document], embedder: Embedder | None) -> list[Profile]:
    """One profile, and one embedding, per document. Raises `EmbeddingUnavailable`."""
    documents = [document.without_details() for document in documents]
    if embedder is None:
        return [_measure(document) for document in documents]
    vectors = embedder.embed([_lead(document) for document in documents])
    return [
        replace(_measure(document), vector=vector)
        for document, vector in zip(documents, vectors, strict=True)
    ]


def hashed(texts: Iterable[str]) -> Hashes:
    return np.fromiter((zlib.crc32(text.encode(errors="replace")) for text in texts), np.uint32)


def _lead(document: Document) -> str:
    return f"{shorten(document.title, 200)}. {opening(document)}"


def _measure(document: Document) -> Profile:
    markdown = document.markdown
    all_words = words(plain_text(markdown))
    sample = cross_section(markdown)
    sample_words = all_words if sample is markdown else words(plain_text(sample))
    frequencies = Counter(all_words)
    stems = Counter(terms(document.title) * _TITLE_WEIGHT)
    for word, count in frequencies.items():
        if word not in STOP_WORDS:
            stems[stem(word)] += count
    commonest = dict(stems.most_common(_MAX_TERMS))
    term_hashes, first = np.unique(hashed(commonest), return_index=True)
    phrases = _phrase_hashes(all_words)
    distinct = np.unique(phrases)
    headings = "; ".join(outline(document))
    return Profile(
        title=document.title,
        digest=opening(document) + (f"\n\nOutline: {headings}" if headings else ""),
        vector=None,
        terms=term_hashes,
        counts=np.minimum(list(commonest.values()), 65535).astype(np.uint16)[first],
        signature=distinct[: np.clip(len(distinct) // _SIGNATURE_SHARE, *_SIGNATURE_SIZES)].copy(),
        phrases=len(distinct),
        density=measures.density(sample, sample_words, len(distinct) / max(len(phrases), 1)),
        durability=measures.durability(sample, len(sample_words)),
        english=measures.is_english(frequencies),
        date=document.date,
    )


def _phrase_hashes(all_words: Sequence[str]) -> Hashes:
    vocabulary = set(all_words)
    codes = dict(zip(vocabulary, hashed(vocabulary).tolist(), strict=True))
    single = np.fromiter(map(codes.__getitem__, all_words), np.uint64, len(all_words))
    width = min(_PHRASE_WORDS, len(single))
    mixed = np.zeros(len(single) - width + 1 if width else 0, np.uint64)
    for offset in range(width):
        mixed = (mixed + single[offset : offset + len(mixed)]) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed >> np.uint64(32)).astype(np.uint32)
