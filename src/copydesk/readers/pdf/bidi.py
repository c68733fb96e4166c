"""Right-to-left text: from the order in which it stands to the order in which it is read."""

import re
import unicodedata

_LETTERS = "\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
_OTHER_LETTER = rf"[^\W\d_{_LETTERS}]"
_LEFT_TO_RIGHT = re.compile(_OTHER_LETTER)
_LEFTWARD_RUN = re.compile(rf"[{_LETTERS}](?:(?:[\W\d]|[{_LETTERS}])*[{_LETTERS}])?")
_RIGHTWARD_RUN = re.compile(
    rf"(?:\d+[-.])*\d*{_OTHER_LETTER}(?:[^{_LETTERS}]*[^\W_{_LETTERS}])?"
    r"|[$€£₪]?\d+(?:[-.,:/٫٬]\d+)*%?"
)
_ENDS_ON_THE_LEFT = re.compile(f"[.,:;!?،؛؟][{_LETTERS}]")
_PRESENTATION_FORMS = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]+")
_OPENING = re.compile(r"(?<!\S)[)\]](?=\w)")
_CLOSING = re.compile(r"(?<=\S)[(\[](?!\w)")
_MIRROR = str.maketrans("()[]", ")(][")


def is_right_to_left(text: str) -> bool:
    """Whether the text as a whole runs leftwards. Such text often quotes Latin names."""
    leftward = 0 if text.isascii() else len(RIGHT_TO_LEFT.findall(text))
    return leftward > 0 and 2 * leftward >= len(_LEFT_TO_RIGHT.findall(text))


def reordered(line: str) -> str:
    """A line in reading order from one as it stands, or the other way round."""
    if line.isascii() or not RIGHT_TO_LEFT.search(line):
        return line
    if is_right_to_left(line) or _ENDS_ON_THE_LEFT.match(line):
        line = _RIGHTWARD_RUN.sub(_reversed, line)[::-1]
        # Files disagree on whether a bracket is stored as it looks or as it is meant.
        line = _CLOSING.sub(_mirrored, _OPENING.sub(_mirrored, line))
    else:
        line = _LEFTWARD_RUN.sub(lambda run: _RIGHTWARD_RUN.sub(_reversed, run[0])[::-1], line)
    return _PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), line)


def _reversed(match: re.Match[str]) -> str:
    return match[0][::-1]


def _mirrored(match: re.Match[str]) -> str:
    return match[0].translate(_MIRROR)
