"""Put a conversation with a coding agent in the review queue, as one document."""

import re
from dataclasses import replace

from filelock import FileLock

from copydesk.job import Job
from copydesk.operations.agent_documents import offer_document
from copydesk.operations.corrections import propose_preferences
from copydesk.operations.sanitize import scrubbed
from copydesk.prose.escaping import escape_markdown, unescape_markdown
from copydesk.prose.sentences import sentences
from copydesk.prose.words import shorten, slug
from copydesk.records.actors import agent_uri
from copydesk.records.conversation import PROMPT, Captured, Conversation, Turn
from copydesk.records.edit import short_id
from copydesk.sources.agent_sources import TextSource
from copydesk.wiki.pages.page import HEADING, closed, outside_code

_FOLDER = "conversations"
_ADDRESS = re.compile(rf"agent://[^/]+/{_FOLDER}/")
_PROMPTS = re.compile(rf"(?m)^{re.escape(PROMPT)}(.*(?:\n>.*)*)")
# A last paragraph that only asks what to do next, which would otherwise become a claim.
_SIGN_OFF = re.compile(
    r"(?:\A|\n\n)(?:Want me|Would you like|Do you want|Shall I|Should I|Let me know"
    r"|If you(?:['’]d)? (?:want|like), I|You['’]re welcome)\b.{0,300}\Z"
)
_REMEMBERED = 500  # conversations, in which corrections are counted


def capture(job: Job, given: Conversation) -> Captured:
    """It waits for a person, however far agents are trusted. A resumed one is a new version."""
    turns = scrubbed([turn for turn in given.turns if turn.prompt.strip()], job.warn)
    if not turns:
        return Captured(**job.run.outcome.model_dump())
    job = replace(job, settings=job.settings.with_flags({"agents": {"trust_documents": False}}))
    name = short_id(slug(_subject(turns[0]), 40) or "conversation", given.agent, given.id)
    uri = agent_uri(job.run.actor, f"{_FOLDER}/{name}.md")
    dated = f"---\ndate: {given.date}\n---\n\n" if given.date else ""
    title = f"# Conversation: {_subject(turns[0])}"
    text = dated + "\n\n".join([title, *map(_section, turns)]) + "\n"
    with FileLock(job.layout.state / "capture.lock"):  # Gemini CLI reports one end three times
        offered = offer_document(job, TextSource(uri, text))
    proposed = []
    if offered.document:  # nothing is taken from a sensitive one
        said = _prompts_in(offered.document.markdown)
        proposed = propose_preferences(job, said, lambda: _all_prompts(job))
    return Captured(
        **job.run.outcome.model_dump(),
        source_id=offered.source.id,
        waiting=offered.waiting is not None,
        preferences=proposed,
    )


def _subject(turn: Turn) -> str:
    return escape_markdown(shorten(sentences(turn.prompt.strip().partition("\n")[0])[0], 80))


def _section(turn: Turn) -> str:
    quoted = "\n> ".join(map(escape_markdown, turn.prompt.strip().split("\n")))
    lines = closed(_SIGN_OFF.sub("", turn.conclusion).split("\n"))
    for number, line in list(outside_code(enumerate(lines))):
        if heading := HEADING.fullmatch(line):  # its headings go below the turn's
            lines[number] = f"{'#' * min(len(heading[1]) + 2, 6)} {heading[2] or ''}"
    conclusion = "\n".join(lines).replace(PROMPT, "> Prompt: ")
    return f"## {_subject(turn)}\n\n{PROMPT}{quoted}\n\n{conclusion}".rstrip()


def _prompts_in(markdown: str) -> list[str]:
    quoted = _PROMPTS.findall(markdown)
    return [unescape_markdown(re.sub(r"\n> ?", "\n", prompt)) for prompt in quoted]


def _all_prompts(job: Job) -> list[str]:
    """Oldest first. They are read from the stored documents, so that a purge forgets them too."""
    sources = job.ledger.sources
    rows = [row for row in sources.under("agent://", "agent://") if _ADDRESS.match(row.uri)]
    prompts = []
    for row in sorted(rows, key=lambda row: row.version or 0)[-_REMEMBERED:]:
        waiting = job.ledger.proposals.waiting(row.id)
        is_sensitive = row.standing.sensitive or (waiting and waiting.entry.sensitive)
        if sources.has_text(row.version) and not is_sensitive:
            prompts += _prompts_in(sources.document(row.version).markdown)
    return prompts
