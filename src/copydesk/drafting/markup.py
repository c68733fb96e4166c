"""A source's inline Markdown: tidied so that it works on another page, or reduced to plain text."""

import html
import re
from collections.abc import Callable, Collection, Mapping, Sequence

from copydesk.prose.escaping import unescape_markdown
from copydesk.readers.raised import scripted

LINK = re.compile(
    r"\[(?P<label>(?:[^\[\]]|\[[^\[\]]*\]){0,400})\]"
    r"\(\s*<?(?P<target>(?:[^()\s<>]|\([^()\s]*\))*)>?(?:\s+\"[^\"]*\")?\s*\)"
)
CODE_SPAN = re.compile(r"(?<![\\`])(`{1,3})(?!`)((?:[^`\n]|\n(?!\s*\n)){1,500})\1(?!`)")
_HELD = re.compile("\x00(\\d+)\x00")
_REFERENCE = re.compile(r"\[((?:[^\[\]]){1,300})\](?:\[([^\[\]]*)\]|(?!\())")
_RAISED = re.compile(r"(?<=[\w)])<(su[pb])>([^<>]*)</\1>")
_POSITIONS = {"sup": "superscript", "sub": "subscript"}
_TIDYING = [
    (re.compile(pattern, re.DOTALL), replacement)
    for pattern, replacement in (
        (r"<!--.{0,5000}?-->|<summary>.{0,300}?</summary>|~~[^~]{1,1000}~~", ""),
        (r"\{\{[<%] *(?:rel)?ref +\"([^\"]*)\" *[>%]\}\}", r"\1"),  # Hugo's links
        (r"<%.{0,500}?%>|\{\{[<%].{0,300}?[>%]\}\}|\{%.{0,300}?%\}", ""),  # site generators
        (r"!\[[^\[\]]*\](?:\([^()]*\)|\[[^\[\]]*\])|\[\^[^\[\]]*\]|\[image: [^\[\]]*\]", ""),
        (r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]", r"\1"),
        (r"(?<![\\(])<(https?://[^<>\s]*)>", r"[\1](\1)"),
        (r"<a\s[^<>]*?href=\"([^\"]*)\"[^<>]*>(.{0,300}?)</a>", r"[\2](\1)"),
        (r"<(code|kbd|tt)>([^<>`]*)</\1>", r"`\2`"),
        (r"(?<!\\)</?(?:a|b|i|u|em|strong|span|sup|sub|p|div|img|details)(?:\s[^<>]*)?/?>", ""),
    )
]
_UNMARKING = [
    (re.compile(r"(?m)^[ \t>]+"), ""),
    (re.compile(r"(?<=[^\W\d]-)\n(?=[a-z])"), ""),
    (re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff\uff00-\uffef])"), ""),
    (re.compile(rf"(?<!\\){LINK.pattern}"), r"\g<label>"),
    (re.compile(r"<br ?/?>"), " "),
    (re.compile(r"(?<!\\)\*\*+"), ""),
    (re.compile(r"(?<![\w\\])([*_])(?=[^\s_])([^*_]{1,300})(?<=[^\s\\])\1(?!\w)"), r"\2"),
]


def outside_code(
    markdown: str, rewrite: Callable[[str], str], code_lines: Collection[int] = ()
) -> str:
    """Rewrite all but the code spans and the lines numbered in `code_lines`."""
    held: list[str] = []

    def hold(code: str) -> str:
        held.append(code)
        return f"\x00{len(held) - 1}\x00"

    lines = markdown.replace("\x00", "").split("\n")
    text = "\n".join(hold(line) if at in code_lines else line for at, line in enumerate(lines))
    text = rewrite(
        CODE_SPAN.sub(
            lambda span: (
                span[0] if "\x00" in span[0] else hold(re.sub(r"\s*\n[\s>]*", " ", span[0]))
            ),
            text,
        )
    )
    return _HELD.sub(lambda number: held[int(number[1])], text)


def tidy(lines: Sequence[str], code_lines: Collection[int], references: Mapping[str, str]) -> str:
    """Without pictures, tags and struck-out words, and with each link's target in place.

    `references` has the targets that the document defines elsewhere, by their upper-case label.
    """

    def inlined(link: re.Match[str]) -> str:
        target = references.get(" ".join((link[2] or link[1]).split()).upper())
        if target:
            return f"[{link[1]}]({target})"
        return link[1] if link[2] is not None and " " in link[0] else link[0]

    def rewrite(text: str) -> str:
        text = _RAISED.sub(lambda tag: scripted(tag[2], _POSITIONS[tag[1]]), text)
        for pattern, replacement in _TIDYING:
            text = pattern.sub(replacement, text)
        return re.sub(r"(?m)[ \t]+$", "", _REFERENCE.sub(inlined, text))

    return outside_code("\n".join(lines), rewrite, code_lines).strip("\n")


def plain(markdown: str) -> str:
    """Tidy Markdown as one line of text."""

    def rewrite(text: str) -> str:
        for pattern, replacement in _UNMARKING:
            text = pattern.sub(replacement, text)
        text = re.sub(r"(?<!\\)&#?\w+;", lambda entity: html.unescape(entity[0]), text)
        return unescape_markdown(text).replace("`", "'")

    return " ".join(
        CODE_SPAN.sub(r"\2", outside_code(markdown, rewrite)).replace("\xad", "").split()
    )
