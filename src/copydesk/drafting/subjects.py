"""What the claims of one document are about, judged from its title, names and repeated phrases."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from copydesk.drafting.drafter import Subject
from copydesk.drafting.names import TOKEN, Key, NameIndex, acronyms, fold, key_of
from copydesk.drafting.passages import Passage
from copydesk.drafting.rubrics import OVERVIEW, section_for
from copydesk.drafting.vocabulary import COMMON, GENRES, VAGUE
from copydesk.drafting.wording import VERB, is_definition, is_english
from copydesk.prose.words import STOP_WORDS, UNSPACED

_WORD = r"(?:[A-ZÀ-ÞА-Я][\w]*|[a-z]+(?=[A-Z]|-?\d)\w*)(?:[-.]\w+)*(?:\+\+|#)?"
_PROPER = re.compile(rf"(?<![\w./-]){_WORD}(?: {_WORD})*(?: \d+(?:\.\d+)*\b(?![,:%-]| [a-z]+s\b))?")
_NOT_A_NOUN = re.compile(r".*(?:[a-z]{2}[^e]ed|[^p]ly|ous|ful|less|[ai]ble|ical|ive)$")
_FILLERS = STOP_WORDS | {"every", "new", "many", "several", "various", "using", "without", "among"}
_FILLERS |= {"one", "two", "three", "four", "existing", "current", "different", "specific", "like"}
_LONGEST_NAME = 4  # words
_SHORT_DOCUMENT = 40  # claims; in a longer one, much is not about what the title names


def find_subjects(
    title: str, claims: Sequence[Passage], text: Sequence[str]
) -> list[list[Subject]]:
    """Each claim's subjects, best first. `text` is every statement of the document."""
    defined = {
        key_of(short): (short, long) for line in (title, *text) for short, long in acronyms(line)
    }
    phrases = Counter(phrase for line in text for phrase in set(_noun_phrases(line)))
    proper = _proper_names(title, claims, text)
    names = _repeated_phrases(title, phrases) | _unspaced_names(title, text) | proper
    main = _main_subject(title, text, proper)
    if main:
        names.setdefault(key_of(main), main)
    for key, (short, long) in defined.items():
        names.pop(key, None)
        if key_of(long)[-1] not in VAGUE:
            names[key] = names[key_of(long)] = f"{long} ({short})"
    index = NameIndex()
    for key in names:
        index.add(key)
    titled = {names[mention.key] for mention in index.mentions(title.lower())}
    setting = names.get(key_of(main)) if main and len(claims) <= _SHORT_DOCUMENT else None
    return [_subjects(claim, title, names, index, titled, setting) for claim in claims]


def _subjects(
    claim: Passage,
    title: str,
    names: dict[Key, str],
    index: NameIndex,
    titled: set[str],
    setting: str | None,
) -> list[Subject]:
    verb = VERB.search(claim.text)
    subject_ends = claim.text.find(";") if claim.form == "row" else verb.start() if verb else 0
    mentions = list(index.mentions(claim.text))
    mentions = [
        mention
        for mention in mentions
        if not any(
            o != mention and o.start <= mention.start and mention.end <= o.end for o in mentions
        )
    ]
    mentions.sort(key=lambda m: (m.start >= subject_ends, names[m.key] not in titled, m.start))
    heading = claim.headings[-1] if claim.headings else ""
    section = section_for(claim.text, title=title, heading=heading, is_row=claim.form == "row")
    found: dict[str, str] = {}
    for mention in mentions:
        defines = (
            mention.start <= 4 and subject_ends - mention.end <= 9 and is_definition(claim.text)
        )
        found.setdefault(names[mention.key], OVERVIEW if defines else section)
    if around := names.get(key_of(heading)) or setting:
        found.setdefault(around, section)
    return [Subject(name, section) for name, section in found.items()]


def _proper_names(title: str, claims: Sequence[Passage], text: Sequence[str]) -> dict[Key, str]:
    whole = " ".join(text)
    lower_case = set(re.findall(r"\b[a-z]\w+", whole))
    inner = {word for line in text for word in re.findall(r"(?<=[\w,] )[A-ZÀ-ÞА-Я]\w+", line)}
    in_title = set(key_of(title))
    capitalises_nouns = not is_english(whole) or len(re.findall(r"\b(?:der|die|und)\b", whole)) > 2
    found: dict[Key, str] = {}
    for claim in claims:
        line = (
            re.sub(r"(?:^|(?<=; ))[^:;]*: ", "", claim.text) if claim.form == "row" else claim.text
        )
        for match in _PROPER.finditer(line):
            parts = match[0].split()
            opens = (
                match.start() == 0
                or line[match.start() - 2] in ":.;"
                or line[match.start() - 1] in '"“('
            )
            first = parts[0]
            is_known = (
                first in inner
                or not first[1:].islower()
                or (fold(first) in in_title and first.lower() not in lower_case and len(parts) > 1)
            )
            if first.lower() in _FILLERS or (
                opens and not is_known and (len(parts) == 1 or first.lower() in lower_case)
            ):
                parts = parts[1:]
            name = " ".join(parts)
            key = key_of(name)
            if _is_name(name, key) and (not capitalises_nouns or in_title.issuperset(key)):
                found.setdefault(key, name)
    return found


def _is_name(name: str, key: Key) -> bool:
    if not 0 < len(key) <= _LONGEST_NAME + 1 or len(name) < 3 or name[0].isdigit():
        return False
    if len(key) == 1:
        return key[0] not in COMMON and name.lower() not in _FILLERS
    is_numbered = key[1][0].isdigit()
    return (
        not (is_numbered and key[0] in COMMON - {"pep", "rfc", "kep", "adr"})
        and not set(key) <= VAGUE
    )


def _noun_phrases(line: str) -> Iterator[str]:
    """The runs of words between small words, verbs and punctuation, and how they end."""
    if not is_english(line):
        return
    marked = VERB.sub(lambda verb: verb[0] if _modifies(line, verb) else ",", line)
    for stretch in re.split(r"[^\w\s-]|\s-", marked):
        run: list[str] = []
        for word in [*stretch.split(), "the"]:
            if word.lower() not in _FILLERS and not word[0].isdigit():
                run.append(word)
                continue
            if run and not _NOT_A_NOUN.match(run[-1]):
                sizes = range(2, min(len(run), _LONGEST_NAME) + 1)
                yield from (" ".join(run[-size:]) for size in sizes)
            run = []


def _modifies(line: str, verb: re.Match[str]) -> bool:
    """Whether a participle describes the next word, as in "the forced swim test"."""
    return verb[0].endswith("ed") and line.endswith(
        (" the ", " a ", " of ", " in "), 0, verb.start()
    )


def _repeated_phrases(title: str, phrases: Counter[str]) -> dict[Key, str]:
    """Phrases that the title has and the text repeats, or that the text keeps coming back to."""
    counts: Counter[Key] = Counter()
    spelled: dict[Key, str] = {}
    for phrase, count in phrases.most_common():
        counts[key := key_of(phrase)] += count
        spelled.setdefault(key, phrase)
    in_title = f" {' '.join(key_of(title))} "
    often = max(4, len(phrases) // 250)
    found = {
        key: count
        for key, count in counts.items()
        if count >= (2 if f" {' '.join(key)} " in in_title else often)
        and key[-1] not in VAGUE
        and not COMMON.issuperset(key)
    }
    # "swim test" is no name of its own where it is mostly the end of "forced swim test".
    tails = {
        key[n:] for key, count in found.items() for n in (1, 2) if 2 * count > found.get(key[n:], 0)
    }
    return {key: spelled[key] for key in found if key not in tails}


def _unspaced_names(title: str, text: Sequence[str]) -> dict[Key, str]:
    """The longest stretch of a Chinese, Japanese, Korean or Thai title that the text repeats."""
    stretches = [
        run[start:end]
        for run in re.findall(f"[{UNSPACED}]+", title[:60])
        for start in range(len(run))
        for end in range(start + 2, min(len(run), start + 12) + 1)
    ]
    for stretch in sorted(stretches, key=len, reverse=True):
        if (
            not re.search("^[的のはをが]|[的のはをが]$", stretch)
            and sum(stretch in line for line in text) >= 2
        ):
            return {key_of(stretch): stretch}
    return {}


def _main_subject(title: str, text: Sequence[str], proper: dict[Key, str]) -> str | None:
    """What the whole document is about, where its title is that and little more."""
    chunks = [""]
    has_genre = False
    done = 0
    for token in TOKEN.finditer(title):
        gap, done = title[done : token.start()], token.end()
        is_genre = fold(token[0]) in GENRES
        has_genre |= is_genre
        if is_genre or token[0].lower() in STOP_WORDS or re.fullmatch(r"[\d.-]{4,}", token[0]):
            chunks.append("")
        elif gap.strip() and gap != "-":
            chunks.append(token[0])
        else:
            chunks[-1] += (gap if chunks[-1] else "") + token[0]
    chunks = [chunk for chunk in chunks if chunk]
    if len(chunks) > (2 if has_genre else 1):
        return None
    for chunk in sorted(chunks, key=lambda chunk: key_of(chunk) not in proper):
        key = key_of(chunk)
        index = NameIndex()
        index.add(key)
        if _is_name(chunk, key) and any(next(index.mentions(line), None) for line in text):
            return chunk
    return None
