"""Whether Jira's bodies become Markdown in linear time, and with all their words.

    python benchmarks/jira_markup.py FOLDER

The folder holds JSONL files of tickets as Jira's REST API returns them, one to a line.
"""

import argparse
import json
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import unquote

from copydesk.sources.jira.adf import adf_to_markdown
from copydesk.sources.jira.wiki_markup import wiki_to_markdown

SIZE = 5_000  # characters of the smaller input
REPEATED = [
    *(
        "[",
        "{",
        "*",
        "!",
        "|",
        "\\",
        "`",
        "<a",
        "[a|",
        "{{a ",
        "{{\\{",
        "*a ",
        "_a ",
        "!a.b|",
        "](",
    ),
    *("[~a", "{color:", "{code}", "{quote}{panel}", "|a\n", "*a* ", "#* a\n", "a:\\[", "http://"),
]
# What is markup though it is spelled in letters, and the logins that names replace.
NOT_TEXT = re.compile(
    r"\{(?:code|noformat|quote|panel|color)(?::(?:title=|#?\w+\}))?|\[~[^\]]+\]"
    r"|^[ \t*#|]*(?:h[1-6]|bq)\.|\|(?:thumbnail|(?:width|height)=[^!]*)!|\|smart-link|mailto:",
    re.MULTILINE,
)
SAID_IN = ("text", "title", "alt", "url", "href")


def bodies(folder: Path) -> Iterator[object]:
    for path in sorted(folder.glob("*.jsonl")):
        for line in filter(str.strip, path.read_text(encoding="utf-8").split("\n")):
            fields = json.loads(line)["fields"]
            comments = (fields.get("comment") or {}).get("comments", [])
            yield from filter(None, [fields.get("description"), *(c["body"] for c in comments)])


def convert(body: object) -> str:
    return wiki_to_markdown(body, {}) if isinstance(body, str) else adf_to_markdown(body)


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]+", unquote(text)))


def said(value: object) -> Iterator[str]:
    if isinstance(value, list):
        for part in value:
            yield from said(part)
    elif isinstance(value, dict):
        for key, part in value.items():
            yield from [part] if key in SAID_IN and isinstance(part, str) else said(part)


def report_words(name: str, found: list[object]) -> None:
    """Distinct words of each body, since a link that repeats its address shows it once."""
    total, lost = 0, Counter[str]()
    for body in found:
        typed = words(NOT_TEXT.sub(" ", body) if isinstance(body, str) else " ".join(said(body)))
        total += len(typed)
        lost.update(typed.keys() - words(convert(body)).keys())
    each = sum(seconds(body) for body in found) / len(found)
    print(
        f"{name}: {len(found)} bodies, {1000 * each:.2f} ms each; {total - lost.total()} of "
        f"{total} words kept ({1 - lost.total() / total:.2%}); not found: {dict(lost)}"
    )


def seconds(body: object) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        convert(body)
        times.append(time.process_time() - start)
    return min(times)


def report_growth(name: str, make: Callable[[int], object]) -> None:
    small, large = seconds(make(1)), seconds(make(10))
    print(f"{name:28}{1000 * small:9.1f} ms{1000 * large:9.1f} ms{large / small:7.1f}x")


def nested(kind: str, depth: int) -> object:
    body: object = None
    for _ in range(depth):
        body = {"type": kind, "content": [{"type": "text", "text": "word"}, body]}
    return body


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    found = list(bodies(parser.parse_args().folder))
    if not found:
        parser.error("the folder holds no JSONL file of tickets with text")
    wiki = [body for body in found if isinstance(body, str)]
    adf = [body for body in found if not isinstance(body, str)]
    for name, some in (("wiki markup", wiki), ("ADF", adf)):
        if some:
            report_words(name, [*some])
    print(f"\n{'CPU time':28}{'input':>12}{'ten times':>12}{'ratio':>8}")
    if wiki:
        report_growth("recorded wiki markup", lambda times: "\n\n".join(wiki * times))
    if adf:
        report_growth("recorded ADF", lambda times: {"type": "doc", "content": adf * times})
    for unit in REPEATED:
        report_growth(repr(unit), lambda times, unit=unit: unit * (times * SIZE // len(unit)))
    for kind in ("blockquote", "bulletList", "table", "unknown"):
        report_growth(f"nested {kind}", lambda times, kind=kind: nested(kind, 1000 * times))


if __name__ == "__main__":
    main()
