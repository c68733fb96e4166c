"""A document's own date, as its text states it."""

import datetime
import re
from collections.abc import Iterator

_MONTH_NAMES = (
    "january jan januar jänner janvier enero gennaio janeiro januari",
    "february feb februar février febrero febbraio fevereiro februari",
    "march mar märz mars marzo março maart",
    "april apr avril abril aprile",
    "may mai mayo maggio maio mei",
    "june jun juni juin junio giugno junho",
    "july jul juli juillet julio luglio julho",
    "august aug août agosto augustus",
    "september sep sept septembre septiembre settembre setembro",
    "october oct oktober okt octobre octubre ottobre outubro",
    "november nov novembre noviembre novembro",
    "december dec dezember dez décembre diciembre dicembre dezembro",
)
_MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+)?"
_FORMS = [
    re.compile(_WEEKDAY + form + r"(?!\d)", re.IGNORECASE)
    for form in (
        r"(?P<y>\d{4})\s?[-/.年년]\s?(?P<m>\d\d?)\s?[-/.月월]\s?(?P<d>\d\d?)",
        r"(?P<d>\d\d?)(?:st|nd|rd|th|er|\.)?[\s-]+(?:of |de )?(?P<m>[^\W\d]+)[.,]*[\s-]+"
        r"(?:de )?(?P<y>\d{4})",
        r"(?P<m>[^\W\d]+)\.?\s+(?P<d>\d\d?)(?:st|nd|rd|th)?,?\s+(?P<y>\d{4})",
        r"(?P<d>\d\d?)\.\s?(?P<m>\d\d?)\.\s?(?P<y>\d{4})",  # with dots the day is always first
    )
]
_EITHER_WAY = re.compile(r"(\d\d?)[/-](\d\d?)[/-](\d{4})(?!\d)")
# A label opens its line, cell or sentence, so that "Due date" and "Date of birth" are none.
_LABEL = re.compile(
    r"(?:^|[|·•(,;.—–]|\s\s|\s-\s)[\s>#-]{0,8}(?P<name>"
    r"(?P<revised>(?:last\s)?(?:updated|revised|modified|reviewed|edited)|revision\sdate"
    r"|stand|aktualisiert|mis\sà\sjour|actualizado|更新日)"
    r"|(?:(?:publication|issue|release|report|document|meeting|effective)\s)?dated?"
    r"|date\s(?:of\s)?(?:issued?|publication|published)|(?:first\s)?published|posted|issued"
    r"|created|written|effective|datum|veröffentlicht|publié|fecha|publicado|data|日付|発行日|日期"
    r")(?:\s(?:on|am|le|el))?[\s:：|]{1,8}(?=\w)",
    re.IGNORECASE | re.MULTILINE,
)
_MENTION = re.compile(
    r"\b(?:replac|super[sc]ed|withdr[ae]w|cancel|amend|refer|previous|earlier|former|original"
    r"|see\b|old\b|your\b|according|based on|attach|enclos|source|ersetzt|remplace)",
    re.IGNORECASE,
)
_BYLINE = re.compile(
    r"\W*(?:by|von|par|por|authors?|owner|version|v\d|rev\w*|issue|edition|draft|status|posted"
    r"|(?:first )?published|created|written|issued|dated?|[\w ]{1,20}:)|.*\d{4}",
    re.IGNORECASE,
)
_OTHER_DOCUMENTS = re.compile(
    r"^(?:#+ (?:[\d.]+ )?(?:references|related|see also|bibliography|sources|attachment)\b"
    r"|\W*(?:original|(?:begin )?forwarded) message)",
    re.IGNORECASE | re.MULTILINE,
)
_DATE_LINE = re.compile(
    r"(?:[^\W\d][^\d,:|]{1,24}, (?:den |le |a )?|le )??"
    rf"(?P<date>{_WEEKDAY}(?:(?:\d\d?\S{{0,2}} (?:of |de )?)?(?P<month>[^\W\d]+)[.,]? "
    r"(?:de |\d\d?\w{0,2},? )?\d{4}"
    r"|\d{4}-\d\d-\d\d|\d\d?[./-] ?\d\d?[./-] ?\d{4}|\d{4}年\d\d?月\d\d?日))\.?",
    re.IGNORECASE,
)
_GREETING = re.compile(
    r"(?:Dear|To whom|Hello|Sehr geehrte|Liebe|Madame|Monsieur|Ch[eè]r|Estimad|Gentil|Geachte)"
)
_OTHER_DAY = re.compile(r":$|\b(?:deadline|due|expir\w+|until|birth|next)\b", re.IGNORECASE)
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_TOP_CHARACTERS = 1500
_LETTERHEAD, _UNDER_TITLE = 25, 6  # lines


def parse_date(text: str) -> datetime.date | None:
    """The date that the text begins with; None for one like 01/02/2024, which could be two."""
    text = text.strip()
    for form in _FORMS:
        if found := form.match(text):
            month = int(found["m"]) if found["m"].isdecimal() else _MONTHS.get(found["m"].lower())
            return _date(int(found["y"]), month or 0, int(found["d"]))
    if found := _EITHER_WAY.match(text):
        first, second, year = map(int, found.groups())
        readings = {_date(year, first, second), _date(year, second, first)} - {None}
        return readings.pop() if len(readings) == 1 else None
    return None


def own_date(markdown: str, saved: datetime.date | None) -> datetime.date | None:
    """The date that the text gives itself, or else `saved` unless the text speaks against it."""
    labelled = [*_labelled(markdown)]
    stated = [text for _, text in labelled] or _date_lines(markdown)
    if date := _agreed(labelled or [(False, text) for text in stated]):
        return date
    # "Date: March 2019" names no day, but shows that a save in 2026 is not its date.
    years = {int(year[0]) for text in stated if (year := _YEAR.search(text[:24]))}
    return saved if saved and (not years or saved.year in years) else None


def labelled_date(markdown: str) -> datetime.date | None:
    """A date such as "Published 3 March 2026" near the top. That of a revision comes first."""
    return _agreed([*_labelled(markdown)])


def _agreed(stated: list[tuple[bool, str]]) -> datetime.date | None:
    """The latest revision, or else the first date."""
    dates = [(is_revision, date) for is_revision, text in stated if (date := parse_date(text))]
    revisions = [date for is_revision, date in dates if is_revision]
    return max(revisions) if revisions else next((date for _, date in dates), None)


def _labelled(markdown: str) -> Iterator[tuple[bool, str]]:
    """For each label that speaks of this document, whether it is of a revision and what follows."""
    top = _top(markdown)
    found = [label for label in _LABEL.finditer(top) if not _is_of_another(top, label)]
    stated = [(label["name"].lower(), top[label.end() : label.end() + 60]) for label in found]
    for label, (name, text) in zip(found, stated, strict=True):
        days = {parse_date(other) for same, other in stated if same == name} - {None}
        if len(days) < 2 or label["revised"]:  # else these are the entries of a log
            yield bool(label["revised"]), text.partition("\n")[0]


def _is_of_another(top: str, label: re.Match[str]) -> bool:
    """Whether the label is said of a document that is mentioned, or is a value in a table."""
    start = top.rfind("\n", 0, label.start("name")) + 1
    before = top[start : label.start("name")]
    after = top[label.end() :].partition("\n")[0]
    if before.startswith("|") and (before + after).count("|") > 5:
        return True
    above = top[:start].rstrip("\n").rpartition("\n")[2]
    if before.startswith(">") and top[:start].count("\n") > 4:
        return True  # quoted
    if _MENTION.search(before) or (above.endswith(":") and _MENTION.search(above)):
        return True
    if re.search(r"\d{4}, (?:the|an?|it|that|its)\b", after[:40]):
        return True  # "Published 3 May 2019, the old rule ..."
    if label["name"][0].islower() and not before.strip():  # a sentence wraps here
        return (
            top[start - 2 : start].strip() != "" and len(above.split()) > 5 and ":" not in label[0]
        )
    if not before.rstrip().endswith(tuple("(,;—–-")) or not re.search(r"\w", before):
        return False
    if re.match(r"\W*This (?:\w+ ){1,2}(?:was|is|has)\b", before):
        return False
    is_sentence = len(re.findall(r"\b[a-z]{2,}\b", before)) > 2 and not before.startswith("#")
    is_first_line = not top[:start].strip() or before.startswith("# ")
    return is_sentence or not (is_first_line or _BYLINE.match(before))


def _date_lines(markdown: str) -> list[str]:
    """A date that stands alone under the title, or above a letter's greeting."""
    lines = [line.strip() for line in _top(markdown).split("\n") if line.strip()][:_LETTERHEAD]
    greeting = next((at for at, line in enumerate(lines) if _GREETING.match(line)), None)
    found = []
    for at, line in enumerate(lines[:greeting]):
        is_prose = len(line) > 100 or (len(line.split()) > 5 and line.endswith("."))
        if is_prose and greeting is None:
            break
        is_value = at and _OTHER_DAY.search(lines[at - 1])
        alone = _DATE_LINE.fullmatch(line)
        if alone and not is_value and (not alone["month"] or alone["month"].lower() in _MONTHS):
            found.append((at, alone["date"]))
    is_placed = len(found) == 1 and (greeting is not None or found[0][0] < _UNDER_TITLE)
    return [found[0][1]] if is_placed else []


def _top(markdown: str) -> str:
    """The opening without emphasis, link targets and code, up to any list of other documents."""
    top = re.sub(
        r"(?s)```.*?(?:```|$)|[*_\\\[]|\](?:\([^()\s]*\))?", "", markdown[:_TOP_CHARACTERS]
    )
    return _OTHER_DOCUMENTS.split(top, maxsplit=1)[0]


def _date(year: int, month: int, day: int) -> datetime.date | None:
    try:
        return datetime.date(year, month, day) if 1500 <= year <= 2200 else None
    except ValueError:
        return None
