"""What the wording of an English sentence shows. Other languages pass these tests unexamined."""

import re

from copydesk.prose.words import STOP_WORDS, UNSPACED

_VERBS = """
add allow apply become belong block bring build call carry cause propose check come connect
contain control cost cover create define depend describe detect drive enable ensure expire expose
fail feed fill find follow get give go handle happen help hold improve include increase introduce
keep last let lock make manage mean meet move need occur offer open operate own pay prevent
produce protect provide publish read receive record reduce refer rely remain remove replace
represent require return run send serve set show specify start stay stop store supply support take
tell use work write
"""
_THIRD_PERSON = [
    re.sub(r"(?<=[^aeiou])y$", "ie", verb)
    + ("es" if verb.endswith("o") or verb[-2:] == "sh" else "s")
    for verb in _VERBS.split()
]
_PAST = (
    r"was|were|had|did|[a-z]{2,}[a-df-z]ed|took|lost|ran|fell|rose|went|broke|burst|chose|began"
    r"|became|made|gave|found|kept|held|left|led|came|grew|sent|won"
)
VERB = re.compile(
    r"\b(?<!\b[Tt]he )(?<!\b[Aa] )(?<!\b[Aa]n )(?<!\bof )(?<!\bin )(?<!-)(?!\w+-)"
    r"(?:is|are|has|have|do|does|can|cannot|could|may|might|must|shall|should|will|would|\w+n['’]t"
    rf"|{_PAST}|{'|'.join(_THIRD_PERSON)}|(?<=s )(?:{'|'.join(_VERBS.split())})"
    r"|[a-z]{3,}s(?= (?:the|an?|every|\d+)\b))\b"
)
_PAST_VERB = re.compile(_PAST)
_ENGLISH = re.compile(r"\b(?:the|is|are|of|and|to|with|for|that|by|be|were|from)\b", re.IGNORECASE)
_UNSPACED = re.compile(f"[{UNSPACED}]")
_DEFINITION = re.compile(
    r"(?:[\w'’()./-]+ ){1,7}"
    r"(?:(?:is|are) (?:an?|the|one of|two|three|four|defined as)|refers to|consists of) "
)
# Openings that continue what was said before.
_CONTINUATIONS = """
it its they their them he his she her this these those that such both either neither other others
another here which none however but and or so yet also thus hence therefore then instead again
furthermore moreover further additionally similarly likewise conversely otherwise finally
consequently nevertheless nonetheless meanwhile afterwards later next lastly accordingly rather
still indeed specifically overall together alternatively interestingly importantly notably
unfortunately ideally er sie es diese dieser dieses dabei daher deshalb außerdem aber und doch il
elle cela ceci esto ella
"""
_LEANING_START = re.compile(
    rf"\W*(?:{'|'.join(_CONTINUATIONS.split())}|(?:first|second|third)(?:ly)?(?=,)|to(?= [^,]*$)"
    r"|in (?:addition|contrast|particular|fact|turn|other words|short|summary|conclusion|total)"
    r"|by contrast|as (?:a result|such|an example)|for (?:example|instance)|on the other hand"
    r"|in (?:both|either|all|other) cases?|in the (?:meantime|first part|second part)|let'?s"
    r"|more \w+ly|doing so|of course|note that|even so|taken together"
    r"|the (?:same|other|rest|(?:second|third|goal|aim|idea|purpose|objective|problem|reason"
    r"|intent\w*|results?|findings|data) (?:is|are|also|was|were|\w+ed|\w+ that)))\b(?!-)"
    r"|它|他|她|这|该|此|但|因此|その|この|それ|これ|しかし|また",
    re.IGNORECASE,
)
_LEANING = re.compile(
    r"\b(?:[Ww]e|[Oo]urs?|us|I(?= [a-z]|['’])|[Mm]y|me|[Tt]his|[Tt]hese|here(?:in)?|former|latter"
    r"|aforementioned|respectively|as follows|[Tt]he (?:following|above)|such an?"
    r"|(?:above|below)(?=[.,;:)]| (?:is|are|for|in)\b)|that (?:case|time|way|risk|point|reason)"
    r"|those (?!who|that|with|of|in)\w+|(?:[Ff]ig(?:ure|\.)|[Tt]able|[Ss]ection|[Aa]ppendix) \d+"
    r"|(?:[Tt]he|present|current|proposed) (?:study|paper|article|proposal|authors?)"
    r"|(?:both|two|three|four|all|either|each|other|control|intervention|study) (?:group|arm)s?)\b"
)
_EARLY_PRONOUN = re.compile(
    r"(?:(?:\w+ )|(?:[\w ]{1,20}, ))(?:it|its|they|their|them|he|she|his|her)\b"
)
_ORDERS = """
avoid bleed call clean close configure confirm deprecate disable discuss document drain drop
extend implement inspect install leave measure migrate preserve promote restart switch test turn
update validate verify
"""
_IMPERATIVE = re.compile(
    rf"(?:{'|'.join([*_VERBS.split(), *_ORDERS.split()])}|to)"
    r"(?! (?:is|are|of|\w+s? (?:is|are))\b) ",
    re.IGNORECASE,
)
_OPENING_PHRASE = re.compile(
    r"(?:In|On|At|After|Before|During|When|If|For|With|Under|Since|While|Although|\w+ly|Today)\b"
    r"[^,]{0,80}, "
)
_PREPOSITION = re.compile(r" (?:in|on|at|to|for|from|with|by|that|which|who|when|if|as) ")
_NEXT_WORD = re.compile(r"[ -]([^\W\d]+)")
_ADVERB = re.compile(r"now|still|always|never|often|every|\w+[^p]ly")
_FIELD_LABEL = re.compile(r"(?:^|(?<=; ))[^:;]{1,60}: ")


def length(text: str) -> int:
    """About how many words, in any script."""
    return len(text.split()) + (0 if text.isascii() else len(_UNSPACED.findall(text)) // 2)


def is_english(text: str) -> bool:
    return bool(_ENGLISH.search(text))


def is_definition(text: str) -> bool:
    return bool(_DEFINITION.match(text)) and not _LEANING_START.match(text)


def is_past(text: str) -> bool:
    """Whether its first verb tells of something that happened."""
    verbs = VERB.findall(text)
    present = {"is", "are", "must", "should", "can", "will", "may", "has", "have"}
    return bool(verbs and _PAST_VERB.fullmatch(verbs[0])) and not present.intersection(verbs[:2])


def is_row(text: str) -> bool:
    return bool(_FIELD_LABEL.match(text)) and len(_FIELD_LABEL.findall(text)) > 1


def labels(row: str) -> list[str]:
    return [label.removesuffix(": ") for label in _FIELD_LABEL.findall(row)]


def without_labels(text: str) -> str:
    """A table's row with its headers blanked out; any other text as it is."""
    return _FIELD_LABEL.sub(lambda label: " " * len(label[0]), text) if is_row(text) else text


def is_imperative(text: str) -> bool:
    return bool(_IMPERATIVE.match(text))


def subject_span(text: str) -> tuple[int, int]:
    """Where what the sentence is about stands: after an opening phrase, and before the verb."""
    if is_row(text):
        return 0, text.index(";")
    if is_imperative(text):
        return 0, 0
    opening = _OPENING_PHRASE.match(text)
    start = opening.end() if opening else 0
    verb = VERB.search(text, start)
    end = verb.start() if verb else len(text) // 3
    aside = _PREPOSITION.search(text, start, end)
    return start, aside.start() if aside else end


def ends_phrase(text: str, end: int) -> bool:
    """Whether a phrase ends here, unlike "power" in "a power cut"."""
    following = _NEXT_WORD.match(text, end)
    if not following or following[1] in STOP_WORDS or _ADVERB.fullmatch(following[1]):
        return True
    return bool(VERB.match(text, end + 1))


def stands_alone(text: str) -> bool:
    """Whether it can be understood away from its document: no "It was", "this plan" or "we"."""
    return not (_LEANING_START.match(text) or _LEANING.search(text) or _EARLY_PRONOUN.match(text))
