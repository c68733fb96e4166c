import pytest
from support.newsroom import MANUAL, RIVAL, TOPIC, block, by_name

from copydesk import UsageError

SECOND = RIVAL.replace("Mirror damage after a dust storm", "Camera fault log").replace(
    "Wind-blown sand scratched the coating and dimmed every image from the camera.",
    "A failed cooling fan made the telescope camera overheat, and the repair took a week.",
)


@pytest.fixture
def disputed(room):
    room.admit("manual.md", MANUAL)
    room.admit("storm.md", RIVAL)
    return room


def test_the_manifest_shows_a_conflict_with_the_wiki(room):
    room.admit("manual.md", MANUAL)
    (entry,) = room.propose(room.drop("storm.md", RIVAL)).entries
    (conflict,) = entry.conflicts
    assert entry.needs_review
    assert (conflict.existing_date, conflict.incoming_date) == ("2026-01-05", "2026-05-20")
    assert "60 days" in conflict.existing_quote
    assert "21 days" in conflict.incoming_quote


def test_a_conflict_within_a_run_shows_on_both_lines_and_stops_auto(room):
    room.drop("manual.md", MANUAL), room.drop("storm.md", RIVAL)
    lines = by_name(room.propose(mode="auto"))
    assert lines["manual.md"].conflicts == lines["storm.md"].conflicts != []
    assert room.pages() == {}


def test_a_disputed_claim_stays_off_topic_pages(disputed):
    assert "21 days" not in disputed.pages()[TOPIC]
    assert disputed.project.status().conflicts == 1
    assert disputed.errors() == []
    assert "contradicts" in {
        r.rel for r in disputed.project.related("sources/halden-telescope-manual")
    }


@pytest.mark.parametrize(
    ("side", "text", "stands"),
    [
        ("current", None, {"60 days"}),
        ("incoming", None, {"21 days"}),
        ("merged", None, {"60 days", "21 days"}),
        ("merged", "The mirror is washed monthly in summer.", {"monthly"}),
    ],
)
def test_each_side_can_win_and_be_undone(disputed, side, text, stands):
    before, (conflict,) = disputed.pages(), disputed.project.conflicts()
    disputed.project.resolve(conflict.id, side, text=text)
    assert {s for s in ("60 days", "21 days", "monthly") if s in disputed.pages()[TOPIC]} == stands
    assert disputed.project.conflicts() == []
    assert [finding for finding in disputed.project.lint() if finding.rule != "stale"] == []
    with pytest.raises(UsageError, match="settled already"):
        disputed.project.resolve(conflict.id, side, text=text)
    disputed.project.undo()
    assert (disputed.pages(), disputed.project.conflicts()) == (before, [conflict])


def test_one_disagreement_is_one_conflict_and_its_winners_share_a_line(disputed):
    disputed.admit("camera.md", SECOND)
    (conflict,) = disputed.project.conflicts()
    disputed.project.resolve(conflict.id, "incoming")
    (line,) = (line for line in disputed.pages()[TOPIC].split("\n") if "is washed" in line)
    assert line.count("[^s-") == 2


def test_a_loser_raises_no_conflict_with_the_next_source(disputed):
    disputed.project.resolve(disputed.project.conflicts()[0].id, "incoming")
    assert disputed.admit("camera.md", SECOND).conflicts == []


@pytest.mark.parametrize(("leaving", "stands"), [("manual.md", "21 days"), ("storm.md", "60 days")])
def test_a_conflict_lapses_with_either_source(disputed, leaving, stands):
    disputed.project.retract(disputed.inbox / leaving)
    assert disputed.project.conflicts() == []
    assert stands in disputed.pages()[TOPIC]


@pytest.mark.parametrize("order", [(MANUAL, RIVAL), (RIVAL, MANUAL)])
def test_the_newer_source_wins_where_that_is_set(room, order):
    room.settings = {"wiki": {"newer_wins": True}}
    for number, text in enumerate(order):
        room.admit(f"{number}.md", text)
    assert room.project.conflicts() == []
    assert "60 days" not in room.pages()[TOPIC]
    assert "21 days" in room.pages()[TOPIC]


def test_a_persons_line_is_not_overruled_by_date(room):
    room.settings = {"wiki": {"newer_wins": True}}
    said = "- The primary mirror of the Halden Telescope is washed every 60 days."
    room.project.apply_diff(block(said, page=TOPIC, title="Halden Telescope", section="Care"))
    assert len(room.admit("storm.md", RIVAL).conflicts) == 1
    assert said in room.pages()[TOPIC]


def test_ground_gives_both_sides_with_their_quotes(disputed):
    found = disputed.project.ground(
        "The primary mirror of the Halden Telescope is washed every 21 days."
    )
    assert [(e.stance, e.source_uri.rpartition("/")[2]) for e in found] == [
        ("supports", "storm.md"),
        ("contradicts", "manual.md"),
    ]
    assert disputed.project.ground("The cafeteria opens at nine.") == []


@pytest.mark.parametrize(
    ("side", "winner", "returns"),
    [("incoming", "storm.md", "60 days"), ("current", "manual.md", "21 days")],
)
def test_the_loser_returns_when_the_winner_is_retracted(disputed, side, winner, returns):
    disputed.project.resolve(disputed.project.conflicts()[0].id, side)
    claim = f"The primary mirror of the Halden Telescope is washed every {returns}."
    assert disputed.project.ground(claim)[-1].standing == "overruled"
    disputed.project.retract(disputed.inbox / winner)
    assert returns in disputed.pages()[TOPIC]


def test_a_resolution_leaves_a_persons_diary_alone(room):
    room.admit("manual.md", MANUAL)
    diary = (
        "In May. The primary mirror of the Halden Telescope is washed every 60 days. Too seldom."
    )
    room.project.apply_diff(block(diary, page="diary"))
    room.project.resolve(room.admit("storm.md", RIVAL).conflicts[0], "incoming")
    assert room.pages()["diary"].endswith(f"{diary}\n")
    assert "60 days" not in room.pages()[TOPIC]


def test_a_conflict_is_not_settled_on_text_that_has_changed_since(disputed):
    (conflict,) = disputed.project.conflicts()
    disputed.edit(TOPIC, "60 days", "30 days")
    assert "has changed since" in disputed.project.resolve(conflict.id, "incoming").failures[0]
    assert ["30 days" in found.existing for found in disputed.project.conflicts()] == [True]
