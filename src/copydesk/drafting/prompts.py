"""What a chat model is asked when it drafts, and the shape of its replies."""

from collections.abc import Sequence
from functools import cache
from typing import Literal

from pydantic import BaseModel, Field, create_model

from copydesk.drafting.sections import Section
from copydesk.models.prompt_quoting import FENCE_RULE, fence
from copydesk.prose.words import shorten
from copydesk.records.charter import Charter
from copydesk.records.document import Document
from copydesk.records.edit import Topic

MOST_CLAIMS = 20

ClaimRole = Literal[
    "fact", "lead", "step", "row", "decision", "symptom", "cause", "workaround", "fix"
]


class ProposedClaim(BaseModel):
    quotes: list[str]  # first, so that the statement is written from them and not the reverse
    text: str
    exhibits: list[str] = []
    role: ClaimRole = "fact"
    topic: str = ""
    heading: str = ""


class Notes(BaseModel):
    summary: str
    claims: list[ProposedClaim]


class Filing(BaseModel):
    """What a ticket's fields and links get wrong, and whether it needs a row."""

    misfiled: list[str] = []
    is_fault: bool = False
    not_the_fix: list[str] = []
    teaches_nothing: bool = False


class TicketNotes(Filing, Notes):
    pass


class Briefing(BaseModel):
    summary: str


@cache
def notes_of_at_most(claims: int, base: type[Notes] = Notes) -> type[Notes]:
    """The bound is in the schema only: it stops a model that repeats itself, and fails no reply."""
    bounded = Field(json_schema_extra={"maxItems": claims})
    return create_model("Notes", __base__=base, claims=(list[ProposedClaim], bounded))


_CLAIM_FIELDS = """\
Each claim has:
- quotes: the sentences or table rows that bear it out, each copied exactly and whole.
- text: one to four plain sentences that are clear to someone who has not seen the document. Name \
things instead of writing "it" or "the above". Keep conditions, negations and "may" or "must". \
Every number, date and name must be in the quotes, the title or the heading above, even a \
well-known one. `Backticks` are the only markup, for code that is copied exactly; links \
are put back for you.
- exhibits: the labels, such as 3fa91 for ⟦3fa91⟧, of the lists, code or tables to show after the \
text. They are copied for you, so never retype them: the text only introduces them. Never refer \
to steps or text that you do not show, and keep what commands need in order to run."""

_DOCUMENT_TASK = f"""\
You turn a document into passages for the topic pages of a team's wiki, which is a guide to its \
sources and not a copy. {FENCE_RULE}

Reply in JSON with:
- summary: one to three plain sentences on what this text says.
- claims: what a newcomer most needs (what a thing is, how it works, limits, rules, whole \
procedures), the most useful first. Leave out chatter, signposts, history and anything [redacted].

{_CLAIM_FIELDS}
- role: lead (says what the topic is; give one only if the document says so), step (one step of a \
procedure, with the exhibit that it introduces; give all steps in order, or none), decision (what \
a decision record decided; give its reasons and consequences as facts), row (sums up a short \
document that is one of many alike, such as an alert), or fact.
- topic: the page that it goes on: the system, mechanism or practice that a reader would look it \
up under, in one to four of the document's words. A document about one mechanism or task has that \
as its topic, not the platform that it runs on. Use a listed topic if it is the same thing, but \
not if it is only a wider one. Most documents need one topic, few need two. Leave \
it empty if the claim matters only to this document.
- heading: its heading on that page, which says what it is about and when it applies ("Purge one \
page", not "Details"). Claims that belong together share one.

Code checks each claim against the document, and drops those that fail."""

_TICKET_TASK = f"""\
You turn a ticket into a record for a team's wiki. Its status and versions are written for you. \
{FENCE_RULE}

Reply in JSON with:
- summary: one or two plain sentences on what happened and how it ended.
- claims: one with the role row, and one for each other role that the ticket really states. Leave \
out guesses that were not confirmed, test steps, thanks and build notices.
- misfiled: those of the ticket's components under which no reader would look for it.
- is_fault: whether it reports something broken, whatever its type says.
- not_the_fix: the addresses of linked pull requests and commits that did not fix it: those that \
were blamed, withdrawn or replaced, or that only add a test.
- teaches_nothing: true for a chore, a matter of the team's own process, tests or samples, or a \
report that ended with no change, explanation or workaround.

{_CLAIM_FIELDS}
- role: row (the problem or request in one sentence, with its platform and conditions, in the \
past tense if it was fixed. Add a second only to say why it was declined, or where its resolution \
misleads. It is read alone in a table, so say what another ticket was about instead of giving its \
number), symptom (what a user saw, with the error message as an exhibit), cause (why it happened; \
not why the ticket was closed), workaround (what a user can do without the fix), fix (what is \
different for a user now, with the name, syntax or setting to use; links to pull requests and \
commits are added for you, so give it only if the ticket says what changed or names a change \
without its link). The cause, workaround and fix also stand in that table: keep each under 40 \
words that are clear without their exhibit.
- topic: for the row, the feature that a user with this problem would look up, in one to three of \
the ticket's words, and wide enough for other tickets to share ("Printing", not "Page margins"). \
Use a listed topic if it is the same thing, but never the product, a platform or the ticket's \
component: the row goes on its components' pages anyway. Else empty.
- heading: empty.

Code checks each claim against the ticket, and drops those that fail."""

_BRIEFING_TASK = f"""\
You are given summaries of the parts of one document, in order. {FENCE_RULE}

Reply in JSON with the field summary: two to four plain sentences that tell an editor what the \
whole document is and what it establishes. Use only figures that the summaries give."""


def notes_instructions(charter: Charter, conventions: str, *, for_ticket: bool = False) -> str:
    scope = [f"- {' '.join(rule.description.split())}" for rule in charter.scope.include]
    task = _TICKET_TASK if for_ticket else _DOCUMENT_TASK
    parts = [task, "\n".join(["The wiki is about:", *scope]), _language(charter)]
    if conventions.strip():
        parts.append(
            "Follow the wiki's conventions where they bear on wording, topics and headings:\n"
            + conventions.strip()
        )
    return "\n\n".join(parts)


def notes_request(
    document: Document, section: Section, words: int | None, components: Sequence[str] = ()
) -> str:
    """`words` is the room that topic pages have for this section. `components` are a ticket's."""
    about = [f"Title: {shorten(document.title, 200)}"]
    if document.date:
        about.append(f"Date: {document.date}")
    if components:
        about.append(f"Components: {shorten(', '.join(components), 200)}")
    if section.heading:
        about.append(f"The text starts under this heading: {shorten(section.heading, 200)}")
    if section.columns:
        about.append(f"The text starts inside a table with these columns: {section.columns}")
    context, text = fence("context", "\n".join(about)), fence("document", section.text)
    room = f" Pages have room for about {words} words of it, exhibits included." if words else ""
    return f"For orientation, not to be quoted:\n{context}\n\nWork on this text.{room}\n{text}"


def topic_offer(topics: Sequence[Topic]) -> str:
    listed = "\n".join(map(_topic, topics))
    return (
        f"Topics that the wiki has or is about to get:\n{fence('topics', listed)}" if topics else ""
    )


def briefing_instructions(charter: Charter) -> str:
    return f"{_BRIEFING_TASK}\n\n{_language(charter)}"


def briefing_request(title: str, summaries: Sequence[str]) -> str:
    return fence("summaries", "\n- ".join([f"Title: {shorten(title, 200)}", *summaries]))


def _language(charter: Charter) -> str:
    language = (
        f"this language: {charter.language}" if charter.language else "the document's language"
    )
    return f"Write in {language}. Quotes and names stay exactly as the document has them."


def _topic(topic: Topic) -> str:
    headings = f" (headings: {'; '.join(topic.sections[:8])})" if topic.sections else ""
    return shorten(f"- {topic.title}{headings}", 200)
