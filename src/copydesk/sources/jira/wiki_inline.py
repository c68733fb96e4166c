"""The inside of a line of Jira's wiki markup: effects, links, mentions and images.

Every pattern here gives up at the next place where it could start again, which keeps the time
linear however many brackets are left open.
"""

import html
import html.entities
import re
from collections.abc import Mapping
from dataclasses import dataclass

from copydesk.sources.jira.spans import Span, placeholder

ESCAPE = r"\\[-*_+^~?{}\[\]!|#()&@]"
MONOSPACE = r"\{\{(?:\{\}(?!\}\}))?+(?P<code>(?:(?!\{\{).)+?)\}\}(?!\})"
BRACKETS = r"(?<![^\\]\\)(?<!\\\\\\)\[(?:\\.|[^\[\]\n\\]|\[[^\[\]\n]*+\])++\]"
IMAGE = (
    r"!(?P<file>https?://[^\s!|]++|[^\s!|][^!|\n]*\.[A-Za-z][A-Za-z0-9]{1,4}(?: \([\w-]+\))?)"
    r"(?:\|(?P<options>[^!|\n]*+))?!"
)
_TOKEN = re.compile(
    r"(?P<path>(?<![\w\\])(?:[A-Za-z]:|\\\\[\w.$-]++)\\(?:[^\s|{}\[\]]*[\w\\])?)"
    r"|(?P<newline>(?<!\\)\\\\(?![^\s\\]*+\\))"
    rf"|(?P<escape>{ESCAPE})"
    r"|(?P<entity>&#?\w{1,10};)"
    r"|(?P<unseen>\{color(?::[^{}\n]*+)?\}|\{anchor:[^{}\n]*+\})"
    r"|(?P<forced>\{(?:[-*_+^~]|\?\?)\})"
    rf"|(?P<monospace>{MONOSPACE})|(?P<brackets>{BRACKETS})|(?P<image>{IMAGE})"
    r"|(?P<address>\b(?:https?|ftp|file)://[^\s\\<>\[\]{}|]*[^\W_])"
    r"|(?P<effect>\?\?(?!\?)|\*\*|[-*_+^~])"
)
_EFFECTS = {
    **dict.fromkeys(("*", "**"), "strong"),
    **dict.fromkeys(("_", "??"), "em"),
    **{"-": "strike", "^": "sup", "~": "sub", "+": ""},  # Markdown has no underlining
}
_PICTURE = re.compile(r"://|\.(?:png|jpe?g|gif|svg|bmp|webp)$", re.IGNORECASE)
_GLOB = re.compile(r"\*+(?:/|\.[a-z*])")
_ADDRESS = re.compile(r"(?:[A-Za-z][\w+.-]*+://|mailto:|file:)\S")
_LOCAL_TARGET = re.compile(r"(?:[#/]|www\.)\S+|[A-Z][A-Z0-9_]+-\d+")
_MENTION = re.compile(r"\[~([^\[\]\n]++)\]")
_CARD_STYLES = ("smart-link", "smart-card", "smart-embed")
_DESCRIPTION = re.compile(r'\b(?:alt|title)=(?:"([^"]*)"|([^,]*))')
# After these, a sign belongs to a path, a pattern, an option or an address.
_BINDS_LEFT = frozenset("/\\.=$@%&#<-*_+^~")
_BINDS_RIGHT = re.compile(r"[^\W_]|[/@=]|\.\w|\\(?!\\)|_+[^\W_]")


@dataclass
class _Sign:
    """Text, unless it finds a partner: then it switches an effect on or off."""

    typed: str
    effect: str
    is_paired: bool = False


def wiki_spans(text: str, names: Mapping[str, str]) -> list[Span]:
    spans: list[Span] = []
    for line in text.split("\n"):
        spans += [*_Line(line, names).spans(), Span("\n")]
    return spans[:-1]


def without_logins(code: str, names: Mapping[str, str]) -> str:
    """Code with the mentions that cannot be code, as `rows[~mask]` can, turned into names."""

    def named(found: re.Match[str]) -> str:
        user = found[1].lower()
        is_user = user in names or user.startswith("accountid:")
        return _mention(user, names) if is_user else found[0]

    return _MENTION.sub(named, code)


def is_link(brackets: str) -> bool:
    return _link_parts(brackets) is not None


def _mention(user: str, names: Mapping[str, str]) -> str:
    key = re.sub(r"\\(?=\W|_)", "", user).strip().lower().removeprefix("accountid:")
    return f"@{names.get(key) or 'someone'}"


def _with_names(text: str, names: Mapping[str, str]) -> str:
    return _MENTION.sub(lambda found: _mention(found[1], names), text)


def _link_parts(brackets: str) -> tuple[str, str, str] | None:
    """Label, target and tooltip; None for brackets that are only text, such as "[INFO]"."""
    parts = re.split(r"(?<!\\)\|", brackets[1:-1])
    for at in [*range(1, len(parts)), 0]:
        target = parts[at].strip()
        if (
            (_ADDRESS.match(target) and (at or " " not in target))
            or re.fullmatch(r"~[^\[\]]+|\^[^\[\]]+\.\w+", target)
            or (at == 1 and _LOCAL_TARGET.fullmatch(target))
        ):
            tips = (tip for tip in parts[at + 1 :] if tip not in _CARD_STYLES)
            return "|".join(parts[:at]).strip(), target, " ".join(tips)
    return None


def _unescaped(text: str) -> str:
    return re.sub(ESCAPE, lambda found: found[0][1], text)


class _Line:
    def __init__(self, text: str, names: Mapping[str, str], within: tuple[str, ...] = ()) -> None:
        self._text = text
        self._names = names
        self._within = within  # the kinds of token that this text is the inside of
        self._parts: list[Span | _Sign] = []
        self._open: dict[str, _Sign] = {}
        self._opened_at = -1  # where the last sign that could open an effect ended

    def spans(self) -> list[Span]:
        done = 0
        while found := _TOKEN.search(self._text, done):
            self._parts.append(Span(self._text[done : found.start()]))
            done = found.end()
            if found.lastgroup in ("effect", "forced"):
                self._sign(found)
            elif found.lastgroup not in self._within and (read := self._read(found)) is not None:
                self._parts += read
            else:
                self._parts.append(Span(found[0][0]))
                done = found.start() + 1
        self._parts.append(Span(self._text[done:]))
        return self._styled()

    def _styled(self) -> list[Span]:
        spans: list[Span] = []
        effects: set[str] = set()
        styles: frozenset[str] = frozenset()
        for part in self._parts:
            if isinstance(part, Span):
                spans.append(part._replace(styles=part.styles | styles) if styles else part)
            elif part.is_paired:
                effects ^= {part.effect}
                styles = frozenset(filter(None, map(_EFFECTS.get, effects)))
            else:
                spans.append(Span(part.typed, styles))
        return [span for span in spans if span.text]

    def _sign(self, found: re.Match[str]) -> None:
        sign = _Sign(found[0], found[0].strip("{}"))
        self._parts.append(sign)
        is_forced = found.lastgroup == "forced"
        if not is_forced and "monospace" in self._within:
            return
        if sign.effect in self._open and (is_forced or self._can_close(found)):
            sign.is_paired = self._open.pop(sign.effect).is_paired = True
        elif is_forced or self._can_open(found):
            self._open[sign.effect] = sign
            self._opened_at = found.end()

    def _neighbours(self, found: re.Match[str]) -> tuple[str, str]:
        start, end = found.span()
        return self._text[start - 1] if start else " ", self._text[end : end + 1] or " "

    def _can_open(self, found: re.Match[str]) -> bool:
        left, right = self._neighbours(found)
        if left.isalnum() or right.isspace() or found[0][0] in (left, right):
            return False
        if _GLOB.match(self._text, found.start()):
            return False
        if left in _BINDS_LEFT and found.start() != self._opened_at:
            return self._text.endswith("\\\\", 0, found.start())
        return found[0] in ("*", "**", "_", "??") or right.isalnum() or right in "*_{[(\"'"

    def _can_close(self, found: re.Match[str]) -> bool:
        left, right = self._neighbours(found)
        is_doubled = found[0] != "??" and found[0][0] in (left, right)
        return not (left.isspace() or is_doubled or _BINDS_RIGHT.match(self._text, found.end()))

    def _read(self, found: re.Match[str]) -> list[Span] | None:
        match found.lastgroup:
            case "newline":
                is_last = found.end() == len(self._text)  # the line's own end follows
                return [Span("\\\\" if "monospace" in self._within else "" if is_last else "\n")]
            case "escape":
                return [Span(found[0][1])]
            case "entity":
                is_whole = found[0][1] == "#" or found[0][1:] in html.entities.html5
                return [Span(html.unescape(found[0]) if is_whole else found[0])]
            case "unseen":
                return []
            case "monospace":
                inner = self._inside(found["code"].removesuffix("{}") or "{}", "monospace")
                return [span._replace(styles=span.styles | {"code"}) for span in inner]
            case "brackets":
                parts = _link_parts(found[0])
                return self._link(*parts) if parts else None
            case "image":
                return self._image(found)
        return [Span(found[0])]

    def _inside(self, text: str, kind: str) -> list[Span]:
        return _Line(text, self._names, (*self._within, kind)).spans()

    def _image(self, found: re.Match[str]) -> list[Span] | None:
        if self._neighbours(found)[0].isalnum() and not _PICTURE.search(found["file"]):
            return None  # "Done!See notes.txt!"
        options = found["options"] or ""
        said = [quoted or bare for quoted, bare in _DESCRIPTION.findall(options)]
        rest = _DESCRIPTION.sub("", options).split(",")
        said += (part for part in rest if "=" not in part and part.strip() != "thumbnail")
        details = (_with_names(part.strip(), self._names) for part in (found["file"], *said))
        return [placeholder("image", *map(_unescaped, details))]

    def _link(self, label: str, target: str, tip: str) -> list[Span]:
        if label.lstrip("~@").lower() == target.lstrip("~").lower():
            label = ""  # it repeats the address, or the login
        spans = self._inside(_with_names(label, self._names), "brackets")
        is_user, is_file, target = target[0] == "~", target[0] == "^", _unescaped(target)
        if is_user:
            name = _mention(target[1:], self._names)
            spans.append(Span(f" ({name})" if spans else name, stands_apart=True))
        elif is_file:
            spans.append(placeholder("attachment", target[1:]))
        else:
            shown = spans or [Span(target.removeprefix("mailto:"))]
            spans = [span._replace(target=target) for span in shown]
        if tip.strip():
            spans.append(Span(f" ({_with_names(tip, self._names)})"))
        return spans
