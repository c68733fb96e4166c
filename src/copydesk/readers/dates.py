"""A document's own date, as its text states it."""

import datetime
import re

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
    r"(?:^|[|·•(,;.—–]|\s\s|\s-\s)[\s>#-]{0,8}(?:"
    r"(?P<revised>(?:last\s)?(?:updated|revised|modified|reviewed|edited)|revision\sdate"
    r"|stand|aktualisiert|mis\sà\sjour|actualizado|更新日)"
    r"|(?:(?:publication|issue|release|report|document|meeting|effective)\s)?dated?"
    r"|date\s(?:of\s)?(?:issued?|publication|published)|(?:first\s)?published|posted|issued"
    r"|created|written|effective|datum|veröffentlicht|publié|fecha|publicado|data|日付|発行日|日期"
    r")(?:\s(?:on|am|le|el))?[\s:：|]{1,8}(?=\w)",
    re.IGNORECASE | re.MULTILINE,
)
_TOP_CHARACTERS = 1500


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


def labelled_date(markdown: str) -> datetime.date | None:
    """A date such as "Published 3 March 2026" near the top. That of a revision comes first."""
    top = re.sub(r"[*_\\]", "", markdown[:_TOP_CHARACTERS])
    labels = sorted(_LABEL.finditer(top), key=lambda label: not label["revised"])
    dates = (
        parse_date(top[label.end() :]) for label in labels if not _in_records(top, label.end())
    )
    return next(filter(None, dates), None)


def _in_records(text: str, at: int) -> bool:
    """Whether the place is in a wide table, where "issued" is a value and not a label."""
    line = text[text.rfind("\n", 0, at) + 1 :].partition("\n")[0]
    return line.startswith("|") and line.count("|") > 5


def _date(year: int, month: int, day: int) -> datetime.date | None:
    try:
        return datetime.date(year, month, day) if 1500 <= year <= 2200 else None
    except ValueError:
        return None
