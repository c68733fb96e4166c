"""Propose as a preference what people have had to tell their agents three times."""

from collections.abc import Callable, Sequence
from functools import cache

from copydesk.errors import EmbeddingUnavailable
from copydesk.job import Job
from copydesk.operations.agent_diffs import propose_once
from copydesk.operations.preferences import PREFERENCE, preferences
from copydesk.prose.corrections import are_opposed, corrections_in
from copydesk.prose.escaping import escape_markdown
from copydesk.prose.words import shorten, slug, terms
from copydesk.records.edit import short_id
from copydesk.records.wiki_diff import Block, WikiDiff

_TIMES = 3
_ALIKE = 0.7  # the cosine of two wordings; with no embedding model, their share of common words


def propose_preferences(
    job: Job, prompts: Sequence[str], all_prompts: Callable[[], Sequence[str]]
) -> list[str]:
    """Returns those newly proposed. `all_prompts` includes `prompts`, and has the oldest first."""
    new = dict.fromkeys(rule for prompt in prompts for rule in corrections_in(prompt))
    if not new:
        return []
    by_prompt = [corrections_in(prompt) for prompt in all_prompts()]
    kept = list(preferences(job.wiki).values())
    is_same = _comparison(job, [*new, *kept, *(rule for rules in by_prompt for rule in rules)])
    proposed = []

    @cache
    def repeats_of(rule: str) -> list[str]:
        """At most one from each prompt."""
        found = (next((r for r in rules if is_same(rule, r)), None) for rules in by_prompt)
        return list(filter(None, found))

    counted: set[str] = set()
    for rule in new:
        if rule in counted:
            continue
        # Two wordings may each be like a third, and less like each other.
        repeats = max(map(repeats_of, dict.fromkeys([rule, *repeats_of(rule)])), key=len)
        counted.update(repeats)
        if len(repeats) < _TIMES or any(is_same(r, known) for r in repeats for known in kept):
            continue
        examples = " ".join(f"“{repeat}”" for repeat in dict.fromkeys(repeats))
        reason = f"Agents were corrected so {len(repeats)} times: {examples}"
        # Each wording has a diff of its own, so a ruling on any of them holds for the others.
        if propose_once(job, [*map(_as_diff, dict.fromkeys(repeats))], reason):
            proposed.append(repeats[0])
    return proposed


def _comparison(job: Job, texts: list[str]) -> Callable[[str, str], bool]:
    try:
        vectors = dict(zip(texts, job.embedder.embed(texts), strict=True))
    except EmbeddingUnavailable as error:
        job.warn(f"corrections are compared by their words alone: {error}")
        vectors = {}

    def likeness(one: str, other: str) -> float:
        if vectors:
            return float(vectors[one] @ vectors[other])
        words, other_words = set(terms(one)), set(terms(other))
        return len(words & other_words) / len(words | other_words)

    return lambda one, other: likeness(one, other) >= _ALIKE and not are_opposed(one, other)


def _as_diff(rule: str) -> WikiDiff:
    block = Block(
        action="create",
        page=f"memories/{short_id(slug(rule, 40) or PREFERENCE, rule)}",
        title=shorten(rule.rstrip(".!"), 70),
        body=f"---\ntype: memory\ncategory: {PREFERENCE}\n---\n{escape_markdown(rule)}",
    )
    return WikiDiff([block])
