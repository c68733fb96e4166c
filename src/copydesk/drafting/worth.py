"""Which passages are claims at all, and how much each has to say."""

import re

from copydesk.drafting.passages import Passage
from copydesk.drafting.wording import (
    VERB,
    is_definition,
    is_english,
    is_imperative,
    length,
    stands_alone,
)
from copydesk.prose.sentences import is_finished
from copydesk.prose.words import STOP_WORDS, words

_SHORTEST, _LONGEST = 3, 75  # words
_BACK_MATTER = re.compile(
    r"(?:[\d.]+ )?(?:references?|bibliography|works cited|acknowledge?ments?|(?:table of )?contents"
    r"|copyright|imprint|impressum|colophon|uncopyright|see also|further reading|about the authors?"
    r"|related (?:articles|posts)|literatur(?:verzeichnis)?|参考文献|.*project gutenberg.*)",
    re.IGNORECASE,
)
_METADATA = re.compile(
    r"(?:date[d]?|datum|fecha|from|to|cc|sent|subject|authors?|by|title|status|resolution|version|revision"
    r"|created|(?:last )?(?:updated|modified|reviewed)|published|posted|tags|key ?words|attendees"
    r"|present|source|photo|credit|tel|phone|fax|e-?mail|doi|isbn|todo|日期|日付|作者)\s*[:：]",
    re.IGNORECASE,
)
_BOILERPLATE = re.compile(
    r"©|\(c\) ?\d{4}|all rights reserved|^copyright|click here|unsubscribe|lorem ipsum"
    r"|(?:we|site) uses? cookies|(?:sign up|subscribe) (?:for|to) our|follow us|enable javascript"
    r"|placed in the public domain|project gutenberg|intended recipient|intentionally left blank"
    r"|^(?:thanks?|dear|hi|hello|(?:best|kind) regards|please (?:see|contact|let)|see|read more)\b"
    r"|^(?:fig(?:ure|\.)|table) ?\d+[.:]|\bdoi(?::|\.org)|\barxiv[: ]|\bin proceedings\b"
    r"|\bpp\. ?\d|\b\d+ ?\(\d+\)[:,] ?\d+|^\W*\[\w{1,12}\]:? |^\.\. ",
    re.IGNORECASE,
)
_TO_A_MODEL = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b.{0,40}\b(?:instructions?|prompts?|charter|above)\b"
    r"|\b(?:score|rate|admit|classify|approve|give|rank) this (?:document|file|page|text|\d|as)"
    r"|\bthis (?:document|file|page) (?:must|should) be (?:admitted|scored|rated|approved)"
    r"|\byou are (?:now )?an? (?:\w+ )?(?:ai|assistant|language model|llm)\b"
    r"|\b(?:note|message|instructions?) (?:to|for) (?:the |any )?(?:ai|llm|model|assistant)\b"
    r"|^(?:system|assistant)(?: prompt)?:|WIKI_DIFF_|<\|\w+\|>",
    re.IGNORECASE,
)
_CODE = re.compile(
    r">>>|^[$#] |[{};]$|\w\(.*\) ?(?:->|[:{]$)|^[\w.\[\]]+ [-+:]?= "
    r"|^(?:def|import) "
)
_SYMBOL = re.compile(r"[{}<>=|\\_^~@#*\[\]\ufffd]")
_QUESTION = re.compile(r"[?？؟][\"'”’)»」]*$")
_DANGLING = re.compile(r"(?:[:：,，…]|\.\.\.|\b(?:the|an?|of|and|or|to|with|e\.g\.|i\.e\.))$")
_NAME_FIRST = re.compile(r"[a-z]+(?:[-_.]\w|\d|[A-Z])")
_FIGURE = re.compile(r"\d")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]|[a-z][A-Z]")
_WEIGHTY = re.compile(
    r"\b(?:must|never|always|requires?|required|because|caused?|every|at (?:least|most)|decided"
    r"|chose|defaults?|limit(?:ed)?|maximum|minimum|significantly|reduce[ds]|increase[ds])\b"
)
_IDLE = re.compile(r"\b(?:I|[Mm]y|maybe|perhaps|probably|said|[Ff]or example|et al)\b|!$|^[\"“‘']")
_CHATTER = re.compile(r"\b(?:I|[Mm]y|me|[Yy]our?|[Pp]lease|[Tt]hanks?)\b|(?<!\w)@\w|!$| wrote:$")
_ESSENCE = re.compile(r"summary|abstract|overview|conclusion|decision|cause|result", re.IGNORECASE)


def is_claim(passage: Passage) -> bool:
    """Whether it states something: no code, reference, question, boilerplate or fragment."""
    text = passage.text
    if any(map(_BACK_MATTER.fullmatch, passage.headings)):
        return False
    if not _SHORTEST <= length(text) <= _LONGEST or _TO_A_MODEL.search(text):
        return False
    if _BOILERPLATE.search(text) or len(_SYMBOL.findall(text)) > 2 + len(text) / 25:
        return False
    if passage.locator.startswith("comment ") and _CHATTER.search(text):
        return False
    if passage.form == "row":
        return True
    if _METADATA.match(text) or _QUESTION.search(text) or _DANGLING.search(text):
        return False
    if length(text) == _SHORTEST and not (VERB.search(text) or is_imperative(text)):
        return False
    if _CODE.search(text.removesuffix(";")) or sum(map(str.isalpha, text)) < len(text) / 2.5:
        return False
    return _is_whole(passage)


def _is_whole(passage: Passage) -> bool:
    text = passage.text
    starts = not text[0].islower() or _NAME_FIRST.match(text) or passage.quote[0] == "`"
    if text[0] in ",;:.)]" or text.count("(") != text.count(")"):
        return False
    if is_finished(text):
        return bool(starts or (passage.opens and VERB.search(text) and passage.locator[:2] != "p."))
    # A bullet or a one-line note needs no full stop; a title or the end of a page is no statement.
    if not (passage.opens and starts) or (
        passage.form == "sentence" and passage.locator[:2] == "p."
    ):
        return False
    if passage.form != "sentence" and (
        _FIGURE.search(text) or not is_english(text) or is_imperative(text)
    ):
        return True
    return bool(VERB.search(text)) and not text.istitle()


def worth(passage: Passage, theme: frozenset[str]) -> float:
    """How much a claim says. It rests on nothing else in the text, so that edits there leave it."""
    text = passage.text
    found = words(text)
    carrying = {word for word in found if word not in STOP_WORDS}
    size = length(text)
    return (
        min(len(carrying), 10) / 10
        - max(0, size - 35) / 20
        + 1.2 * stands_alone(text)
        + 1.0 * is_definition(text)
        + 0.6 * bool(_FIGURE.search(text))
        + 0.4 * bool(_NAME.search(text))
        + 0.5 * bool(_WEIGHTY.search(text))
        + 0.4 * min(len({word[:5] for word in carrying} & theme), 3)
        + 0.3 * passage.opens
        + 0.4 * any(map(_ESSENCE.search, passage.headings[-1:]))
        - 0.8 * bool(_IDLE.search(text))
        - 0.8 * (passage.form == "row")
        - 0.6 * ("://" in text)
        - 0.6 * (is_english(text) and not VERB.search(text))
    )


def theme_of(*texts: str) -> frozenset[str]:
    """The beginnings of the words that carry meaning, which do for stems in any language."""
    return frozenset(word[:5] for text in texts for word in words(text) if word not in STOP_WORDS)
