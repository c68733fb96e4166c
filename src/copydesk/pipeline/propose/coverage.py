"""Name the charter's rules that matched nothing, or nearly everything, in a dry run."""

from collections.abc import Iterator, Sequence

from copydesk.pipeline.propose.rulebook import Rulebook
from copydesk.records.charter import Scope
from copydesk.records.manifest import Entry

_NEARLY_ALL = 0.9
# With fewer documents than these, either finding is to be expected of a good rule.
_FEW_FOR_A_PATTERN = 2
_FEW_FOR_A_SHARE = 10


def remarks_on_rules(rulebook: Rulebook) -> Iterator[str]:
    """About `rules`, over all documents that the run looked at, decided ones too."""
    matches = [[rule.id for rule in found] for found in rulebook.matches.values()]
    total = len(matches)
    if total < _FEW_FOR_A_PATTERN:
        return
    for rule in rulebook.rules:
        deciders = [found[0] for found in matches if rule.id in found]
        own = deciders.count(rule.id)
        if not deciders:
            hint = "; a path starts inside the swept folder, or with a URL's host" * bool(rule.path)
            yield f"the rule {rule.id} matched none of the {total} documents{hint}"
        elif not own:
            earlier = ", ".join(dict.fromkeys(deciders))
            yield f"the rule {rule.id} decided nothing: all its matches go first to {earlier}"
        elif total >= _FEW_FOR_A_SHARE and own >= _NEARLY_ALL * total:
            yield (
                f"the rule {rule.id} matched nearly everything ({own} of {total} documents);"
                " check that it is as narrow as you meant"
            )


def remarks_on_scope(scope: Scope, entries: Sequence[Entry], unchanged: int) -> Iterator[str]:
    """About scope rules. A run that judged only a folder's news says too little of them."""
    reasons = [e.reason for e in entries if e.tier in ("light", "strong") and not e.sensitive]
    total = len(reasons)
    if total < max(_FEW_FOR_A_SHARE, unchanged):
        return
    fitted = {
        rule.id: sum(reason.startswith(f"{rule.id}:") for reason in reasons)
        for rule in scope.include + scope.exclude
    }
    for section, rules in (("include", scope.include), ("exclude", scope.exclude)):
        if idle := [rule.id for rule in rules if not fitted[rule.id]]:
            yield (
                f"under scope.{section}, none of the {total} judged documents matched"
                f" {', '.join(idle)}; if some should have, describe them in their own words"
            )
    for name, count in fitted.items():
        if count >= _NEARLY_ALL * total:
            yield (
                f"the scope rule {name} matched nearly everything ({count} of {total} judged"
                " documents); check that it is as narrow as you meant"
            )
