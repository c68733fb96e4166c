"""Which of a document's names each of its claims is about."""

import re
from collections.abc import Sequence

from copydesk.drafting.drafter import Subject
from copydesk.drafting.glossary import Glossary
from copydesk.drafting.names import Mention, key_of
from copydesk.drafting.passages import Passage
from copydesk.drafting.rubrics import OVERVIEW, section_for
from copydesk.drafting.wording import (
    VERB,
    ends_phrase,
    is_definition,
    is_english,
    is_imperative,
    subject_span,
    without_labels,
)
from copydesk.prose.sentences import is_finished
from copydesk.prose.words import shorten

_SHORT_DOCUMENT = 30  # claims; in a longer one, much is not about what the title names
# What stands under these headings would read as fact on a topic page, and is none.
_NOT_FACT = re.compile(
    r"[\d. ]*(?:non[- ]?goals?|goals?|out of scope|alternatives?|rejected|open (?:issues|questions)"
    r"|future work|user stor(?:y|ies)|story \d|examples?|test plan"
    r"|(?:unit|integration|e2e) tests|graduation|agenda|implementation history|to-?do)\b",
    re.IGNORECASE,
)
_STEPS = re.compile(r"\b(?:procedures?|steps|how to|checklist|instructions)\b", re.IGNORECASE)


def find_subjects(glossary: Glossary, claims: Sequence[Passage]) -> list[list[Subject]]:
    """Each claim's subjects, best first."""
    setting = glossary.main if len(claims) <= _SHORT_DOCUMENT else None
    return [_subjects(claim, glossary, setting) for claim in claims]


def is_confined(claim: Passage) -> bool:
    """Whether it needs its heading or its neighbours to make sense."""
    return _is_step(claim) or _is_aside(claim)


def _is_step(claim: Passage) -> bool:
    is_listed = claim.form in ("item", "step")
    announced = is_listed and any(map(_STEPS.search, claim.headings[-1:]))
    return announced or (claim.form == "step" and is_imperative(claim.text))


def _is_aside(claim: Passage) -> bool:
    text = claim.text
    if any(len(heading) < 40 and _NOT_FACT.match(heading) for heading in claim.headings[-2:]):
        return True
    if claim.form == "row" or _is_step(claim) or not is_english(text):
        return False
    if claim.form == "sentence" and is_finished(text):
        return False
    # A bullet without a subject or a verb completes the line that leads into its list.
    verb = VERB.search(text)
    is_rule = is_imperative(text) and is_finished(text) and not text.startswith("To ")
    opens_badly = re.match(r"(?:[a-z]+ |\W|\w+ing |To )", text) and claim.quote[0] != "`"
    return bool(opens_badly) or not (is_rule or (verb and not is_imperative(text)))


def _subjects(claim: Passage, glossary: Glossary, setting: str | None) -> list[Subject]:
    if _is_aside(claim):
        return []
    heading = re.sub(r"^[\d.]+ ", "", claim.headings[-1]) if claim.headings else ""
    around = glossary.names.get(key_of(heading)) or setting
    if _is_step(claim):
        # Steps stay together and in order, under the heading that says what they are for.
        is_telling = len(heading.split()) > 2 and heading != glossary.title
        section = shorten(heading, 70) if is_telling else "Procedures"
        page = around or glossary.main
        return [Subject(page, section)] if page else []
    section = section_for(claim.text, glossary.title)
    found: dict[str, Subject] = {}
    for mention, is_central in _mentions(claim.text, glossary):
        name = glossary.names[mention.key]
        defines = is_central and _defines(claim.text, mention)
        is_central = is_central or name == around
        found.setdefault(name, Subject(name, OVERVIEW if defines else section, is_central))
    if around and claim.form != "row" and not claim.text.startswith("Your "):
        found.setdefault(around, Subject(around, section, around == setting))
    return sorted(found.values(), key=lambda s: (not s.is_central, s.name not in glossary.titled))


def _mentions(text: str, glossary: Glossary) -> list[tuple[Mention, bool]]:
    """The longest mentions, and whether each is the subject of the sentence."""
    start, end = subject_span(text)
    found = list(glossary.index.mentions(without_labels(text)))
    longest = []
    for mention in found:
        is_head = ends_phrase(text, mention.end) or not is_english(text)
        is_plain_word = re.fullmatch("[a-z]+", text[mention.start : mention.end])
        if (is_head or not is_plain_word) and not any(map(mention.is_within, found)):
            longest.append((mention, is_head and start <= mention.start < end))
    return longest


def _defines(text: str, mention: Mention) -> bool:
    follows = re.match(r"(?: \(\w+\))? (?:is|are|refers|consists) ", text[mention.end :])
    return (
        text[: mention.start] in ("", "The ", "A ", "An ") and bool(follows) and is_definition(text)
    )
