import random
import re

import pytest
from support.rendered import comes_alive, shown, tokens

from copydesk.sources.jira.adf import adf_to_markdown


def node(kind, /, *content, **attrs):
    inside = [text(part) if isinstance(part, str) else part for part in content]
    return {"type": kind, "attrs": attrs, "content": inside}


def text(words, *marks):
    marks = [{"type": mark} if isinstance(mark, str) else mark for mark in marks]
    return {"type": "text", "text": words, "marks": marks}


def p(*content):
    return node("paragraph", *content)


def item(*content):
    return node("listItem", *content)


def row(*cells, kind="tableCell"):
    return node("tableRow", *(node(kind, p(c)) if isinstance(c, str) else c for c in cells))


LINK = node("link", href="https://x.test/a b")
INLINE = [
    ([text("a ", "strong"), text("b", "strong", "em"), " c"], "**a *b*** c"),
    ([text("a", "strike"), text(" ", "em"), text("x`y", "code")], "~~a~~ `` x`y ``"),
    ([text("a", "underline", node("textColor", color="#ff0000"), node("border", size=1))], "a"),
    ([text("ann", "strong"), "@mail.test"], "ann@mail.test"),
    (
        ["10", text("-3", node("subsup", type="sup")), " x", text("i", node("subsup", type="sub"))],
        "10⁻³ x_i",
    ),
    ([text("a ", LINK), text("b", LINK, "code")], "[a `b`](https://x.test/a%20b)"),
    ([text("a", node("link", href="https://x.test", title="Tip"))], "[a](https://x.test) (Tip)"),
    ([text("a", node("link", href="javascript:go()"))], "a (javascript:go())"),
    ([text("https://x.test", node("link", href="https://x.test"))], "https://x.test"),
    ([text("a", node("footnote", note="Since May", id="7"))], "a (Since May)"),
    ([text("a", "em"), node("hardBreak"), text("b", "em")], "*a*\n*b*"),
    (["cc", node("mention", id="7", text="@Ann Lee"), "'s"], "cc @Ann Lee's"),
    ([node("mention", id="7"), node("mention", text="@" + "5b" * 12)], "@someone @someone"),
    ([node("emoji", shortName=":ship:"), node("emoji", shortName=":x:", text="❌")], ":ship:❌"),
    ([node("status", text="BLOCKED", color="red")], "[BLOCKED]"),
    ([node("date", timestamp="86400000"), node("date", timestamp="soon")], "1970-01-02 soon"),
    ([node("inlineCard", url="https://x.test"), "is"], "https://x.test is"),
    ([node("inlineCard", data={"@type": "Page", "name": "Plan"})], "Plan"),
    ([node("mediaInline", id="7", alt="a.log")], "[attachment: a.log]"),
    ([node("placeholder", text="Steps")], "Steps"),
    ([node("inlineExtension", extensionKey="eta", parameters={"a": "May"})], "[macro: eta, May]"),
    (["a", node("sticker", "c", label="b", localId="7"), "d"], "a b c d"),
]
BLOCKS = [
    (node("heading", "A", node("hardBreak"), "B", level=2), "## A B"),
    (node("heading", "A", level=99), "###### A"),
    (node("codeBlock", "a\r\n```", language="c++"), "````c++\na\n```\n````"),
    (node("codeBlock", "a", language="`\n<b>"), "```\na\n```"),
    (node("blockquote", p("a"), node("rule"), p("b")), "> a\n>\n> ***\n>\n> b"),
    (node("panel", p("a"), panelType="warning"), "> **Warning**\n>\n> a"),
    (node("expand", node("nestedExpand", p("c"), title="B"), title="A"), "**A**\n\n**B**\n\nc"),
    (
        node("orderedList", item(p("a"), node("bulletList", item(p("b")))), item(p("c")), order=9),
        "9. a\n   - b\n10. c",
    ),
    (
        node(
            "taskList",
            node("taskItem", "a", state="DONE"),
            node("taskList", node("blockTaskItem", p("b"), state="TODO")),
        ),
        "- [x] a\n  - [ ] b",
    ),
    (node("decisionList", node("decisionItem", "Ship", state="DECIDED")), "- Decision: Ship"),
    (node("layoutSection", *(node("layoutColumn", p(c), width=50) for c in "ab")), "a\n\nb"),
    (
        node("mediaSingle", node("media", type="external", url="u.png"), node("caption", "Dial")),
        "[image: u.png]\n\nDial",
    ),
    (node("mediaGroup", node("media", type="file", id="7")), "[attachment]"),
    (node("embedCard", url="https://x.test", layout="wide"), "https://x.test"),
    (node("blockCard", datasource={"id": "7", "parameters": {"jql": "a = 1"}}), "a = 1"),
    (node("bodiedExtension", p("b"), extensionKey="box", text="a"), "[macro: box, a]\n\nb"),
    (node("extension", parameters={"by": node("mention", id="7")}), "[macro: @someone]"),
    (node("syncBlock", resourceId="7"), "[synced block]"),
    (node("bodiedSyncBlock", p("a"), resourceId="7"), "a"),
    (node("poll", p("c"), question="a", options=[{"id": "7", "label": "b"}]), "a b\n\nc"),
    (
        node(
            "table",
            row("A", "B", "C", kind="tableHeader"),
            row(node("tableCell", p("a|b"), p("c"), rowspan=2, colspan=2), "d"),
            row(node("tableCell", node("orderedList", item(p("e"))), node("codeBlock", "f\ng"))),
        ),
        "| A | B | C |\n| --- | --- | --- |\n| a\\|b c |  | d |\n| a\\|b c |  | 1. e `f g` |",
    ),
    (node("table", row("a")), "|  |\n| --- |\n| a |"),
]


@pytest.mark.parametrize(
    ("content", "markdown"), [*(([p(*c)], m) for c, m in INLINE), *(([b], m) for b, m in BLOCKS)]
)
def test_nodes_become_markdown(content, markdown):
    assert adf_to_markdown(node("doc", *content)) == markdown


@pytest.mark.parametrize(
    ("body", "markdown"),
    [
        (None, ""),
        ({}, ""),
        ("plain", "plain"),
        ([None, p("a"), [p("b")]], "a\n\nb"),
        ({"type": ["x"], "content": {"text": 7, "marks": 3}}, "7"),
        ({"type": "heading", "attrs": None, "content": "a"}, "# a"),
        ({"type": "future", "body": {"words": "a"}}, "a"),
        (node("bulletList", "a", p("b")), "- a\n- b"),
        (node("date", timestamp="9" * 30), "9" * 30),
        (p("a\x1b[2J\ud800"), "a\ufffd[2J\ufffd"),
    ],
)
def test_malformed_bodies_keep_their_text(body, markdown):
    assert adf_to_markdown(body) == markdown


@pytest.mark.parametrize("kind", ["blockquote", "bulletList", "table", "paragraph", "future"])
def test_very_deep_nesting_keeps_its_text(kind):
    body = p("core")
    for _ in range(3000):
        body = node(kind, p("w"), body)
    assert re.findall(r"\w+", shown(adf_to_markdown(body))) == ["w"] * 3000 + ["core"]


SIGNS = [
    *"*_~`[]()<>!#&;:|-+=\\\n\t  ab1.é中",
    "<b>",
    "&lt;",
    "```",
    "~~",
    "1. ",
    "](",
    "]:",
    "---",
]


def noise(chance):
    return "".join(chance.choices(SIGNS, k=chance.randint(0, 8)))


def bare(words):
    """Typed backticks may become code."""
    return re.sub(r"[\s`]", "", words)


@pytest.mark.parametrize("seed", range(3))
def test_any_text_shows_as_typed(seed):
    chance = random.Random(seed)
    for _ in range(600):
        parts = [text(noise(chance), *["code"] * (chance.random() < 0.2)) for _ in range(3)]
        markdown = adf_to_markdown(p(*parts))
        assert bare(shown(markdown)) == bare("".join(part["text"] for part in parts)), parts
        assert not {"heading_open", "fence", "em_open"} & {t.type for t in tokens(markdown)}


KINDS = [
    *("paragraph", "heading", "codeBlock", "blockquote", "panel", "expand", "rule", "future", None),
    *("bulletList", "orderedList", "listItem", "taskList", "taskItem", "decisionItem", "mention"),
    *("table", "tableRow", "tableCell", "tableHeader", "media", "extension", "hardBreak", "text"),
]
JUNK = [None, True, -1, 2.5, float("inf"), "", "<b>", [], {}, [None], {"type": {}}]


def random_node(chance, words, depth=0):
    if depth == 5 or chance.random() < 0.4:
        words.append(f"w{len(words)}x")
        marks = chance.sample(["strong", "em", "strike", "code", LINK, None], chance.randint(0, 2))
        return text(noise(chance) + words[-1] + noise(chance), *marks)
    content = [random_node(chance, words, depth + 1) for _ in range(chance.randint(0, 4))]
    attrs = {name: chance.choice(JUNK) for name in ("level", "order", "colspan", "text", "title")}
    return {
        "type": chance.choice(KINDS),
        "attrs": chance.choice([attrs, attrs, chance.choice(JUNK)]),
        "content": [*content, chance.choice(JUNK)],
    }


@pytest.mark.parametrize("seed", range(3))
def test_no_word_is_lost_and_nothing_comes_alive(seed):
    chance = random.Random(seed)
    for _ in range(200):
        words = []
        markdown = adf_to_markdown(random_node(chance, words))
        assert re.findall(r"w\d+x", shown(markdown)) == words, markdown
        assert not comes_alive(markdown), markdown
