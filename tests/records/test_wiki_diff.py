import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.newsroom import block

from copydesk import UsageError
from copydesk.records.wiki_diff import Block, DeclaredConflict, WikiDiff, format_diff, parse_diff

MARKERS = ["WIKI_DIFF_START", "WIKI_DIFF_END", " \\WIKI_DIFF_END", "WIKI_DIFF_CONFLICTS"]
one_line = st.text(st.characters(codec="utf-8", exclude_characters="\r\n"), max_size=20)
lines = st.lists(one_line | st.sampled_from([*MARKERS, "```", "{}", '{"page": "p"}']), max_size=6)
pages = st.from_regex(r"p[a-zé]{0,5}(/p[a-z0-9]{0,5})?", fullmatch=True).filter(
    lambda page: "prn" not in page
)
blocks = st.builds(
    Block,
    action=st.sampled_from(["create", "upsert", "append"]),
    page=pages,
    title=st.none() | one_line,
    section=st.none() | one_line,
    mode=st.sampled_from(["append", "replace"]),
    base=st.none(),
    body=lines.map(lambda found: "\n".join(found).strip("\n")),
)
said = one_line.filter(bool)
conflicts = st.builds(DeclaredConflict, page=pages, existing=said, incoming=said)
diffs = st.builds(
    WikiDiff, st.lists(blocks, min_size=1, max_size=3), st.lists(conflicts, max_size=2)
)


@given(diffs, st.sampled_from(["\n", "\r\n"]))
def test_a_diff_survives_prose_fences_and_line_ends(diff, line_end):
    text = f"Here it is:\n```text\n{format_diff(diff)}```\nAnything else?"
    assert parse_diff(text.replace("\n", line_end)) == diff


@given(lines)
def test_any_text_is_either_a_diff_or_a_clear_error(found):
    try:
        diff = parse_diff("\n".join(found), "reply.txt")
    except UsageError as error:
        assert str(error).startswith("reply.txt")
    else:
        assert diff.blocks or diff.conflicts


def test_an_indented_block_loses_its_indent():
    text = "".join(f"    {line}\n" for line in block("- one\n  - two", page="p").splitlines())
    assert parse_diff(text).blocks[0].body == "- one\n  - two"


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (block("x", page="/etc/motd"), "inside wiki/"),
        (block("x", page="a/../../b"), "inside wiki/"),
        (block("x", page=".obsidian/app"), "inside wiki/"),
        (block("x", page="C:\\notes"), "every system"),
        (block("x", page="Schema.md"), "reserved"),
        (block("x", page="topics/LOG"), "reserved"),
        (block("x", page="p", action="drop"), "'create', 'upsert' or 'append'"),
        (block("x", page="p", sektion="S"), "did you mean 'section'"),
        (block("x", section="S"), "page is missing"),
        ("WIKI_DIFF_START\nno header\nWIKI_DIFF_END\n", "not valid JSON"),
        ('WIKI_DIFF_START\n{"page": "p"}\ncut off', "not closed"),
        ("WIKI_DIFF_END\n", "closes no block"),
    ],
)
def test_a_bad_block_is_named_with_its_line(bad, words):
    with pytest.raises(UsageError) as caught:
        parse_diff(block("fine", page="p") + bad)
    assert caught.value.line in (5, 6)
    assert words in str(caught.value)
