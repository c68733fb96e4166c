"""Find at the start what would otherwise fail at two in the morning."""

import os
from pathlib import Path

from copydesk.deployments.webhook import webhook_url
from copydesk.errors import UsageError
from copydesk.operations.promotion.targets import namespace_for
from copydesk.pipeline.feeds.files import plan_sweep
from copydesk.pipeline.propose.options import Options
from copydesk.records.charter_file import load_charter
from copydesk.records.layout import Layout
from copydesk.records.validation import suggest
from copydesk.settings import Schedule, Settings
from copydesk.sources.jira.jql import restriction_of
from copydesk.sources.jira.site import Site
from copydesk.sources.urls import has_scheme, is_url


def no_schedules(layout: Layout) -> UsageError:
    example = '[schedules.nightly] with sources = ["../inbox"] and cron = "0 2 * * *"'
    return UsageError(f"has no schedule; add one, such as {example}", layout.settings)


def schedule_named(name: str, layout: Layout, settings: Settings) -> Schedule:
    if not settings.schedules:
        raise no_schedules(layout)
    if name not in settings.schedules:
        remedy = suggest(name, list(settings.schedules))
        raise UsageError(f"has no schedule {name!r}; {remedy}", layout.settings)
    return settings.schedules[name]


def sources_of(schedule: Schedule, layout: Layout) -> list[str]:
    return [
        spec if is_url(spec) or has_scheme(spec) else _in_project(spec, layout)
        for spec in schedule.sources or []
    ]


def charter_of(schedule: Schedule, layout: Layout) -> Path:
    return Path(_in_project(schedule.charter, layout)) if schedule.charter else layout.charter


def _in_project(path: str, layout: Layout) -> str:
    return str(layout.root / os.path.expanduser(path))  # noqa: PTH111 - pathlib raises on "~$x"


def check_schedules(layout: Layout, settings: Settings) -> None:
    """Raises `UsageError`. Nothing is fetched, so a network that is down stops no start."""
    webhook_url()
    for name, schedule in settings.schedules.items():
        try:
            _check(schedule, layout, settings)
        except UsageError as error:
            raise UsageError(f"the schedule {name!r} cannot run: {error}") from error


def _check(schedule: Schedule, layout: Layout, settings: Settings) -> None:
    options = Options(charter_of(schedule, layout), recursive=False, max_cost=schedule.max_cost)
    if schedule.sources:
        plan_sweep(sources_of(schedule, layout), options, layout, settings)
    elif schedule.promote:
        namespace_for(None, layout, settings)
    elif schedule.jira:
        Site.from_environment()
        restriction_of(schedule.jira)
        load_charter(charter_of(schedule, layout))
        options.chat(layout, settings)
