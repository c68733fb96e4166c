"""How a scheduled run went, told in names, counts and ids: fit for Prefect and for a webhook."""

from collections import Counter
from dataclasses import dataclass, field

from copydesk.errors import UsageError
from copydesk.records.manifest import Entry
from copydesk.records.reports import Finding, RunReport

_MOST_IDS = 5


@dataclass
class Result:
    name: str
    attempts: int = 0
    reports: list[RunReport] = field(default_factory=list)  # of the attempts that got to an end
    findings: list[Finding] | None = None
    error: Exception | None = None  # what stopped the last attempt
    overlapped: bool = False  # an earlier run was still under way, so this one did nothing

    @property
    def interrupted(self) -> bool:
        return any(report.interrupted for report in self.reports)

    @property
    def failed_lines(self) -> list[Entry]:
        """A file that fails for good has a line in one attempt only, so all of them count."""
        latest = {entry.source_id: entry for report in self.reports for entry in report.entries}
        return [e for e in latest.values() if e.error and e.error.kind != "unsupported"]

    @property
    def spent(self) -> float:
        return sum(report.header.cost.usd or 0 for report in self.reports)

    @property
    def trouble(self) -> str | None:
        """Why the run failed. An error's own words can quote a document, so they stay out."""
        if isinstance(self.error, UsageError):
            return "a setting, the charter, a source or a credential was refused"
        if self.error:
            return f"it stopped with {type(self.error).__name__}"
        if rules := Counter(f.rule for f in self.findings or [] if f.severity == "error"):
            return f"lint found {rules.total()} error(s): {_tally(rules)}"
        if lines := self.failed_lines:
            kinds = Counter(str(entry.error.kind) for entry in lines if entry.error)
            ids = some([entry.source_id for entry in lines])
            return f"{len(lines)} document(s) failed: {_tally(kinds)} ({ids})"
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
        if reports := self.reports:
            applied = sum((Counter(report.applied) for report in reports), Counter[str]())
            is_priced = all(report.header.cost.usd is not None for report in reports)
            figures |= {
                "admitted": applied["admit"],
                "archived": applied["archive"],
                "discarded": applied["discard"],
                "failed": len(self.failed_lines),
                "left for the next run": reports[-1].header.counts.deferred,
                "pending in the project": reports[-1].pending,
                "cost in USD": f"{self.spent:.4f}" if is_priced else "unknown",
                "run": ", ".join(report.run_id for report in reports),
                "manifest": ", ".join(r.manifest.name for r in reports if r.manifest),
            }
        return figures


def some(ids: list[str]) -> str:
    more = f" and {len(ids) - _MOST_IDS} more" if len(ids) > _MOST_IDS else ""
    return ", ".join(ids[:_MOST_IDS]) + more


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{number} {what}" for what, number in counts.most_common())
