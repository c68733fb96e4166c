"""A spreadsheet's day number as the date, time or duration that its format displays."""

import datetime
import re
from collections.abc import Sequence

_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_UNIT = re.compile(r"\[?(?:y+|m+|d+|h+|s+)\]?", re.IGNORECASE)
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_LAST_DAY = 2_957_000  # in the year 9995


def is_date(tokens: Sequence[str]) -> bool:
    """Whether a format has units of time, and no digits but for fractions of a second."""
    codes = "".join(token for token in tokens if not token.startswith('"'))
    return any(map(_UNIT.fullmatch, tokens)) and not re.search("[0#?]", re.sub(r"\.0+", "", codes))


def shown_date(days: float, tokens: Sequence[str], from_1904: bool) -> str | None:
    """None where the number is no date. A token that begins with a quote is literal text."""
    codes = [token if token.startswith('"') else token.lower() for token in tokens]
    has_day = any(code[0] in "yd" for code in codes)
    if abs(days) > _LAST_DAY or (days < 0 and has_day):
        return None
    places = min(codes.count("0"), 6)
    seconds = round(abs(days) * 86400, places)
    # Day 60 is 29 February 1900, which never was.
    epoch = (1904, 1, 1) if from_1904 else (1899, 12, 30 if days >= 60 else 31)
    moment = datetime.datetime(*epoch) + datetime.timedelta(seconds=seconds)
    minutes, decimals = _minute_places(codes), iter(f"{moment.microsecond:06}")
    is_twelve_hour = "am/pm" in codes or "a/p" in codes
    shown = ["-"] * (days < 0)
    for index, code in enumerate(codes):
        if code == "0":
            shown.append(next(decimals, "0"))
        elif code[0] == "[":
            shown.append(str(int(seconds // _SECONDS[code[1]])).zfill(len(code) - 2))
        elif code[0] in "hs" or index in minutes:
            shown.append(_clock(moment, code, is_twelve_hour))
        else:
            shown.append(_calendar(moment, code, tokens[index]))
    return "".join(shown)


def _minute_places(codes: list[str]) -> set[int]:
    """An "m" means minutes after hours or before seconds, and otherwise months."""
    units = [(i, code.strip("[]")[0]) for i, code in enumerate(codes) if _UNIT.fullmatch(code)]
    letters = f" {''.join(letter for _, letter in units)} "
    return {
        index
        for place, (index, _) in enumerate(units)
        if codes[index] in ("m", "mm") and (letters[place] == "h" or letters[place + 2] == "s")
    }


def _clock(moment: datetime.datetime, code: str, is_twelve_hour: bool) -> str:
    hour = (moment.hour % 12 or 12) if is_twelve_hour else moment.hour
    count = {"h": hour, "m": moment.minute, "s": moment.second}[code[0]]
    return str(count).zfill(min(len(code), 2))


def _calendar(moment: datetime.datetime, code: str, token: str) -> str:
    month, day = _MONTHS.split()[moment.month - 1], _DAYS.split()[moment.weekday()]
    length = len(code)
    match code[0]:
        case "y" | "e":
            return f"{moment.year % 100:02}" if code in ("y", "yy") else str(moment.year)
        case "m" if length > 2:
            return month[: {3: 3, 5: 1}.get(length)]
        case "m":
            return str(moment.month).zfill(length)
        case "d" | "a" if length > 2 and "/" not in code:
            return day[:3] if length == 3 else day
        case "d":
            return str(moment.day).zfill(length)
        case "a" if "/" in code:
            return token.upper().split("/")[moment.hour >= 12]
        case "g":  # a Japanese era, whose year is given in full instead
            return ""
    return token.removeprefix('"')
