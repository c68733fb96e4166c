"""Write the memories, notes and links that another wiki sends, with the checks of any write."""

from collections import Counter
from collections.abc import Sequence

from copydesk.errors import UsageError
from copydesk.job import Job
from copydesk.operations.memories import check_length, checked_memory
from copydesk.operations.sanitize import scrubbed
from copydesk.operations.sync.snapshot import annotations, position_of, shared_row
from copydesk.prose.escaping import unescape_markdown
from copydesk.records.actors import is_agent
from copydesk.records.page_id import is_writable
from copydesk.records.sync import MEMORIES, Applied, Item, Step
from copydesk.wiki.edits import notes
from copydesk.wiki.edits.delete_page import delete_page
from copydesk.wiki.edits.whole_memory import read_memory, write_whole_memory
from copydesk.wiki.store.change import Change

PUSH = "sync-push"
PULL = "sync-pull"
_LONGEST_ID = 500  # bytes; a system refuses a path of a few times that


def apply_pushed(job: Job, steps: Sequence[Step]) -> Applied:
    """Whoever the items name, they are signed by the run's actor."""
    signed = [
        step.model_copy(update={"item": step.item.model_copy(update={"by": job.run.actor})})
        for step in steps
    ]
    return apply_steps(job, signed, PUSH)


def apply_steps(job: Job, steps: Sequence[Step], action: str) -> Applied:
    """In one commit. A step that is refused holds up no other."""
    safe = [step.model_copy(update={"item": scrubbed(step.item, job.warn)}) for step in steps]

    def work(change: Change) -> list[str | None]:
        return [_refusal(change, step) for step in safe]

    refusals = []
    if safe:
        counts = Counter(f"{step.action} {step.item.kind}" for step in safe)
        summary = ", ".join(f"{what}: {count}" for what, count in counts.items())
        job.wiki.sync(thorough=True)
        refusals = job.wiki.commit(job.run, action, summary, work)
        job.publish(embed=False)
    position = position_of(job.ledger)
    return Applied(refusals=refusals, position=position, warnings=job.run.outcome.warnings)


def check_step(step: Step) -> None:
    """Raise `UsageError` for what `remember`, `note` or `link` would not take."""
    item = step.item
    if step.action == "remove":
        return
    if item.kind == "note":
        check_length("note", item.text)
    elif item.kind == "link":
        notes.check_relation(item.text)
    else:
        checked_memory(unescape_markdown(item.text), item.title, item.category, None)
        if item.sources:
            check_length("source", max(item.sources, key=len))


def _refusal(change: Change, step: Step) -> str | None:
    try:
        check_step(step)
        (_change_memory if step.item.kind == "memory" else _annotate)(change, step)
    except UsageError as error:
        return str(error)
    return None


def _change_memory(change: Change, step: Step) -> None:
    item = step.item
    row = change.ledger.pages.get(item.page)
    can_be_made = len(item.page.encode()) <= _LONGEST_ID and is_writable(item.page)
    is_for_memory = row.category == "memory" if row else can_be_made
    if not (item.page.startswith(MEMORIES) and is_for_memory):
        raise UsageError(f"{item.page} cannot be the page of a memory")
    page = change.page(item.page)
    held = read_memory(page) if page else None
    if (held and held.mark) == (None if step.action == "remove" else item.mark):
        return
    if (row and row.hash) != step.seen or (not row and change.namesake(item.page)):
        raise UsageError("that page has just changed, or its name is taken; run the command again")
    if step.action == "remove" and row:
        _check_person(change, "delete a memory")
        delete_page(change, row)
        return
    if held and not is_agent(held.by or ""):
        _check_person(change, "replace a person's text")
    write_whole_memory(change, item)


def _annotate(change: Change, step: Step) -> None:
    item = step.item
    change.flush()  # a memory of this commit may be one of its pages
    page = change.page(item.page) if shared_row(change.ledger, item.page) else None
    target = shared_row(change.ledger, item.to or "")
    if page is None or (item.kind == "link" and target is None):
        raise UsageError(f"there is no page {item.to if page else item.page!r}")
    found = [lines for held, lines in annotations(change.ledger, page) if _is_same(held, item)]
    if step.action == "remove":
        for lines in reversed(found):
            _check_person(change, f"remove a {item.kind}")
            notes.remove_lines(page, lines)
    elif item.kind == "link" and target:
        if not found:
            notes.list_link(page, target, item.text)
    elif not found:
        notes.add_note(change, page, item.text, by=item.by)


def _is_same(held: Item, sent: Item) -> bool:
    return sent.key in (held.key, scrubbed(held, lambda _: None).key)


def _check_person(change: Change, deed: str) -> None:
    """What a pull brings has passed this check on the server."""
    if change.commit.action == PUSH and is_agent(change.commit.actor):
        raise UsageError(f"an agent cannot {deed}; an editor can")
