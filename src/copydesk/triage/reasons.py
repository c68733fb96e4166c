"""The sentence that tells an editor why a document got its route."""

from copydesk.prose.words import shorten
from copydesk.triage.judge import Assessment
from copydesk.triage.novelty import Novelty
from copydesk.triage.routing import Ground, Route

NO_RULE = "scope"
MARKED_BY_MODEL = "sensitive: a model found personal or confidential content, so a person decides"
DISSENT = "the documents most like it were judged the other way"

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
    why, excluded = shorten(assessment.why, 240), assessment.exclude_rule
    outside = route.ground == "out_of_scope"
    if novelty.original and (not outside or (novelty.difference and novelty.of_the_wiki)):
        why = _compare(novelty.original.profile.title, novelty)
    elif outside:
        why = why or ("the charter excludes this" if excluded else "fits no include rule")
    elif route.ground == "fits":
        why = why or "fits this rule"
    else:
        why = _SHORTCOMINGS[route.ground]
    return f"{(excluded or NO_RULE) if outside else assessment.include_rule}: {why}"


def _compare(original: str, novelty: Novelty) -> str:
    title = f"“{shorten(original, 60)}”"
    if novelty.difference is None:
        return f"says nothing that {title} does not"
    verb = "differs" if novelty.difference.revises else "adds or moves"
    return f"a version of {title} that {verb}: “{shorten(novelty.difference.sentence, 160)}”"
