"""The modes and options that `ingest` and `ingest-jira` share."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from copydesk.errors import UsageError

if TYPE_CHECKING:
    from copydesk.pipeline.modes import Reviewer

DryRun = Annotated[bool, Option("--dry-run", help="Write a manifest, and leave the wiki alone.")]
Interactive = Annotated[bool, Option("--interactive", help="Decide one by one.")]
Auto = Annotated[bool, Option("--auto", help="Apply the proposals that need no review.")]
Review = Annotated[
    Path | None, Option(metavar="MANIFEST", help="Apply the decisions in a manifest.")
]
AcceptProposed = Annotated[
    bool,
    Option("--accept-proposed", help="With --review, also take the proposals that need no review."),
]
LightModel = Annotated[
    str | None, Option(metavar="M", help="The light tier: a LiteLLM name, or 'embedded'.")
]
StrongModel = Annotated[str | None, Option(metavar="M", help="The strong tier, which also drafts.")]
AuditRate = Annotated[float, Option(metavar="SHARE", help="How much of --auto to flag for audit.")]
Force = Annotated[
    bool, Option("--force", help="Read all again, and judge again what a model turned away.")
]
MaxCost = Annotated[float | None, Option(metavar="USD", help="Stop calling models at this cost.")]
Limit = Annotated[int | None, Option(metavar="N", help="At most this many documents.")]
AsFlow = Annotated[bool, Option("--prefect", help="Run as a Prefect flow.")]
Extract = Annotated[bool, Option("--extract", help="Changes nothing: claims are always drafted.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print only warnings and failures.")]


@dataclass(frozen=True)
class Mode:
    dry_run: bool
    interactive: bool
    auto: bool
    review: Path | None
    accept_proposed: bool

    def check(self, for_new_runs: Mapping[str, object]) -> None:
        """`for_new_runs` holds, by name, what was given that a review has no use for."""
        if sum(map(bool, (self.dry_run, self.interactive, self.auto, self.review))) != 1:
            raise UsageError("choose one of --dry-run, --interactive, --auto and --review MANIFEST")
        if self.review and (given := [name for name, value in for_new_runs.items() if value]):
            raise UsageError(f"--review applies its manifest whole; leave out {', '.join(given)}")
        if self.accept_proposed and not self.review:
            raise UsageError(
                "--accept-proposed goes with --review; --auto does the same for a new run"
            )

    def reviewer(self, as_json: bool) -> "Reviewer | None":
        if not self.interactive:
            return None
        from copydesk.cli.reviewer import TerminalReviewer

        return TerminalReviewer(on_stderr=as_json)


def settings(
    as_flow: bool, light: str | None, strong: str | None, workers: int | None
) -> dict[str, Any]:
    return {
        "engine": "prefect" if as_flow else None,
        "models": {"light": light, "strong": strong},
        "readers": {"workers": workers},
    }
