"""`init --from`: a charter drafted from a folder's documents."""

import pytest
from support.newsroom import CHARTER, by_name

from copydesk import UsageError
from copydesk.records.charter_file import load_charter

TOKEN = "ghp_" + "Zq8vLm3Xw7Rt2Yb6Nc4Kd9Hs5Fj1Pg0AeUiO"
SUBJECTS = {
    "optics": ("Mirror coating", "The primary mirror gets a new aluminium coating in the chamber."),
    "kitchen": ("Lentil soup", "Simmer the red lentils with onions and cumin for the soup."),
}


def drafted(room, **options):
    (room.root / "charter.yaml").unlink()
    room.project.init(from_folder=room.inbox, **options)
    return load_charter(room.root / "charter.yaml").charter


def test_each_subject_gets_rules_in_its_own_words_that_triage_can_follow(room):
    for folder, (title, text) in SUBJECTS.items():
        for name in ("north", "south", "east", "west"):
            room.drop(f"{folder}/{name}.md", f"# {title}, {name}\n\n## Background\n\n{text}")
    charter = drafted(room, charter="research")
    descriptions = [rule.description for rule in charter.scope.include]
    assert {("coating" in text, "soup" in text) for text in descriptions} == {
        (True, False),
        (False, True),
    }
    assert "Background" not in str(descriptions) and charter.taxonomy.kinds and not charter.rules
    assert all(line.proposed_action != "discard" for line in room.propose().entries)
    path = room.root / "charter.yaml"
    path.write_text(path.read_text("utf-8").replace("# - {id: kitchen", "- {id: kitchen"), "utf-8")
    ruled = {line.source_uri.split("/")[-2] for line in room.propose().entries if not line.scores}
    assert ruled == {"kitchen"}


def test_no_secret_reaches_it_and_odd_names_stay_text(room):
    for n in range(4):
        room.drop(f"{TOKEN}/{n}.md", f"# Deploy {n} with {TOKEN}\n\npassword: Tourmalin{n}x\n")
    room.drop("[old]/a.md", '# key: "value" #1 {x}\n\nNull true.')
    room.drop("o/b.md", "# 望远镜\n\n镜面每六十天清洗一次。")
    room.drop("broken.pdf", b"%PDF-1.4")
    charter = drafted(room)
    assert not room.files_with(TOKEN[4:20]) and not room.files_with("Tourmalin")
    assert 'key: "value" #1 {x}' in str(charter.scope)
    lines = by_name(room.propose())
    assert lines["a.md"].reason.startswith("old:") and lines["a.md"].needs_review
    assert lines["b.md"].tier != "rules"


def test_the_command_keeps_the_charter_that_is_there(room):
    room.drop("one.txt", "The dome opens at dusk.")
    out, _ = room.run("init", "--from", room.inbox)
    assert "--charter charter.draft-1.yaml" in out
    assert (room.root / "charter.yaml").read_text() == CHARTER
    assert "dome" in str(load_charter(room.root / "charter.draft-1.yaml").charter.scope)


@pytest.mark.parametrize(("name", "cause"), [("", "holds no document"), ("x", "is no folder")])
def test_a_folder_with_nothing_to_read_is_refused(room, name, cause):
    with pytest.raises(UsageError, match=cause):
        room.project.init(from_folder=room.inbox / name)
    assert not (room.root / "copydesk.toml").exists()
