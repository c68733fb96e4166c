"""The names that one document uses, found from its title, its capitals and what it repeats."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from copydesk.drafting.names import TOKEN, NameIndex, acronyms, fold, folded_words, key_of
from copydesk.drafting.vocabulary import COMMON, GENRES, SUFFIXES, VAGUE
from copydesk.drafting.wording import VERB, is_english, is_imperative, is_row, without_labels
from copydesk.prose.words import STOP_WORDS, UNSPACED

_WORD = r"(?:[A-ZÀ-ÞА-Я]|[a-z]+(?=[A-Z]|-?\d))\w*(?:[-.]\w+)*(?:\+\+|#)?"
_NUMBER = r" \d{1,4}(?:\.\d+)*\b(?![,:./–-]\d|%| [a-z]+s\b)"
_PROPER = re.compile(rf"(?<![\w./-]){_WORD}(?: {_WORD})*(?:{_NUMBER})?")
_INNER_CAPITAL = re.compile(r"(?<=[\w,] )[A-ZÀ-ÞА-Я]\w+")
_NOT_A_NOUN = re.compile(r".*(?:[a-z]{2}[^e]ed|[^p]ly|ous|ful|less|[ai]ble|ical|ive|ificant)$")
_IN_PROGRESS = re.compile(r"[A-Za-z]+ing (?:[a-z]+ed |[A-Z]{2})")  # "Recording installed projects"
_QUALIFIERS = """
every new newer many several various using without among one two three four existing current
different specific like nobody everyone something nothing someone first last next der die das den
dem ein eine le la les el los
"""
_FILLERS = STOP_WORDS | set(_QUALIFIERS.split())
_SERIES = {"pep", "rfc", "kep", "adr"}  # whose numbers name a thing, as "Table 2" does not
_LONGEST_NAME = 4  # words
_NOTE = 12  # statements; so short a text need name its subject only once


class Glossary:
    def __init__(self, title: str, statements: Sequence[str]) -> None:
        self.title = title
        lines = [without_labels(statement) for statement in statements]
        prose = [statement for statement in statements if not is_row(statement)]
        found = [
            *_proper_names(title, lines),
            *_repeated_phrases(title, prose),
            *_bare_subjects(title, prose),
            *_unspaced_names(title, lines),
        ]
        main = _main_subject(title, prose, {key_of(name) for name in found})
        spellings = {name: name for name in (*found, *filter(None, [main]))}
        for line in (title, *prose):
            for short, long in acronyms(line):
                spellings.pop(short, None)
                if _is_name(long) and (long.istitle() or folded_words(long)[-1] not in VAGUE):
                    # The brackets keep the acronym with the page, for documents that use it bare.
                    full = f"{long} ({short})" if re.search(r".[ A-Z-]", long) else long
                    spellings[short] = spellings[long] = full
        self.index = NameIndex(spellings)
        self.names: dict[str, str] = {}  # by key
        for written, name in spellings.items():
            if written != name or key_of(written) not in self.names:
                self.names[key_of(written)] = name
        self.main = self.names.get(key_of(main)) if main else None
        self.titled = {self.names[m.key] for m in self.index.mentions(title, is_title=True)}


def _is_name(name: str) -> bool:
    words = folded_words(name)
    if not 0 < len(words) <= _LONGEST_NAME + 1 or len(name) < 3 or name[0].isdigit():
        return False
    if len(words) == 1:
        if "-" in name and name.endswith("ed"):
            return False
        is_version = re.fullmatch(r"v\d.*", name)
        return not (words[0] in COMMON or name.lower() in _FILLERS or is_version)
    if _IN_PROGRESS.match(name) or VAGUE.issuperset(words[-2:]):
        return False
    is_numbered = words[1][0].isdigit() and words[0] in COMMON - _SERIES
    return not is_numbered


def _proper_names(title: str, lines: Sequence[str]) -> Iterator[str]:
    whole = "\n".join(lines)
    lower_case = set(re.findall(r"\b[a-z]\w+", whole))
    inner = set(_INNER_CAPITAL.findall(whole))
    in_title = set(folded_words(title))
    capitalises_nouns = len(re.findall(r"\b(?:der|die|das|und|ist|wird)\b", whole)) > len(lines) / 3
    for line in lines:
        for match in _PROPER.finditer(line):
            parts = match[0].split()
            first = parts[0]
            opens = not re.search(r"[\w,] $", line[max(0, match.start() - 2) : match.start()])
            if opens and first[1:].islower() and first.isalpha() and first not in inner:
                # A capital that opens a sentence shows nothing, so look for other signs.
                is_titled = len(parts) > 1 and fold(first) in in_title
                is_word = len(parts) == 1 or first.lower() in lower_case or is_imperative(match[0])
                parts = parts[1:] if is_word and not is_titled else parts
            name = _trimmed(parts)
            if (
                name.isalpha()
                and name.lower() in lower_case
                and (name.isupper() or name not in inner)
            ):
                continue
            if _is_name(name) and (
                not capitalises_nouns or in_title.issuperset(folded_words(name))
            ):
                yield name


def _trimmed(parts: list[str]) -> str:
    parts = parts[1:] if parts and parts[0].lower() in _FILLERS else parts
    has_suffix = len(parts) > 1 and fold(parts[-1]) in SUFFIXES and not parts[-2][1:].islower()
    return " ".join(parts[:-1] if has_suffix else parts)


def _noun_phrases(line: str) -> Iterator[str]:
    """The runs of words between small words, verbs and punctuation, and the ends of those runs."""
    line = line.partition(" ")[2] if is_imperative(line) else line
    for stretch in re.split(r"[^\w\s-]|\s-", VERB.sub(",", line)):
        run: list[str] = []
        for word in [*stretch.split(), "the"]:
            if word.lower() not in _FILLERS and not word[0].isdigit():
                run.append(word)
                continue
            if run and not _NOT_A_NOUN.match(run[-1]):
                sizes = range(2, min(len(run), _LONGEST_NAME) + 1)
                yield from (" ".join(run[-size:]) for size in sizes)
            run = []


def _repeated_phrases(title: str, prose: Sequence[str]) -> Iterator[str]:
    """Phrases that the title has and the text repeats, or that the text keeps coming back to."""
    if not is_english(" ".join(prose[:20])):
        return
    counts: Counter[str] = Counter()
    spelled: dict[str, str] = {}
    for line in prose:
        for phrase in dict.fromkeys(_noun_phrases(line)):
            counts[key_of(phrase)] += 1
            spelled.setdefault(key_of(phrase), phrase)
    often = max(3, len(prose) // 100)
    repeated = [spelled[key] for key, count in counts.items() if count >= 2]
    titled = {mention.key for mention in NameIndex(repeated).mentions(title, is_title=True)}
    kept = [name for name in repeated if counts[key_of(name)] >= often or key_of(name) in titled]
    # "swim test" is no name of its own where it is mostly the end of "forced swim test".
    tails = {
        tail
        for name in kept
        for tail in (key_of(name.split(maxsplit=n)[-1]) for n in (1, 2))
        if 2 * counts[key_of(name)] > counts[tail]
    }
    for name in kept:
        words = folded_words(name)
        is_general = words[-1] in VAGUE or words[-1] in SUFFIXES or COMMON.issuperset(words)
        if not is_general and key_of(name) not in tails:
            yield name


def _bare_subjects(title: str, prose: Sequence[str]) -> Iterator[str]:
    """Single words that open sentences as their subject: "Nitrate is", "Backups run"."""
    openings = (re.match(r"([^\W\d][\w-]{3,}) ", line) for line in prose if not is_imperative(line))
    counts = Counter(m[1] for m in openings if m and VERB.match(m.string, m.end()))
    in_title = set(folded_words(title))
    for word, count in counts.items():
        if count + (fold(word) in in_title) >= 2 and _is_name(word) and not _NOT_A_NOUN.match(word):
            yield word


def _unspaced_names(title: str, lines: Sequence[str]) -> list[str]:
    """The longest stretch of a Chinese, Japanese, Korean or Thai title that the text repeats."""
    stretches = [
        run[start:end]
        for run in re.findall(f"[{UNSPACED}]+", title[:60])
        for start in range(len(run))
        for end in range(start + 2, min(len(run), start + 12) + 1)
        if not {run[start], run[end - 1]} & set("的のはをが")
    ]
    ranked = sorted(stretches, key=len, reverse=True)
    return next(([name] for name in ranked if sum(name in line for line in lines) >= 2), [])


def _main_subject(title: str, prose: Sequence[str], known: set[str]) -> str | None:
    """What the whole document is about, where its title is that and little more."""
    chunks, has_genre = _title_chunks(title)
    if len(chunks) > (2 if has_genre else 1):
        return None
    # In "Hose failure at the North Ramp" the later name is the one that lasts.
    for chunk in reversed(chunks):
        first, _, rest = chunk.partition(" ")
        if _is_subject(chunk, prose, known, is_alone=len(chunks) == 1):
            return chunk
        if rest.islower() and key_of(first) in known and _is_name(first):
            return first  # "Beacon telemetry"
    return None


def _is_subject(name: str, prose: Sequence[str], known: set[str], *, is_alone: bool) -> bool:
    if key_of(name) in known:
        return True
    if not _is_name(name) or _NOT_A_NOUN.match(name):
        return False
    index = NameIndex([name])
    ends = [(line, mention.end) for line in prose for mention in index.mentions(line)]
    if " " not in name and is_english(" ".join(prose[:20])):
        return is_alone and any(VERB.match(line, end + 1) for line, end in ends)
    return len(ends) >= (1 if len(prose) <= _NOTE else 2)


def _title_chunks(title: str) -> tuple[list[str], bool]:
    """The title cut at its small words, dates and words such as "manual"; and if it has those."""
    chunks, has_genre, done = [""], False, 0
    title = re.sub(r"(?:\d\d? )?[A-Z][a-z]+ 20\d\d|20\d\d(?:-\d\d)*", ",", title)
    for token in TOKEN.finditer(title):
        gap, done = title[done : token.start()], token.end()
        is_genre = fold(token[0]) in GENRES
        has_genre |= is_genre
        if is_genre or token[0].lower() in STOP_WORDS:
            chunks.append("")
        elif gap.strip() and gap != "-":
            chunks.append(token[0])
        else:
            chunks[-1] += (gap if chunks[-1] else "") + token[0]
    return [chunk for chunk in chunks if chunk], has_genre
