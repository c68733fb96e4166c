"""The numbers and dates of a statement, each with the range of values that it allows."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from copydesk.prose.patterns import when_needed
from copydesk.prose.words import STOP_WORDS, UNSPACED, stem, words

_MONTHS = "January February March April May June July August September October November December"
MONTHS = _MONTHS.split()
_MONTH = rf"(?-i:(?:{'|'.join(MONTHS)}|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\.?))(?!\w)"
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELLED = {word: value for value, word in enumerate(_SMALL.split())}
_SPELLED |= {word: 20 + 10 * place for place, word in enumerate(_TENS.split())}
_SCALES = {"dozen": 12, "hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_SCALES |= {"万": 1e4, "亿": 1e8, "億": 1e8}
_DAY = 86_400
_MEASURES: dict[str, dict[str, float]] = {
    "time": {
        "ms millisecond": 0.001,
        "s sec second 秒": 1,
        "min minute": 60,
        "h hr hour hourly": 3600,
        "day daily night nightly 天": _DAY,
        "week weekly 周": 7 * _DAY,
        "month monthly": 30.4 * _DAY,
        "quarter quarterly": 91.3 * _DAY,
        "year yearly annually": 365 * _DAY,
    },
    "length": {"mm millimetre millimeter": 0.001, "cm": 0.01, "m metre meter": 1, "km": 1000},
    "mass": {"mg": 0.001, "g gram": 1, "kg kilogram": 1000, "tonne": 1e6},
    "volume": {"ml": 0.001, "l litre liter": 1},
    "data": {"kb": 1e3, "mb megabyte": 1e6, "gb gigabyte": 1e9, "tb terabyte": 1e12},
    "share": {"% percent": 1},
    "temperature": {"°c ° degree": 1},
}
_UNITS = {
    name: (measure, factor)
    for measure, units in _MEASURES.items()
    for names, factor in units.items()
    for name in names.split()
}

_DIGITS = (
    r"\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d{1,3}(?:\.\d{3})+,\d+|\d{1,3}(?:\.\d{3}){2,}"
    r"|\d+(?:[.,]\d+)?|(?<![.\w])\.\d+"
)
_WORDS = (
    rf"(?:(?:{'|'.join(_TENS.split())})[- ](?:{'|'.join(_SMALL.split()[1:10])})"
    rf"|{'|'.join(_SPELLED)})\b"
)
_PERIOD = "hour|day|night|week|month|quarter|year"
_FIGURE = when_needed(
    rf"""(?<![^\W{UNSPACED}])(?<![A-Za-z\d][-.])
    (?:(?:(?P<over>(?:more|greater|higher|longer)\ than|over|above|after|exceed(?:s|ed|ing)?)
        |(?P<under>(?:less|fewer|lower|shorter)\ than|under|below|before|prior\ to|earlier\ than)
        |(?P<least>at\ least|not?\ (?:less|fewer)\ than|a\ minimum\ of)
        |(?P<most>at\ most|up\ to|within|not?\ more\ than|(?:not|never)\ exceed|a\ maximum\ of)
        |(?P<between>between)
        |(?P<about>about|around|approximately|roughly|nearly|almost|some)
    )\ (?:the\ year\ )?)?
    (?:(?P<date>\d{{4}}-\d\d-\d\d(?!\d)|\d{{4}}年(?:\d\d?月(?:\d\d?日)?)?
        |\d\d?(?:st|nd|rd|th)?\ (?:of\ )?{_MONTH}(?:\ ?,?\ \d{{4}}(?!\d))?
        |{_MONTH}\ (?:\d\d?(?:st|nd|rd|th)?\b(?:\ ?,?\ \d{{4}}(?!\d))?|(?:,\ |of\ )?\d{{4}}(?!\d))
        |(?<=in\ ){_MONTH})
      |(?P<clock>\d\d?:\d\d)(?![\d:])
      |(?P<period>(?<=every\ )(?:{_PERIOD})|(?:hour|dai|night|week|month|quarter|year|annual)ly)\b
      |(?P<currency>[$€£¥]\ ?)?(?P<sign>[-−](?=\d))?(?P<number>(?>{_DIGITS})|{_WORDS})
        (?:(?:[-–]|\ to\ |(?(between)\ and\ |(?!)))(?P<upper>(?>{_DIGITS})))?(?![.-]\d)
        (?:\ ?(?P<scale>{"|".join(_SCALES)}))?
        (?P<ordinal>st|nd|rd|th)?
        (?:(?P<gap>[-\ ]?)(?=(?P<unit>%|°\ ?[CF]?|[{UNSPACED}]|[^\W\d_{UNSPACED}]++(?![\d]))))?
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")
# A figure without a digit has one of these.
_REGULARLY = "every hourly daily nightly weekly monthly quarterly yearly annually"
_FIGURE_WORDS = {
    *_SPELLED,
    *words(f"{_REGULARLY} {_MONTHS} sept"),
    *(m[:3] for m in words(_MONTHS)),
}
_BOUNDS = ("over", "under", "least", "most", "about")
_YEAR = re.compile(r"1[5-9]\d\d|20\d\d")


@dataclass(frozen=True)
class Figure:
    text: str
    start: int
    end: int
    kind: Literal["amount", "date", "ordinal"]
    low: float  # a date is the number YYYYMMDD, with 0 for a year that is not given
    high: float
    unit: str = ""  # a measure such as "time", or the stem of what is counted
    factor: float = 1  # the size of the unit as written, in the measure's own
    bound: str = ""  # one of _BOUNDS

    @property
    def value(self) -> tuple[str, float, float, str, str]:
        """Equal for two ways of writing the same figure."""
        return self.kind, self.low * self.factor, self.high * self.factor, self.unit, self.bound

    @property
    def is_measured(self) -> bool:
        return self.unit in _MEASURES or self.unit in ("$", "€", "£", "¥", "clock")

    def excludes(self, other: "Figure") -> bool:
        """Whether no value fits both."""
        (low, high), (other_low, other_high) = self._range(other), other._range(self)
        slack = 1 if self.factor == other.factor else 1.04  # 90 days are three months
        return low > other_high * slack or other_low > high * slack

    def implies(self, other: "Figure") -> bool:
        """Whether every value that fits this one fits the other."""
        (low, high), (other_low, other_high) = self._range(other), other._range(self)
        slack = 1 if self.factor == other.factor else 1.04
        return other_low <= low * slack and high <= other_high * slack

    def _range(self, other: "Figure") -> tuple[float, float]:
        low, high = self.low * self.factor, self.high * self.factor
        if self.kind == "date" and other.low < 10_000:
            low, high = low % 10_000, high % 10_000
        if self.bound == "about" and self.kind == "amount":
            return low - abs(low) / 20, high + abs(high) / 20
        return {
            "over": (math.nextafter(high, math.inf), math.inf),
            "under": (-math.inf, math.nextafter(low, -math.inf)),
            "least": (low, math.inf),
            "most": (-math.inf, high),
        }.get(self.bound, (low, high))


def figures(text: str) -> Iterator[Figure]:
    """The figures in order. Digits inside a name, as in `mw-2` or `W1X`, are none."""
    if text.isascii() and not _DIGIT.search(text) and _FIGURE_WORDS.isdisjoint(words(text)):
        return  # as most do, and the pattern is slow to find that out
    done = 0
    for match in _FIGURE().finditer(text):
        if match.start() >= done and (figure := _figure(match)):
            done = figure.end
            yield figure


def _figure(match: re.Match[str]) -> Figure | None:
    bound = next((name for name in _BOUNDS if match[name]), "")
    place = match[0], match.start(), match.end()
    if match["date"]:
        return Figure(*place, "date", *_days(match["date"]), bound=bound)
    if match["clock"]:
        minutes = int(match["clock"][:-3]) * 60 + int(match["clock"][-2:])
        return Figure(*place, "amount", minutes, minutes, "clock", bound=bound)
    if match["period"]:
        return Figure(*place, "amount", 1, 1, *_UNITS[match["period"].lower()])
    return _amount(match, bound)


def _amount(match: re.Match[str], bound: str) -> Figure | None:
    word = (match["unit"] or "").lower().replace(" ", "")
    measure = _UNITS.get(word) or _UNITS.get(word.removesuffix("s"))
    is_glued = word.isascii() and word.isalpha() and not match["gap"]
    if not measure and (is_glued or match["number"].lower() == "one"):
        return None
    text, end = match[0].rstrip(" -"), match.end()
    scale = _SCALES.get((match["scale"] or "").lower(), 1)
    low = _number(match["number"]) * scale * (-1 if match["sign"] else 1)
    high = max(low, _number(match["upper"]) * scale) if match["upper"] else low
    if match["ordinal"]:
        return Figure(text, match.start(), end, "ordinal", low, high)
    is_count = word.endswith("s") and word not in STOP_WORDS
    if _YEAR.fullmatch(match["number"]) and not (measure or is_count or match["currency"]):
        days = low * 10_000, high * 10_000 + 1231
        return Figure(text, match.start(), end, "date", *days, bound=bound)
    if match["currency"]:
        unit, factor = match["currency"].strip(), 1.0
    elif measure:
        (unit, factor), end = measure, match.end("unit")
    else:
        unit, factor = "" if word in STOP_WORDS or word == "every" else stem(word), 1.0
    if measure or is_count:
        text = match[0] + match["unit"]
    bound = "" if match["over"] == "after" or match["under"] == "before" else bound
    return Figure(text, match.start(), end, "amount", low, high, unit, factor, bound)


def _number(written: str) -> float:
    if written[0].isalpha():
        return sum(_SPELLED.get(word, 0) for word in re.split("[- ]", written.casefold()))
    if re.fullmatch(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?", written):
        return float(written.replace(",", ""))
    if written.count(".") > 1 or "," in written:
        written = written.replace(".", "")
    return float(written.replace(",", ".") if written.count(",") < 2 else written.replace(",", ""))


def _days(written: str) -> tuple[int, int]:
    """The first and the last day that a date may mean."""
    numbers = [int(digits) for digits in re.findall(r"\d+", written)]
    month = next((n for n, name in enumerate(MONTHS, 1) if name[:3] in written), 0)
    if month:
        year = next((number for number in numbers if number > 99), 0)
        day = next((number for number in numbers if number <= 99), 0)
    else:
        year, month, day = [*numbers, 0, 0][:3]
    first = year * 10_000 + month * 100 + day
    return first, first + (0 if day else 31 if month else 1231)
