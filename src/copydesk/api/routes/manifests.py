"""The queue as a manifest, and the decisions in one. For editors."""

from pathlib import Path

from fastapi import APIRouter
from pydantic import Field

from copydesk.api.callers import Body, EditorsJob, EditorsProject
from copydesk.errors import UsageError
from copydesk.pipeline import modes
from copydesk.pipeline.decide import preview
from copydesk.pipeline.decide.tally import decisions_in
from copydesk.records.manifest_file import Manifest, parse_manifest
from copydesk.records.reports import RunReport

router = APIRouter(tags=["Manifests"], prefix="/manifests")


class Sent(Body):
    manifest: str = Field(max_length=10**10, description="Its text, in JSON Lines.")
    name: str = Field("the manifest", description="What errors call it.")

    def parsed(self) -> Manifest:
        lines = parse_manifest(self.manifest, Path(self.name))
        if lines.foreign:  # its lines would name files here
            raise UsageError("is AI-Parrot's; only the server's own machine converts it", self.name)
        return lines


class Review(Sent):
    accept_proposed: bool = False


class Preview(Sent):
    unified: bool = False


@router.post("/pending")
def pending(project: EditorsProject) -> RunReport:
    """All that waits for a person. The `header` and the `entries` are a manifest's lines."""
    return project.pending()


@router.post("/diff")
def diff(job: EditorsJob, body: Preview) -> str:
    """A manifest's edits as WIKI_DIFF, or as a unified diff against the pages as they are."""
    lines = preview.as_it_would_apply(job, body.parsed())
    return preview.unified(job, lines) if body.unified else preview.wiki_diff(lines)


@router.post("/review")
def review(job: EditorsJob, body: Review) -> RunReport:
    """Apply a manifest's decisions. A line that was applied before is skipped."""
    lines = body.parsed()
    decided = decisions_in(job, lines, accept_proposed=body.accept_proposed)
    return modes.review(job, lines, decided).model_copy(update={"manifest": None})
