"""Office equations on one line, as a person would type them: x=(-b±√(b^2-4ac))/(2a)."""

import re
from collections.abc import Callable

from copydesk.readers.office.package import Element, local

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_ATOM = re.compile(r"\d+(?:[.,]\d+)?|.[\u0300-\u036f\u20d0-\u20ff]*|\([^()]*\)")


def linear(element: Element | None) -> str:
    if element is None:
        return ""
    name = local(element)
    if name == "t":
        return str(element.text or "").replace("\u200b", "")
    if name.endswith("Pr") or name in ("del", "moveFrom"):
        return ""
    if form := _FORMS.get(name):
        return form(element)
    return "".join(map(linear, element))


def _part(element: Element, name: str) -> str:
    return linear(element.find(M + name)).strip()


def _grouped(element: Element, name: str) -> str:
    text = _part(element, name)
    return text if not text or _ATOM.fullmatch(text) else f"({text})"


def _option(element: Element, name: str, default: str) -> str:
    option = element.find(f"{element.tag}Pr/{M}{name}")
    return default if option is None else str(option.get(f"{M}val", ""))


def _scripts(element: Element) -> str:
    below, above = _grouped(element, "sub"), _grouped(element, "sup")
    return (below and f"_{below}") + (above and f"^{above}")


def _spaced(element: Element, text: str) -> str:
    """Set off from a letter or digit that follows, which would seem part of a power or divisor."""
    following = element.getnext()
    opening = "" if following is None else "".join(following.itertext()).lstrip()[:1]
    return text + " " * opening.isalnum()


def _scripted(element: Element) -> str:
    return _spaced(element, _part(element, "e") + _scripts(element))


def _fraction(element: Element) -> str:
    bar = "¦" if _option(element, "type", "bar") == "noBar" else "/"
    previous = element.getprevious()
    ending = "" if previous is None else "".join(previous.itertext()).rstrip()[-1:]
    fraction = _grouped(element, "num") + bar + _grouped(element, "den")
    return " " * ending.isalnum() + _spaced(element, fraction)


def _root(element: Element) -> str:
    if degree := _part(element, "deg"):
        return f"√[{degree}]({_part(element, 'e')})"
    return _spaced(element, f"√{_grouped(element, 'e')}")


def _joined(element: Element, name: str, separator: str) -> str:
    return separator.join(linear(each).strip() for each in element.iterfind(M + name))


def _delimited(element: Element) -> str:
    inside = _joined(element, "e", _option(element, "sepChr", "|"))
    return _option(element, "begChr", "(") + inside + _option(element, "endChr", ")")


_FORMS: dict[str, Callable[[Element], str]] = {
    "sSub": _scripted,
    "sSup": _scripted,
    "sSubSup": _scripted,
    "sPre": lambda e: f"{_scripts(e)} {_part(e, 'e')}",
    "f": _fraction,
    "rad": _root,
    "d": _delimited,
    "nary": lambda e: f"{_option(e, 'chr', '∫')}{_scripts(e)} {_part(e, 'e')}",
    "func": lambda e: f" {_part(e, 'fName')} {_grouped(e, 'e')}",
    "limLow": lambda e: f"{_part(e, 'e')}_{_grouped(e, 'lim')}",
    "limUpp": lambda e: f"{_part(e, 'e')}^{_grouped(e, 'lim')}",
    "acc": lambda e: _grouped(e, "e") + _option(e, "chr", "\u0302"),
    "bar": lambda e: _grouped(e, "e") + "\u0305",
    "groupChr": lambda e: _grouped(e, "e"),
    "m": lambda e: _joined(e, "mr", "; "),
    "mr": lambda e: _joined(e, "e", ", "),
    "eqArr": lambda e: _joined(e, "e", "; "),
    "oMathPara": lambda e: _joined(e, "oMath", "; "),
}
