"""Git, sync tools and Obsidian are not editors."""

import shutil

import pytest
from support.newsroom import Newsroom

DOME = "topics/dome"
GREASE = "The rail takes lithium grease before every winter season."
PAINT = "The slit doors get white paint after the spring storms."
BOLTS = "The ring gear hangs on forty steel bolts."


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    room = Newsroom(tmp_path_factory.mktemp("prepared").resolve())
    room.admit_lines("rail.md", "Rail upkeep", [GREASE])
    room.commit()
    return room


@pytest.fixture
def room(prepared, tmp_path):
    return prepared.copy_to(tmp_path)


def comes_back(room):
    """Whether a new version of the source puts the second claim on the page."""
    room.project.status()
    room.admit_lines("rail.md", "Rail upkeep", [GREASE, PAINT, BOLTS])
    return PAINT in room.pages()[DOME]


def delete_paint(room):
    (line,) = (line for line in room.pages()[DOME].split("\n") if PAINT in line)
    room.edit(DOME, f"{line}\n", "")


@pytest.mark.parametrize(
    "commands",
    [
        ["commit -am second", "revert --no-edit HEAD"],
        ["stash"],
        ["checkout -- wiki/topics"],
        ["commit -am second", "reset --hard HEAD~1"],
    ],
)
def test_going_back_with_git_bans_no_claim(room, commands):
    room.admit_lines("rail.md", "Rail upkeep", [GREASE, PAINT])
    for command in commands:
        room.git(*command.split())
    assert PAINT not in room.pages()[DOME]
    assert comes_back(room)


def test_a_deletion_holds_through_a_stash_and_back(room):
    room.admit_lines("rail.md", "Rail upkeep", [GREASE, PAINT])
    room.commit()
    delete_paint(room)
    for command in ("stash", "stash pop"):
        room.project.status()
        room.git(*command.split())
    assert not comes_back(room)


@pytest.mark.parametrize("by_command", [False, True])
def test_clearing_away_a_duplicate_bans_no_claim(room, by_command):
    room.admit_lines("rail.md", "Rail upkeep", [GREASE, PAINT])
    duplicate = f"{DOME} (conflicted copy)"
    shutil.copy(room.wiki / f"{DOME}.md", room.wiki / f"{duplicate}.md")
    room.project.status()
    room.project.delete(duplicate) if by_command else (room.wiki / f"{duplicate}.md").unlink()
    room.admit_lines("rail.md", "Rail upkeep", [GREASE])
    assert comes_back(room)


def test_an_old_duplicate_of_a_sources_page_does_not_set_the_source_back(room):
    page = room.wiki / "sources/rail-upkeep.md"
    old = page.read_text()
    room.admit_lines("rail.md", "Rail upkeep", [GREASE, PAINT])
    page.with_name("rail-upkeep 2.md").write_text(old)
    assert room.propose().entries == []
    page.with_name("rail-upkeep 2.md").unlink()
    assert room.propose().entries == []


@pytest.mark.parametrize(
    ("rule", "old", "new"),
    [
        ("merge-markers", "## Care\n", "<<<<<<< HEAD\n## Care\n=======\n## Mine\n>>>>>>> theirs\n"),
        ("merge-markers", "tags: []\n", "<<<<<<< HEAD\ntags: []\n=======\n>>>>>>> theirs\n"),
        ("open-fence", "## Care\n", "```sh\ndome --open\n\n## Care\n"),
    ],
)
def test_a_page_that_cannot_be_read_whole_is_reported_and_left_alone(room, caplog, rule, old, new):
    room.admit_lines("rail.md", "Rail upkeep", [GREASE, PAINT])
    room.edit(DOME, old, new)
    before = room.pages()
    assert [(finding.rule, finding.page) for finding in room.errors()] == [(rule, DOME)]
    assert any(f"{DOME}.md is not read" in message for message in caplog.messages)
    room.project.reindex()
    for outcome in (
        room.admit_lines("ring.md", "Ring gear", [BOLTS]),
        room.project.retract(room.inbox / "rail.md"),
        room.project.retract(room.inbox / "rail.md", purge=True),
    ):
        (failure,) = outcome.failures
        assert DOME in failure
    room.project.lint(fix=True)
    assert room.pages() == before
    room.edit(DOME, new, old)
    assert room.errors() == []
    room.admit_lines("rail.md", "Rail upkeep", [GREASE])
    assert comes_back(room)


def test_a_source_that_shows_merge_markers_is_no_merge(room):
    room.admit("git.md", "# Merging\n\nGit writes:\n\n<<<<<<< HEAD\nours\n\n>>>>>>> theirs\n")
    room.edit("sources/merging", "", "\nMy remark.\n")
    assert room.errors() == []


@pytest.mark.parametrize(
    "link",
    [
        "[it](dome.md)",
        "[it](Dome.md#care)",
        "[it](topics/dome.md)",
        "[it](wiki/topics/dome.md)",
        "[[wiki/topics/dome]]",
        "[[dome]]",
    ],
)
def test_obsidians_shortest_paths_resolve(room, link):
    (room.wiki / "deep/down").mkdir(parents=True)
    (room.wiki / "deep/down/a.md").write_text(f"See {link} and [none](../dome.md).\n")
    assert [relation.id for relation in room.project.related("deep/down/a")] == [DOME]
    assert [finding.message for finding in room.errors()] == [
        "links to deep/dome, which does not exist"
    ]
