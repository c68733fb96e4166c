"""Tell a Slack-compatible webhook what failed, and what has newly come to wait for a person."""

import html
import logging
import os
from collections.abc import Callable

import httpx
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from copydesk.deployments.result import Result, some
from copydesk.errors import StoreError, UsageError
from copydesk.ledger.ledger import Ledger
from copydesk.records.files import replace_file
from copydesk.records.layout import Layout

VARIABLE = "COPYDESK_WEBHOOK_URL"
_TIMEOUT_SECONDS = 15

Warn = Callable[[str], None]


def webhook_url() -> httpx.URL | None:
    """The address is a secret, so no message repeats it."""
    if not (given := os.environ.get(VARIABLE, "").strip()):
        return None
    try:
        url = httpx.URL(given)
    except (httpx.InvalidURL, ValueError):
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise UsageError("is no http or https address; correct it, or unset it", VARIABLE)
    return url


def announce(layout: Layout, result: Result, warn: Warn) -> None:
    """Each waiting item is announced once: by the first run after it whose message gets through."""
    if not os.environ.get(VARIABLE):
        return
    record = layout.schedules / "announced"
    told = set(record.read_text().split()) if record.exists() else set()
    try:
        documents, conflicts = _waiting(layout)
    except (StoreError, UsageError) as error:
        warn(f"the webhook is not told what waits: {error}")
        documents, conflicts = {}, {}
    lines = []
    if trouble := result.trouble:
        tries = f" after {result.attempts} attempts" if result.attempts > 1 else ""
        lines.append(f"Failed{tries}: {trouble}. The command's log has the details.")
    for waiting, what, command in (
        (documents, "document(s) to review", "ingest --interactive"),
        (conflicts, "conflict(s)", "conflicts"),
    ):
        if new := [shown for key, shown in waiting.items() if key not in told]:
            lines.append(
                f"{len(new)} new {what} ({some(new)}), {len(waiting)} in all: `copydesk {command}`"
            )
    if lines and result.totals.run_ids:
        counts = "{admitted} admitted, {archived} archived, {discarded} discarded in run {run}."
        lines.append(counts.format_map(result.figures))
    if not lines or _send(layout, result.name, lines, warn):
        replace_file(record, "\n".join([*documents, *conflicts]).encode())


def announce_failure(layout: Layout, name: str, cause: str, warn: Warn) -> None:
    _send(layout, name, [f"Failed: {cause}. The command's log has the details."], warn)


def _waiting(layout: Layout) -> tuple[dict[str, str], dict[str, str]]:
    """The ids of pending documents and open conflicts. A new version of a document is news."""
    ledger = Ledger(layout.ledger if layout.ledger.exists() else None)
    entries = (waiting.entry for waiting in ledger.proposals.queue() if not waiting.entry.applied)
    documents = {f"{e.source_id}/{e.change}/{e.file_hash}": e.source_id for e in entries}
    return documents, {case.conflict.id: case.conflict.id for case in ledger.conflicts.open()}


def _send(layout: Layout, name: str, lines: list[str], warn: Warn) -> bool:
    text = "\n".join([f"copydesk, {layout.root.name}, {name}", *lines])
    retrying = Retrying(
        retry=retry_if_exception(_may_pass),
        stop=stop_after_attempt(3),
        wait=wait_exponential(),
        reraise=True,
    )
    try:
        if url := webhook_url():
            retrying(_post, url, html.escape(text, quote=False))  # <…> is a mention to Slack
    except httpx.HTTPStatusError as error:
        warn(f"the webhook answered {error.response.status_code}; check {VARIABLE}")
    except (httpx.HTTPError, UsageError, UnicodeError, OSError) as error:
        warn(f"the webhook cannot be reached ({type(error).__name__}); check {VARIABLE}")
    else:
        return True
    return False


def _post(url: httpx.URL, text: str) -> None:
    def hides_address(record: logging.LogRecord) -> bool:
        return str(url) not in record.getMessage()

    log = logging.getLogger("httpx")  # it logs each address, and Prefect can be told to collect it
    log.addFilter(hides_address)
    try:
        httpx.post(url, json={"text": text}, timeout=_TIMEOUT_SECONDS).raise_for_status()
    finally:
        log.removeFilter(hides_address)


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code == 429 or error.response.is_server_error
    return isinstance(error, httpx.TransportError)
