"""Keeps examples/pages/, and the page that the README shows, as the example inbox makes them."""

import re
import shutil
from pathlib import Path

import pytest
from support.blocks import shown
from support.newsroom import Newsroom, by_name

ROOT = Path(__file__).parents[2]
GOLDEN = ROOT / "examples" / "pages"
README = ROOT / "README.md"

JUNK = {
    "summer-barbecue.txt",
    "office-chair-sale.html",
    "standby-generator-copy.docx",
    "OPS-220.md",
}
IN_README = re.compile(
    r"(?s)(<!-- examples/pages/(\S+)\.md\b.*?-->\n\n````markdown\n).*?(?=````\n)"
)
# When a page was written, and by which release.
VARYING = re.compile(r"(?m)^ +(?:- )?(?:at: '\d{4}-.*|by: copydesk/.*)\n")


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """After a person has admitted all but the junk, and let the newer side win the conflict."""
    room = Newsroom(tmp_path_factory.mktemp("larkfield").resolve())
    shutil.copy(ROOT / "examples" / "charter.yaml", room.root)
    report = room.propose(shutil.copytree(ROOT / "examples" / "inbox", room.root / "inbox"))
    proposed = {name: line.proposed_action for name, line in by_name(report).items()}
    assert {name for name, action in proposed.items() if action != "admit"} == JUNK
    assert room.review(report, proposed).failures == []
    (conflict,) = room.project.conflicts()
    room.project.resolve(conflict.id, "incoming")
    assert room.errors() == []
    assert str(room.folder) not in room.text()
    return room


@pytest.fixture(scope="module")
def pages(example):
    return {name: VARYING.sub("", text) for name, text in example.pages().items()}


def test_the_readme_shows_an_answer_that_it_gives(example):
    readme = README.read_text("utf-8")
    answer = example.project.ask(re.search(r'copydesk ask "(.+?)"', readme)[1])
    assert answer.answered and " ".join(answer.text.split()) in " ".join(readme.split())


def test_the_golden_pages_are_what_the_inbox_makes(pages, check_generated, request):
    if request.config.getoption("--regenerate"):
        shutil.rmtree(GOLDEN, ignore_errors=True)
        for name in pages:
            (GOLDEN / name).parent.mkdir(parents=True, exist_ok=True)
    else:
        kept = {path.relative_to(GOLDEN).as_posix()[:-3] for path in GOLDEN.rglob("*.md")}
        assert kept == set(pages), "Run this file with --regenerate, and read the diff."
    for name, text in pages.items():
        check_generated(GOLDEN / f"{name}.md", text)


def test_the_readme_shows_one_of_them(pages, check_generated):
    text, count = IN_README.subn(
        lambda found: f"{found[1]}{shown(pages[found[2]])}\n", README.read_text("utf-8")
    )
    assert count == 1
    check_generated(README, text)


def test_topic_pages_keep_the_commands_and_leave_out_the_chatter(pages):
    """What examples/README.md says must stay true, also after --regenerate."""
    topics = "\n".join(text for name, text in pages.items() if name.startswith("topics/"))
    assert "beacon filter wash --site mill-lane --filter F2 --air 3m --water 12m" in topics
    assert "by the outlet flow meter" in topics
    assert not any(words in topics for words in ("anyone else", "3am", "bump"))
    assert "Superseded by" in pages["sources/4-dose-chlorine-at-a-fixed-rate"].split("## Claims")[0]
