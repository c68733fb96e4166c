"""The documents that a model turned away with no person looking."""

import json
from typing import NamedTuple

from copydesk.ledger.database import Database
from copydesk.records.verdict import Action, Scores


class Refusal(NamedTuple):
    source_id: str
    commit_id: int  # of the decision
    title: str
    action: Action
    composite: float
    scores: Scores
    yardstick: str | None


_REFUSALS = """
SELECT d.source_id, d.commit_id, json_extract(d.entry, '$.title'), d.action,
    json_extract(p.judgement, '$.composite'), json_extract(p.judgement, '$.scores'),
    json_extract(p.judgement, '$.yardstick')
FROM decisions d
JOIN proposals p ON p.id = d.proposal_id
JOIN sources s ON s.id = d.source_id AND s.version = p.version
WHERE d.action != 'admit' AND d.decision_source != 'human' AND d.entry IS NOT NULL
AND NOT coalesce(json_extract(s.standing, '$.by_person'), 0)
AND json_extract(p.judgement, '$.tier') IN ('light', 'strong')
AND d.commit_id = (
    SELECT max(commit_id) FROM decisions JOIN commits c ON c.id = commit_id
    WHERE decisions.source_id = d.source_id AND NOT c.undone
)
ORDER BY d.commit_id
"""


def refusals(database: Database) -> list[Refusal]:
    """Those that still stand, for documents that have not changed since; oldest first."""
    return [
        Refusal(source_id, commit_id, title, action, composite, Scores(**json.loads(scores)), under)
        for source_id, commit_id, title, action, composite, scores, under in database.rows(
            _REFUSALS
        )
    ]
