"""From four scores to a route. Nothing here reads a document or a model's words."""

from dataclasses import dataclass
from typing import Literal

from copydesk.records.charter import Charter, Thresholds
from copydesk.records.verdict import Action, Scores

Ground = Literal["fits", "out_of_scope", "low_composite", "repeats", "fleeting", "thin"]

# However much else counts, a document stands no higher than this many times its relevance.
_RELEVANCE_CAP = 1.2
_IN_SCOPE = 0.5
LOWEST_IN_SCOPE = _RELEVANCE_CAP * _IN_SCOPE  # the standing that only a document in scope reaches
# Below the first a dimension is lacking; below the second, beyond doubt.
_LACKING = 0.25
_ABSENT = 0.1


@dataclass(frozen=True)
class Route:
    action: Action
    ground: Ground
    gray: bool  # between the thresholds, where a stronger model may do better
    needs_review: bool


def standing(composite: float, scores: Scores) -> float:
    """The number that the thresholds apply to: the composite, held down by a low relevance."""
    return round(min(composite, _RELEVANCE_CAP * scores.relevance), 4)


def is_gray(level: float, thresholds: Thresholds) -> bool:
    return thresholds.reject < level < thresholds.admit


def midpoint(thresholds: Thresholds) -> float:
    return (thresholds.admit + thresholds.reject) / 2


def for_light_tier(charter: Charter) -> Charter:
    """The charter with the narrower gray zone, if it has one, in which the light tier defers."""
    given = charter.thresholds
    admit = given.admit if given.light_admit is None else min(given.admit, given.light_admit)
    reject = given.reject if given.light_reject is None else max(given.reject, given.light_reject)
    if reject >= admit:
        return charter
    return charter.model_copy(update={"thresholds": Thresholds(admit=admit, reject=reject)})


def shortcoming(scores: Scores) -> Ground | None:
    """What keeps a document out of the wiki although it may be in scope."""
    if scores.relevance < _IN_SCOPE:
        return None
    if scores.novelty < _LACKING:
        return "repeats"
    if scores.durability < _LACKING:
        return "fleeting"
    return "thin" if scores.density < _LACKING else None


def route(charter: Charter, scores: Scores) -> Route:
    thresholds = charter.thresholds
    level = standing(charter.weights.composite(scores), scores)
    gray = is_gray(level, thresholds)
    lack = shortcoming(scores)
    if lack is None and level >= midpoint(thresholds):
        return _allowed(charter, Route("admit", "fits", gray, gray))
    if scores.relevance < _IN_SCOPE:
        return _allowed(charter, Route("discard", "out_of_scope", gray, gray))
    # A copy adds nothing wherever it falls, so neither a model nor a person need look again.
    if scores.novelty < _ABSENT:
        return _allowed(charter, Route("archive", "repeats", False, False))
    plain = level <= thresholds.reject or scores.durability < _ABSENT
    return _allowed(charter, Route("archive", lack or "low_composite", gray, gray or not plain))


def _allowed(charter: Charter, wanted: Route) -> Route:
    """The wanted route, or the nearest that the charter's `destinations` leave open."""
    open_actions = ["admit" if place == "wiki" else place for place in charter.destinations]
    if wanted.action in open_actions:
        return wanted
    other: Action = "discard" if wanted.action == "archive" else "archive"
    if other in open_actions:
        return Route(other, wanted.ground, wanted.gray, wanted.needs_review)
    return Route("discard", wanted.ground, wanted.gray, True)
