"""Have the drafting model read its claims again, and relate them to the wiki and the run."""

from collections.abc import Iterator, Sequence

from copydesk.checking.nearest import Nearest
from copydesk.checking.questions import Choice, Item, Questionnaire
from copydesk.checking.relating import NEAREST, RELATING, Comparison, Said, pairs_in
from copydesk.checking.second_reading import DOUBTS, SECOND_READING, Reading, text_around
from copydesk.drafting.ticket_sections import CHANGE_LABEL
from copydesk.errors import DocumentError
from copydesk.job import Job, batches
from copydesk.ledger.relations import End
from copydesk.models.chat import Chat
from copydesk.pipeline.propose.candidate import Candidate
from copydesk.pipeline.propose.conflicts import new_voices
from copydesk.prose.escaping import escape_markdown
from copydesk.prose.quotes import wording
from copydesk.records.charter import Charter
from copydesk.records.document import Failure
from copydesk.records.edit import Claim, Edit
from copydesk.records.page_id import is_writable
from copydesk.records.verdict import Usage
from copydesk.wiki.edits.find_conflicts import lines_agreeing

_TASKS = {SECOND_READING.stage: "check-claims", RELATING.stage: "check-relations"}
_OPENING = 40  # characters, by which a claim is known in a row that has cut it short
_CLAIMS_PER_CALL = 6  # of the drafter's; this and the sizes in tokens are typical
_READING_TOKENS, _PAIR_TOKENS = 150, 60


def estimate_checks(chat: Chat, documents: int, drafting_calls: int) -> Usage:
    """About what checking the claims of so many drafting calls will consume."""
    settings = chat.settings
    calls = min(documents, drafting_calls)
    claims = drafting_calls * _CLAIMS_PER_CALL
    usage = Usage()
    if settings.second_reading:
        usage += SECOND_READING.typical_usage(calls, claims, _READING_TOKENS)
    if settings.relating:
        usage += RELATING.typical_usage(calls, claims * NEAREST, _PAIR_TOKENS)
    return chat.estimate(settings.chat_models[-1], usage)


def read_again(job: Job, chat: Chat, lines: Sequence[Candidate]) -> None:
    """Give a `doubt` to each rewritten claim that may not follow from its quotes."""
    lines = [line for line in lines if line.rewritten and not line.entry.error]
    with job.monitor.stage("Second reading", len(lines)) as advance:
        for batch in batches(lines):
            asked = [(line, list(_readings(job, line))) for line in batch]
            work = [(line, [reading for reading, _ in found]) for line, found in asked]
            answered = _ask(job, chat, SECOND_READING, work)
            for (line, found), answers in zip(asked, answered, strict=True):
                for (_, claims), answer in zip(found, answers, strict=False):
                    for claim in claims if answer in DOUBTS else ():
                        claim.doubt = DOUBTS[answer]
                if count := sum(claim.doubt is not None for claim in line.entry.claims):
                    _hold(line, f"a second reading doubts {count} claim{'s' * (count > 1)}")
                advance()


def relate(job: Job, chat: Chat, charter: Charter, lines: Sequence[Candidate]) -> None:
    """Store how new claims stand to their nearest lines. Conflicts are made from that later."""
    ledger = job.ledger
    model = chat.settings.chat_models[-1]
    lines = [line for line in lines if not (line.stays_local or line.entry.error)]
    lines.sort(key=lambda line: line.entry.turn)
    job.embed_passages()
    nearest = Nearest(ledger, job.embedder, charter, job.warn)
    with job.monitor.stage("Relating", len(lines)) as advance:
        for batch in batches(lines):
            work = [(line, list(_unjudged(job, nearest, line, model))) for line in batch]
            answered = _ask(job, chat, RELATING, work)
            for (line, comparisons), answers in zip(work, answered, strict=True):
                pairs = zip(pairs_in(comparisons), answers, strict=False)
                with ledger.transaction():
                    ledger.relations.save(
                        ((_end(new), _end(old), answer) for (new, old), answer in pairs), model
                    )
                _cite_what_stands(job, line)
                advance()


def _readings(job: Job, line: Candidate) -> Iterator[tuple[Reading, list[Claim]]]:
    """What the model wrote in its own words, each with the line's new claims that hold it."""
    document = job.ledger.sources.document(line.source.version).standing()
    admitted = {found.claim_id for found in job.ledger.fulltext.statements_from(line.source.id)}
    new = [(wording(c.text), c) for c in line.entry.claims if c.id not in admitted]
    for written in line.rewritten:
        opening = wording(written.text)[:_OPENING]
        holders = [
            claim
            for said, claim in new
            if claim.id == written.id or (opening in said and written.quote in claim.quotes)
        ]
        if holders:
            text = "\n".join(s.text for s in document.segments if s.locator == written.locator)
            around = text_around(written.quotes, text)
            reading = Reading(
                written.text, written.quotes, document.title, written.locator, *around
            )
            yield reading, holders


def _unjudged(job: Job, nearest: Nearest, line: Candidate, model: str) -> Iterator[Comparison]:
    """A pair is paid for once, however many nights its document waits."""
    statements = dict.fromkeys(
        Said(voice.text, line.entry.title, voice.date, voice.source_id)
        for voice in new_voices(job.ledger, line)
        if not CHANGE_LABEL.fullmatch(voice.text)
    )
    is_judged = job.ledger.relations.is_judged
    for found in nearest.compare(list(statements), remember=True):
        end = _end(found.statement)
        if others := [other for other in found.lines if not is_judged(end, _end(other), model)]:
            yield Comparison(found.statement, others)


def _end(said: Said) -> End:
    return End.of(said.source_id, said.text)


def _ask(
    job: Job,
    chat: Chat,
    questions: Questionnaire[Item, Choice],
    work: Sequence[tuple[Candidate, Sequence[Item]]],
) -> list[list[Choice]]:
    """The answers for each line. They stop short where a call failed, and the line says so."""
    model = chat.settings.chat_models[-1]

    def ask_about(task: tuple[Candidate, Sequence[Item]]) -> list[Choice]:
        line, items = task
        answers: list[Choice] = []
        try:
            for batch in questions.batches(items):
                answers += questions.ask(chat, model, batch, line.source.id)
        except DocumentError as error:
            job.task_log.fail(line.source.id, error.kind)
            if error.kind == "over_budget":  # the next run goes on from here
                line.fail(Failure.of(error))
            else:
                name = questions.stage.replace("_", " ")
                _hold(line, f"its claims are unchecked, as the {name} call failed: {error}")
                job.run.outcome.failures.append(f"{line.source.uri}: {name} failed: {error}")
        return answers

    def ask_all() -> list[list[Choice]]:
        answered = chat.map(ask_about, work)
        job.task_log.count("documents checked", len(work))
        job.task_log.count("questions answered", sum(map(len, answered)))
        return answered

    return job.task(_TASKS[questions.stage], ask_all)


def _hold(line: Candidate, cause: str) -> None:
    line.entry.needs_review = True
    line.entry.warnings = list(dict.fromkeys([*line.entry.warnings, cause]))
    line.priority = max(line.priority, 1.5)


def _cite_what_stands(job: Job, line: Candidate) -> None:
    """Send a claim to the page that says the same, where it will be written as a citation.

    Its edit keeps its own words, which take the line's place if that line's source leaves.
    """
    entry = line.entry
    for claim in entry.claims:
        own = [edit for edit in entry.edits if edit.claim == claim.id]
        if claim.section is not None or any(edit.role not in (None, "passage") for edit in own):
            continue
        said = claim.markdown or escape_markdown(claim.text)
        twins = lines_agreeing(job.ledger, entry.source_id, said)
        twin = next((found for found in twins if is_writable(found.page)), None)
        if twin and all(edit.page != twin.page for edit in own):
            edit = Edit(
                page=twin.page,
                section=twin.section or "Notes",
                claim=claim.id,
                role="passage",
                content=said,
            )
            entry.edits = [*(other for other in entry.edits if other not in own), edit]
    written = {edit.page for edit in entry.edits}
    entry.new_topics = [page for page in entry.new_topics if page in written]
