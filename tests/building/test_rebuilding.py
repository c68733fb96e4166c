import shutil
from pathlib import Path

import pytest
from support.newsroom import block

from copydesk import UsageError
from copydesk.building.freshness import pages_if_current
from copydesk.records.layout import Layout

WINCH = "".join(f"def turn_{n}():\n    return {n}\n" for n in range(6))
FILES = {"ramp.py": "import winch\n", "winch.py": WINCH, "docs/guide.md": "See [it](../ramp.py)."}


@pytest.fixture
def built(yard):
    yard.build(FILES)
    return yard


def edit(yard, page, old, new):
    assert old in yard.text(page)
    yard.file_of(page).write_text(yard.text(page).replace(old, new, 1))


def test_only_what_changed_is_written_and_undo_takes_it_back(built):
    assert built.edges("docs/guide", "links") == {"ramp.py"}
    assert built.build().pages == []
    shutil.rmtree(built.root / ".copydesk/cache")
    assert built.build().pages == [] and len(built.project.audit()) == 1

    before = built.text("winch.py")
    assert built.build({"winch.py": "def haul(): ..."}).pages == ["built/ferry/winch.py"]
    built.project.undo()
    assert built.text("winch.py") == before and not built.project.query("haul")
    assert built.build().folders[0].updated == 1 and built.project.query("haul")


def test_a_first_build_can_be_undone(built):
    built.project.undo()
    assert built.project.pages() == [] and built.project.lint() == []


@pytest.mark.parametrize(
    "disturb",
    [
        lambda yard: yard.put({"ramp.py": "import wunch\n"}),
        lambda yard: yard.put({"docs/new.md": ""}),
        lambda yard: yard.put({".gitignore": "docs"}),
        lambda yard: (yard.folder / "docs/guide.md").unlink(),
        lambda yard: yard.file_of("ramp.py").unlink(),
        lambda yard: yard.project.undo(),
    ],
)
def test_the_quick_check_sees_any_change(built, disturb):
    assert pages_if_current(Layout(built.root), built.folder) == 5
    disturb(built)
    assert pages_if_current(Layout(built.root), built.folder) is None


def test_deletions_are_pruned_with_their_edges(built):
    shutil.rmtree(built.folder / "docs")
    (built.folder / "winch.py").unlink()
    assert built.build().folders[0].removed == 3
    assert built.ids() == {"ramp.py"} and built.project.lint() == []


def test_a_renamed_file_takes_its_notes_and_links_along(built):
    diff = block("Grease it.", page="built/ferry/winch.py", section="Notes")
    built.project.apply_diff(diff + block("[w](../built/ferry/winch.py.md)", page="topics/gear"))
    (built.folder / "winch.py").unlink()
    folder = built.build({"gear/capstan.py": WINCH + "extra = 1\n"}).folders[0]

    assert (folder.renamed, folder.removed) == (1, 0) and "winch.py" not in built.ids()
    assert "Grease it." in built.text("gear/capstan.py")
    assert built.project.page("built/ferry/winch.py").id == "built/ferry/gear/capstan.py"
    assert [found.id for found in built.project.related("topics/gear")] == [
        "built/ferry/gear/capstan.py"
    ]
    assert not [found for found in built.project.lint() if found.severity == "error"]
    built.project.undo()
    assert "Grease it." in built.text("winch.py") and "gear/capstan.py" not in built.ids()


def test_a_moved_folder_keeps_its_pages(built, tmp_path):
    ids = built.ids()
    (tmp_path / "far").mkdir()
    moved = built.folder.rename(tmp_path / "far/ferry")
    assert "is not there" in built.project.upsert(changed=True).warnings[0]
    built.project.build(moved)
    assert built.ids() == ids and "resource: ../far/ferry/ramp.py" in built.text("ramp.py")


def test_what_a_person_adds_outlasts_changes_and_the_file(built):
    edit(built, "winch.py", "<!-- copydesk:end -->\n", "<!-- copydesk:end -->\n\nMind the pawl.\n")
    edit(built, "winch.py", "title: winch.py", "title: The winch\nowner: deck")
    mine = ("Mind the pawl.", "title: The winch", "owner: deck")
    built.build({"winch.py": '"""Hauls."""'})
    assert all(text in built.text("winch.py") for text in (*mine, "description: Hauls."))

    (built.folder / "winch.py").unlink()
    assert "only what a person added" in built.build().warnings[0]
    assert all(text in built.text("winch.py") for text in mine)
    assert not built.project.query("hauls") and built.project.query("pawl")
    assert built.build().warnings == []
    built.build({"winch.py": WINCH})
    assert all(text in built.text("winch.py") for text in (*mine, "turn_3"))


@pytest.mark.parametrize("old", ["## Outline\n", "<!-- copydesk:end -->\n"])
def test_an_edit_inside_our_part_is_neither_overwritten_nor_pruned(built, old):
    edit(built, "winch.py", old, "- Mind the pawl.\n")
    edited = built.text("winch.py")
    assert built.build().warnings == []
    report = built.build({"winch.py": "changed = 1"})
    assert report.folders[0].kept == 1 and "built/ferry/winch.py" in report.warnings[0]
    (built.folder / "winch.py").unlink()
    assert built.build().folders[0].kept == 1
    assert built.text("winch.py") == edited and built.project.query("pawl")


def test_a_persons_page_in_the_way_is_left_alone(built):
    built.file_of("new.py").write_text("# Mine\n")
    built.build({"new.py": "keel = 1"})
    assert built.text("new.py") == "# Mine\n"
    assert built.project.query("keel")[0].id.startswith("built/ferry/new.py-")


def test_upsert_keeps_to_the_paths_named(built):
    (built.folder / "docs/guide.md").unlink()
    built.put({"ramp.py": "keel = 1", "winch.py": "bilge = 1", "new.py": ""})
    assert built.project.upsert(built.folder / "ramp.py").pages == ["built/ferry/ramp.py"]
    built.project.upsert(built.folder / "docs/guide.md")
    assert built.ids() == {"ramp.py", "winch.py"} and not built.project.query("bilge")
    built.project.upsert(changed=True)
    assert "new.py" in built.ids() and built.project.query("bilge")


def test_bad_calls_are_refused(yard, tmp_path):
    with pytest.raises(UsageError, match="nothing has been built"):
        yard.project.upsert(changed=True)
    with pytest.raises(UsageError, match="git repository"):
        yard.build(FILES, git_hook=True)
    assert not yard.root.exists()
    yard.build()
    calls = {"--changed": [], "in no folder": [tmp_path], "no such file": [yard.folder / "typo"]}
    for cause, paths in calls.items():
        with pytest.raises(UsageError, match=cause):
            yard.project.upsert(*paths)
    with pytest.raises(UsageError, match="cannot be merged"):
        yard.project.merge("built/ferry/ramp.py", "built/ferry/winch.py")


def test_a_file_that_cannot_be_read_fails_and_keeps_its_page(built, monkeypatch):
    built.put({"winch.py": "changed = 1", "ramp.py": "keel = 1"})
    opened = Path.open

    def refusing(path, *arguments, **options):  # permissions do not stop root, who may run this
        if path == built.folder / "winch.py":
            raise PermissionError(13, "Permission denied")
        return opened(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", refusing)
        (failure,) = built.build().failures
    assert "winch.py cannot be read" in failure and "turn_3" in built.text("winch.py")
    assert built.project.query("keel") and built.build().pages == ["built/ferry/winch.py"]
