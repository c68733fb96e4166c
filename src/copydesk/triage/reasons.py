"""The sentence that tells an editor why a document got its route."""

from copydesk.prose.words import shorten
from copydesk.triage.judge import Assessment
from copydesk.triage.novelty import Novelty
from copydesk.triage.routing import Ground, Route

NO_RULE = "scope"
MARKED_BY_MODEL = "sensitive: a model found personal or confidential content, so a person decides"

_SHORTCOMINGS: dict[Ground, str] = {
    "repeats": "in scope, but the wiki or this run already has nearly all that it says",
    "fleeting": "in scope, but tied to a particular day or week, so it will not last",
    "thin": "in scope, but mostly repetition, links or pleasantries",
    "low_composite": "in scope, but its scores together fall short",
}


def marked_by_pattern(number: int) -> str:
    """Names the pattern by its place, since a pattern can be the very word to keep quiet."""
    return f"sensitive: matches pattern {number} of the charter, so no model has read it"


def explain(assessment: Assessment, novelty: Novelty, route: Route) -> str:
    why = shorten(assessment.why, 240)
    if route.ground == "out_of_scope":
        excluded = assessment.exclude_rule
        fallback = "the charter excludes this" if excluded else "fits no include rule"
        return f"{excluded or NO_RULE}: {why or fallback}"
    if novelty.original is not None:
        return f"{assessment.include_rule}: {_compare(novelty.original.profile.title, novelty)}"
    if route.ground == "fits":
        return f"{assessment.include_rule}: {why or 'fits this rule'}"
    return f"{assessment.include_rule}: {_SHORTCOMINGS[route.ground]}"


def _compare(original: str, novelty: Novelty) -> str:
    title = f"“{shorten(original, 60)}”"
    if novelty.difference is None:
        return f"says nothing that {title} does not"
    verb = "differs" if novelty.difference.revises else "adds or moves"
    return f"a version of {title} that {verb}: “{shorten(novelty.difference.sentence, 160)}”"
