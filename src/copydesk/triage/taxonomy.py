"""A document's kind and tags, chosen from the charter's taxonomy without a chat model."""

import re

import numpy as np

from copydesk.models.embedding import Embedder
from copydesk.prose.words import slug, terms
from copydesk.records.charter import Kind, Taxonomy
from copydesk.records.document import Document
from copydesk.records.fields import stated_fields
from copydesk.triage.profile import Hashes, Profile, hashed

_LEAST_FIT = 0.2
_TITLE_WEIGHT = 0.3  # a title that names its kind, as "Incident report: …" does, all but decides
_WORD_WEIGHT = 0.2
_KIND_FIELDS = ("type", "kind", "doc_type", "issuetype")
# Site generators use `type` to choose a template, and the wiki has pages of its own by these names.
_NO_KINDS = frozenset({"page", "doc", "docs", "post", "posts", "default", "topic", "memory"})
_DECISION_KINDS = ("decision", "adr", "rfc")
_STATUS = re.compile(r"(?im)^(?:#+ +status *$|[-* ]*status\**:)")
_DECISION = re.compile(r"(?im)^#+ +(?:the )?(?:decisions?|proposal)(?: outcome)? *$")


def stated_kind(document: Document, taxonomy: Taxonomy) -> str | None:
    """The kind that a ticket or a record says it is, by the taxonomy's name if that has one."""
    fields = stated_fields(document)
    stated = (slug(value) for name in _KIND_FIELDS for value in fields.get(name, []))
    own = next((name for name in stated if name and name not in _NO_KINDS), None)
    if own is None or own in _DECISION_KINDS:
        text = document.markdown
        is_record = own or (_DECISION.search(text) and ("status" in fields or _STATUS.search(text)))
        if not is_record:
            return None
        names = [own or "decision", *_DECISION_KINDS]
    else:
        names = [own]
    named = next(filter(None, (_kind_named(name, taxonomy) for name in names)), None)
    # Only a ticket or a record has a status. Another file's own word yields to the taxonomy.
    yields = bool(own and taxonomy.kinds) and "status" not in fields
    return named or (None if yields else names[0])


def _kind_named(name: str, taxonomy: Taxonomy) -> str | None:
    """The kind whose id is this name, or has its words: `bug-reports` for a bug."""
    wanted = set(terms(name))
    same = [kind for kind in taxonomy.kinds if slug(kind.id) == name]
    wider = [kind for kind in taxonomy.kinds if wanted and wanted <= set(terms(kind.id))]
    return next((kind.id for kind in same + wider), None)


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
