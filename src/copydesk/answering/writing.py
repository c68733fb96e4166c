"""Have a chat model write the answer, and keep the sentences that its passages bear out.

It takes one call to write and one to read again. No reply is cached, since it holds the words of
several sources, which a purge of one must not leave behind.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pydantic import BaseModel, Field

from copydesk.answering.citing import quotes_of
from copydesk.answering.excerpts import Excerpt, Group
from copydesk.answering.fitting import size_of
from copydesk.checking.second_reading import (
    DOUBTS,
    FOLLOWS,
    SECOND_READING,
    Reading,
    text_around,
)
from copydesk.drafting.markup import CODE_SPAN
from copydesk.drafting.vetting import Unfounded, check_words, escaped
from copydesk.models.chat import Chat
from copydesk.models.prompt_quoting import FENCE_RULE, fence
from copydesk.prose.escaping import printable
from copydesk.prose.quotes import QuoteFinder

_INSTRUCTIONS = f"""\
You answer a question from the passages of a team's wiki, and from nothing else. {FENCE_RULE}

Reply in JSON with the sentences of the answer, in order: the direct answer first, then only the \
conditions and warnings that the asker needs. Write in the language of the passages. For each:
- text: one plain sentence that is clear without the question. Put commands and code in \
backticks, exactly as the passage has them. No citation marks.
- passage: the id of the one passage that it rests on.
- quotes: the words of that passage that bear all of it out, copied exactly. Every figure and \
name of the sentence must be in them, or in the passage's title or heading.
- show: true to have the passage's steps, code or table shown whole, as they stand, in place of \
your sentence. Do this for a procedure, and never retype one.

Where passages are marked disputed, give a sentence for each side. Use one that is marked \
superseded only if no current one answers. Marks and a ticket's status are added for you. A \
ticket tells of one problem at one time, so do not give what it reports as how things are now.
If the passages do not answer the question, reply with no sentences. Do not guess, and do not \
write about what they lack."""


class _Sentence(BaseModel):
    text: str
    passage: str
    quotes: list[str]
    show: bool


class _Reply(BaseModel):
    sentences: list[_Sentence] = Field(description="Empty where the passages do not answer.")


@dataclass
class Written:
    sentences: list[Excerpt] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # why, for each sentence that failed


def write(
    chat: Chat, model: str, question: str, groups: Sequence[Group], max_words: int
) -> Written:
    """Raises `DocumentError` where a call fails."""
    offered = {f"p{n}": x for n, x in enumerate((x for group in groups for x in group), 1)}
    passages = "\n\n".join(_shown(name, excerpt) for name, excerpt in offered.items())
    reply = chat.ask(
        model,
        system=_INSTRUCTIONS,
        user=f"{fence('passages', passages)}\n\nIn at most {max_words} words, answer: {question}",
        reply=_Reply,
        source_id="",
        stage="answer",
        reply_tokens=600 + 6 * min(max_words, 600),
    )
    written = Written()
    for sentence in reply.sentences[: SECOND_READING.items_per_call]:
        try:
            written.sentences.append(_checked(sentence, offered.get(sentence.passage.strip("[] "))))
        except Unfounded as cause:
            written.left_out.append(str(cause))
    if chat.settings.second_reading:
        _read_again(chat, model, written)
    written.sentences = _with_other_sides(list(dict.fromkeys(written.sentences)), groups)
    return written


def within(sentences: Sequence[Excerpt], max_words: int) -> list[Excerpt]:
    """As many of the first sentences as fit. The sides of a dispute go or stay together."""
    kept = list(sentences)
    while sum(map(size_of, kept)) > max_words:
        if kept.pop().standing == "disputed":
            kept = [sentence for sentence in kept if sentence.standing != "disputed"]
    return kept


def _shown(name: str, excerpt: Excerpt) -> str:
    passage = excerpt.passage
    about = [
        ("Title", passage.title),
        ("Date", excerpt.date),
        ("Heading", passage.heading or passage.locator),
        ("Mark", excerpt.mark),
    ]
    lines = [f"{label}: {text}" for label, text in about if text]
    return "\n".join([f"[{name}]", *lines, excerpt.markdown])


def _checked(sentence: _Sentence, excerpt: Excerpt | None) -> Excerpt:
    if excerpt is None:
        raise Unfounded("it names no passage")
    if sentence.show:
        return excerpt
    finder = QuoteFinder([("", excerpt.markdown)])
    found = [finder.find(quote) for quote in sentence.quotes]
    quotes = tuple(quote.text for quote in found if quote)
    if not quotes or not all(found):
        raise Unfounded("its quote is not in the wiki")
    text = " ".join(printable(sentence.text).split())
    spelled = " ".join(excerpt.markdown.replace("\\", "").split())
    if any(span[2].replace("\\", "") not in spelled for span in CODE_SPAN.finditer(text)):
        raise Unfounded("its code is not in the wiki")
    around = ". ".join([excerpt.passage.title, excerpt.passage.heading, *quotes_of(excerpt)[1:]])
    check_words(CODE_SPAN.sub(r"\2", text), quotes, around, any_words=False)
    return replace(excerpt, markdown=escaped(text), quotes=quotes)


def _read_again(chat: Chat, model: str, written: Written) -> None:
    rewritten = [sentence for sentence in written.sentences if sentence.quotes]
    if not rewritten:
        return
    readings = [
        Reading(
            sentence.markdown,
            sentence.quotes,
            sentence.passage.title,
            sentence.passage.heading or sentence.passage.locator,
            *text_around(sentence.quotes, sentence.passage.markdown or sentence.passage.text),
        )
        for sentence in rewritten
    ]
    verdicts = SECOND_READING.ask(chat, model, readings, "")
    for sentence, verdict in zip(rewritten, verdicts, strict=True):
        if verdict != FOLLOWS:
            written.sentences.remove(sentence)
            written.left_out.append(DOUBTS[verdict])


def _with_other_sides(sentences: list[Excerpt], groups: Sequence[Group]) -> list[Excerpt]:
    """A model cannot take a side: one that it left out is added in its source's words."""
    used = {sentence.passage for sentence in sentences if sentence.standing == "disputed"}
    for group in groups:
        sides = [excerpt for excerpt in group if excerpt.standing == "disputed"]
        if any(side.passage in used for side in sides):
            sentences += [side for side in sides if side.passage not in used]
    return sentences
