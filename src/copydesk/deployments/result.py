"""How a scheduled run went, told in names, counts and ids: fit for Prefect and for a webhook."""

from collections import Counter
from dataclasses import dataclass, field

from pydantic import BaseModel

from copydesk.errors import UsageError
from copydesk.records.manifest import Entry
from copydesk.records.promotion import Promotion
from copydesk.records.reports import Finding, RunReport

_MOST_IDS = 5


class Totals(BaseModel):
    """What a run's attempts have come to. It is all that a retry in another process inherits."""

    attempts: int = 0
    spent: float = 0
    is_priced: bool = True
    applied: Counter[str] = Counter()
    done: set[str] = set()  # source ids
    failed: dict[str, str] = {}  # the kind of error, by source id
    deferred: int = 0
    pending: int = 0
    run_ids: list[str] = []
    manifests: list[str] = []

    def add(self, report: RunReport) -> None:
        """A file that fails for good has a line in one attempt only, so earlier failures stay."""
        self.spent += report.header.cost.usd or 0
        self.is_priced &= report.header.cost.usd is not None
        self.applied.update(report.applied)
        for entry in report.entries:
            self.failed.pop(entry.source_id, None)
            if entry.error is None:
                self.done.add(entry.source_id)
            elif entry.error.kind != "unsupported":
                self.failed[entry.source_id] = entry.error.kind
        self.deferred = report.header.counts.deferred
        self.pending = report.pending
        self.run_ids.append(report.run_id)
        if report.manifest:
            self.manifests.append(report.manifest.name)


@dataclass
class Result:
    name: str
    totals: Totals = field(default_factory=Totals)
    reports: list[RunReport] = field(default_factory=list)  # of this process's finished attempts
    findings: list[Finding] | None = None
    promotion: Promotion | None = None
    error: Exception | None = None  # what stopped the last attempt
    overlapped: bool = False  # an earlier run was still under way, so this one did nothing
    retry_in: float | None = None  # seconds, if the run is not over

    @property
    def attempts(self) -> int:
        return self.totals.attempts

    @property
    def interrupted(self) -> bool:
        return any(report.interrupted for report in self.reports)

    @property
    def failed_lines(self) -> list[Entry]:
        latest = {entry.source_id: entry for report in self.reports for entry in report.entries}
        return [entry for entry in latest.values() if entry.source_id in self.totals.failed]

    @property
    def trouble(self) -> str | None:
        """Why the run failed. An error's own words can quote a document, so they stay out."""
        if isinstance(self.error, UsageError):
            return "a setting, the charter, a source or a credential was refused"
        if self.error:
            return f"it stopped with {type(self.error).__name__}"
        if rules := Counter(f.rule for f in self.findings or [] if f.severity == "error"):
            return f"lint found {rules.total()} error(s): {_tally(rules)}"
        if self.promotion and self.promotion.failures:
            return f"{len(self.promotion.failures)} page(s) could not be promoted"
        if failed := self.totals.failed:
            kinds = Counter(failed.values())
            return f"{len(failed)} document(s) failed: {_tally(kinds)} ({some([*failed])})"
        if self.reports and self.reports[-1].failures:
            return f"the sweep reported {len(self.reports[-1].failures)} failure(s)"
        return None

    @property
    def figures(self) -> dict[str, object]:
        figures: dict[str, object] = {"attempts": self.attempts}
        if self.findings is not None:
            for severity in ("error", "warning"):
                rules = Counter(f.rule for f in self.findings if f.severity == severity)
                figures[f"{severity}s"] = f"{rules.total()} ({_tally(rules)})" if rules else 0
        if self.promotion:
            figures |= Counter(f"pages {page.state}" for page in self.promotion.pages)
        if (totals := self.totals).run_ids:
            figures |= {
                "admitted": totals.applied["admit"],
                "archived": totals.applied["archive"],
                "discarded": totals.applied["discard"],
                "failed": len(totals.failed),
                "left for the next run": totals.deferred,
                "pending in the project": totals.pending,
                "cost in USD": f"{totals.spent:.4f}" if totals.is_priced else "unknown",
                "run": ", ".join(totals.run_ids),
                "manifest": ", ".join(totals.manifests),
            }
        return figures


def some(ids: list[str]) -> str:
    more = f" and {len(ids) - _MOST_IDS} more" if len(ids) > _MOST_IDS else ""
    return ", ".join(ids[:_MOST_IDS]) + more


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{number} {what}" for what, number in counts.most_common())
