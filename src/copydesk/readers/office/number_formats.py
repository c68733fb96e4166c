"""A spreadsheet's number as its format displays it."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from copydesk.readers.office.date_formats import is_date, shown_date

# Those that follow the computer's region are given as ISO dates, or without a currency.
BUILT_IN = {
    1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00",
    12: "# ?/?", 13: "# ??/??", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm", 32: "h:mm",
    33: "h:mm:ss", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0",
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)"),
    **dict.fromkeys((14, *range(27, 32), 34, 35, 36, *range(50, 59)), "yyyy-mm-dd"),
}  # fmt: skip

_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[-+]|y+|m+|d+|h+|s+|e+|g+|a{3,}|.',
    re.IGNORECASE | re.DOTALL,
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d+\.?\d*)\]")
_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_PLACES = frozenset("0#?")
_ROUNDING = Context(prec=700, rounding=ROUND_HALF_UP)
_LITERAL = '"'  # begins a token that is shown as it is


@dataclass(frozen=True)
class _Section:
    """One of a format's parts between semicolons."""

    tokens: tuple[str, ...]
    condition: tuple[str, float] | None
    is_date: bool


def displayed(stored: str | float, code: str, from_1904: bool = False) -> str:
    """What a cell shows. Stored text that is no number is given as it is."""
    try:
        number = float(stored)
    except ValueError:
        return str(stored)
    if code == "General" or not math.isfinite(number):
        return _general(number)
    section, needs_sign = _section(_sections(code), number)
    if section.is_date:
        date = shown_date(number, section.tokens, from_1904)
        return _general(number) if date is None else " ".join(date.split())
    text = " ".join(_number(abs(number), list(section.tokens)).split())
    if not text and number:
        return _general(number)  # hidden by its format, yet there
    return f"-{text}" if needs_sign and re.search("[1-9]", text) else text


def _general(number: float) -> str:
    text = f"{number + 0.0:.15g}"  # all the digits that a spreadsheet keeps
    return f"{Decimal(text):f}" if "e" in text and 1e-10 < abs(number) < 1e21 else text.upper()


@lru_cache(maxsize=1024)
def _sections(code: str) -> tuple[_Section, ...]:
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    sections: list[_Section] = []
    for part in parts[:3]:
        found = next(filter(None, map(_CONDITION.fullmatch, part)), None)
        tokens = tuple(filter(None, map(_normal, part)))
        if "@" not in tokens or not sections:
            condition = (found[1], float(found[2])) if found else None
            sections.append(_Section(tokens, condition, is_date(tokens)))
    return tuple(sections)


def _normal(token: str) -> str:
    """A token with literal text marked as such; "" for padding, colours and conditions."""
    if token[0] in '"\\':
        return _LITERAL + (token.strip('"') if token[0] == '"' else token[1:])
    if token.startswith("[$"):
        return _LITERAL + token[2:-1].partition("-")[0]
    if token[0] in "_*[" and not re.fullmatch(r"\[(?:h+|m+|s+)\]", token, re.IGNORECASE):
        return ""
    return token


def _section(sections: tuple[_Section, ...], number: float) -> tuple[_Section, bool]:
    """The section for a number, and whether a minus sign must be put before what it shows."""
    if any(section.condition for section in sections):
        met = (
            section
            for section in sections
            if not section.condition
            or _COMPARISONS[section.condition[0]](number, section.condition[1])
        )
        section = next(met, _Section(("General",), None, False))
    elif number < 0:
        section = sections[min(1, len(sections) - 1)]
    else:
        section = sections[2 if number == 0 and len(sections) > 2 else 0]
    # A format may mark a loss by colour alone, which text cannot show.
    has_sign = section is not sections[0] and any(
        _text(token).strip()[:1] in ("-", "−", "–", "(", "▲", "△", "▼") for token in section.tokens
    )
    return section, number < 0 and not has_sign


def _number(number: float, tokens: list[str]) -> str:
    if not _PLACES.intersection(tokens) or "@" in tokens:
        return "".join(
            _general(number) if token.lower() in ("general", "@") else _text(token)
            for token in tokens
        )
    exact = Decimal(f"{number:.15g}").scaleb(2 * tokens.count("%"))
    if "/" in tokens and (fraction := _fraction(exact, tokens)) is not None:
        return fraction
    for index, token in enumerate(tokens):
        if token.lower() in ("e+", "e-"):
            return _scientific(exact, tokens[:index], token, tokens[index + 1 :])
    return _fixed(exact, tokens)


def _fixed(number: Decimal, tokens: list[str]) -> str:
    last = max((i for i, token in enumerate(tokens) if token in _PLACES), default=0)
    point = tokens.index(".") if "." in tokens[: last + 2] else len(tokens)
    is_grouped = "," in tokens[: min(point, last)]
    for token in tokens[last + 1 :]:  # each comma after the digits stands for a thousand
        if token != ",":
            break
        number = number.scaleb(-3)
    before = [token for token in tokens[:point] if token != ","]
    after = [token for token in tokens[point + 1 :] if token != ","]
    whole, _, decimals = f"{_rounded(number, _count(after)):f}".partition(".")
    text = _whole(whole.lstrip("0"), before, is_grouped)
    return text + ("." if point < len(tokens) else "") + _decimals(decimals.rstrip("0"), after)


def _whole(digits: str, tokens: list[str], is_grouped: bool) -> str:
    places = [index for index, token in enumerate(tokens) if token in _PLACES]
    shown = ["" if token in _PLACES else _text(token) for token in tokens]
    if not places:
        return "".join(shown) + digits
    digits = digits.zfill(_count(tokens[tokens.index("0") :]) if "0" in tokens else 0)
    if is_grouped:
        digits = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", digits)
    else:
        for index in reversed(places[1:]):
            digits, shown[index] = digits[:-1], digits[-1:]
    shown[places[0]] = digits
    return "".join(shown)


def _decimals(digits: str, tokens: list[str]) -> str:
    rest = iter(digits)
    return "".join(
        next(rest, "0" if token == "0" else "") if token in _PLACES else _text(token)
        for token in tokens
    )


def _scientific(number: Decimal, mantissa: list[str], mark: str, power: list[str]) -> str:
    point = mantissa.index(".") if "." in mantissa else len(mantissa)
    step = max(_count(mantissa[:point]), 1)
    exponent = number.adjusted() // step * step if number else 0
    if _rounded(number.scaleb(-exponent), _count(mantissa[point:])) >= 10**step:
        exponent += step
    sign = "-" if exponent < 0 else mark[1].strip("-")
    shown = _whole(str(abs(exponent)), power, is_grouped=False)
    return f"{_fixed(number.scaleb(-exponent), mantissa)}{mark[0]}{sign}{shown}"


def _fraction(number: Decimal, tokens: list[str]) -> str | None:
    code = "".join(map(_text, tokens))
    form = re.fullmatch(r"([^0#?]*)([0#?,]+\s+)?[0#?]+\s*/\s*([1-9]\d*|[0#?]+)(.*)", code)
    if form is None:
        return None
    prefix, has_whole, below, suffix = form.groups()
    if below.isdigit() and int(below):
        denominator = int(below)
        numerator = int(_rounded(number * denominator, 0))
    else:
        nearest = Fraction(number).limit_denominator(10 ** len(below) - 1)
        numerator, denominator = nearest.as_integer_ratio()
    whole, numerator = divmod(numerator, denominator) if has_whole else (0, numerator)
    parts = [str(whole)] * bool(whole) + [f"{numerator}/{denominator}"] * bool(numerator)
    return f"{prefix}{' '.join(parts) or 0}{suffix}"


def _rounded(number: Decimal, places: int) -> Decimal:
    return _ROUNDING.quantize(number, Decimal(1).scaleb(-places))


def _count(tokens: list[str]) -> int:
    return sum(token in _PLACES for token in tokens)


def _text(token: str) -> str:
    return token.removeprefix(_LITERAL)
