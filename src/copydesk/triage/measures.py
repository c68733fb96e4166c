"""Density, durability and language, measured on a document's own text."""

import re
from collections.abc import Mapping, Sequence

from copydesk.prose.words import STOP_WORDS

_LINK = re.compile(r"\[[^\]\n]{0,200}\]\([^()\s]*\)|https?://\S+")
_FILLER = re.compile(
    r"\b(?:hi|hello|hey|thanks|thank you|cheers|regards|ok|okay|yeah|yep|lol|um|uh|haha|sorry"
    r"|sounds good|no worries|basically|really|you know|i guess|i think|let me know|awesome"
    r"|generally speaking|needless to say|at the end of the day|going forward|as you can see"
    r"|it is (?:important|worth) (?:to note|noting)|goes without saying|stuff|all sorts of"
    r"|click here|unsubscribe|subscribe|sign up|read more|all rights reserved|lorem ipsum)\b"
)
_FLEETING = re.compile(
    r"\b(?:today|tonight|tomorrow|yesterday|asap|rsvp|tbd|tbc|for now|right now|out of office"
    r"|until further notice|last chance|limited time|expires? on|valid (?:until|through)"
    r"|agenda|postponed|rescheduled|see you|back (?:on|at|in) \d+|for the time being"
    r"|(?:this|next) (?:morning|afternoon|evening|week|weekend|month|sprint)"
    r"|(?:on|by|this|next|until) (?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|heute|übermorgen|(?:diese|nächste) woche|aujourd['’]hui|demain|cette semaine"
    r"|semaine prochaine|hoy|esta semana|próxima semana|hoje|amanhã|oggi|domani|сегодня|завтра)\b"
    r"|今天|明天|今晚|本周|下周|今日|明日|今週|来週|오늘|내일"
)
# Common words of other languages in the Latin script that are no words in English.
_FOREIGN = """
der das und ist nicht ein eine einer den dem mit von für auf wird werden zu im bei sich le les des
du une est dans pour sur avec sont pas et au aux el los las del una por para con que se es y en de
la il di che della sono gli è não uma em são ao het een van voor niet zijn och att är för på og
til ikke av ja ei oli się nie jest na że dla je jsou ve bir bu için ile dan yang untuk và của là
"""
_FOREIGN_WORDS = frozenset(_FOREIGN.split())
# Ordinary prose is half content words, and repeats a tenth of its phrases.
_USUAL_CONTENT = 0.5
_USUAL_FRESH = 0.9
# The words that one cue is taken to speak for: about a sentence, and about a short paragraph.
_FILLER_REACH = 8
_FLEETING_REACH = 25


def density(markdown: str, words: Sequence[str], distinct_phrases: float) -> float:
    """The share of a text that informs: not repetition, links, padding or pleasantries."""
    if not words:
        return 0.0
    fresh = min(1.0, distinct_phrases / _USUAL_FRESH)
    content = min(1.0, sum(word not in STOP_WORDS for word in words) / len(words) / _USUAL_CONTENT)
    unlinked = len(_LINK.sub("", markdown)) / len(markdown)
    earnest = 1 - _covered(len(_FILLER.findall(markdown.lower())), _FILLER_REACH, len(words))
    return round(fresh * content * unlinked * earnest, 3)


def durability(markdown: str, word_count: int) -> float:
    """The share of a text that is not tied to the day or week in which it was written."""
    cues = len(_FLEETING.findall(markdown.lower()))
    return round(1 - _covered(cues, _FLEETING_REACH, max(word_count, _FLEETING_REACH * 2)), 3)


def is_english(frequencies: Mapping[str, int]) -> bool:
    """Whether a text shows no sign of being in another language, given its words' counts."""
    english = foreign = other_script = 0
    for word, count in frequencies.items():
        english += count * (word in STOP_WORDS)
        foreign += count * (word in _FOREIGN_WORDS)
        other_script += count * (word[0] >= "\u0370")
    total = sum(frequencies.values())
    return foreign <= max(english, total // 20) and other_script * 3 <= total


def _covered(cues: int, reach: int, word_count: int) -> float:
    """How much of a text is within reach of a cue, if the cues fall anywhere."""
    return 1 - (1 - min(1.0, reach / word_count)) ** cues
