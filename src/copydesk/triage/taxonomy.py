"""A document's kind and tags, chosen from the charter's taxonomy without a chat model."""

import numpy as np

from copydesk.models.embedding import Embedder
from copydesk.prose.words import terms
from copydesk.records.charter import Kind, Taxonomy
from copydesk.triage.profile import Hashes, Profile, hashed

_LEAST_FIT = 0.2
_TITLE_WEIGHT = 0.3  # a title that names its kind, as "Incident report: …" does, all but decides
_WORD_WEIGHT = 0.2


class Labeller:
    def __init__(self, taxonomy: Taxonomy, embedder: Embedder | None) -> None:
        self._taxonomy = taxonomy
        texts = [_describe(kind) for kind in taxonomy.kinds]
        self._terms = [hashed(set(terms(text))) for text in texts]
        self._vectors = embedder.embed(texts) if embedder and texts else None
        hints = (hint for kind in taxonomy.kinds for hint in kind.tag_hints)
        self._hints = {hint: hashed(terms(hint)) for hint in hints}

    def label(self, profile: Profile) -> tuple[str | None, tuple[str, ...]]:
        """The kind that fits best, and the hinted tags that the text uses, the kind's own first."""
        if not self._taxonomy.kinds:
            return None, ()
        fits = self._fits(profile)
        best = self._taxonomy.kinds[fits.index(max(fits))] if max(fits) >= _LEAST_FIT else None
        hints = dict.fromkeys([*(best.tag_hints if best else []), *self._hints])
        tags = [hint for hint in hints if _share(self._hints[hint], profile) == 1]
        kind = best.id if best else self._taxonomy.default_kind
        return kind, tuple(tags[: self._taxonomy.max_tags])

    def _fits(self, profile: Profile) -> list[float]:
        title = set(terms(profile.title))
        named = np.array([bool(title & set(terms(kind.id))) for kind in self._taxonomy.kinds])
        worded = np.array([_share(wanted, profile) for wanted in self._terms])
        if self._vectors is None or profile.vector is None:
            return list(_TITLE_WEIGHT * named + worded)
        return list(_TITLE_WEIGHT * named + _WORD_WEIGHT * worded + self._vectors @ profile.vector)


def _describe(kind: Kind) -> str:
    return f"{kind.id.replace('-', ' ').replace('_', ' ')}: {kind.description}"


def _share(wanted: Hashes, profile: Profile) -> float:
    if not len(wanted) or not len(profile.terms):
        return 0.0
    found = profile.terms.take(np.searchsorted(profile.terms, wanted), mode="clip")
    return float((found == wanted).mean())
