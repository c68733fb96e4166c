"""What the settings keep out of a build, and taking a built folder out again."""

import pytest

from copydesk import Project, UsageError
from copydesk.building.freshness import pages_if_current
from copydesk.records.layout import Layout

FILES = {
    "a.py": "import b\n",
    "b.py": "x = 1\n",
    "big.py": "y = 2\n" * 500,
    "notes.txt": "Hello.\n",
    "src/vendor/c.py": "z = 3\n",
    "src/d.py": "z = 4\n",
}
EVERY = {*FILES, "src", "src/vendor"}


@pytest.mark.parametrize(
    ("setting", "gone"),
    [
        ('exclude = ["vendor/", "*.py", "!d.py"]', EVERY - {"notes.txt", "src", "src/d.py"}),
        ('include = ["src/", "*.txt"]', {"a.py", "b.py", "big.py"}),
        ("max_file_kb = 2", {"big.py"}),
    ],
)
def test_pages_follow_the_settings_both_ways(yard, setting, gone):
    yard.build(FILES)
    for text, wanted in ((f"[build]\n{setting}\n", EVERY - gone), ("", EVERY)):
        (yard.root / "copydesk.toml").write_text(text)
        assert pages_if_current(Layout(yard.root), yard.folder) is None
        Project(yard.root).build()
        assert yard.ids() == wanted


def test_settings_from_elsewhere_do_not_pass_for_up_to_date(yard, monkeypatch):
    yard.build(FILES)
    assert pages_if_current(Layout(yard.root), yard.folder)
    with monkeypatch.context() as patch:
        patch.setenv("COPYDESK_BUILD__MAX_FILE_KB", "1")
        assert pages_if_current(Layout(yard.root), yard.folder) is None
    Project(yard.root, settings={"build": {"exclude": ["*.py"]}}).build(yard.folder)
    assert pages_if_current(Layout(yard.root), yard.folder) is None


def test_a_bad_pattern_is_named(yard):
    with pytest.raises(UsageError, match="exclude"):
        Project(yard.root, settings={"build": {"exclude": ["trailing\\"]}})


def test_removing_keeps_peoples_words_and_is_not_built_again_unasked(yard):
    yard.build(FILES)
    project = yard.project
    project.note("file:a.py", "Mind the gap.")
    project.remember("It is one.", title="About b", links=["file:b.py"])
    page = yard.file_of("src/d.py")
    page.write_text(page.read_text().replace("z = 4", "z = 4  # checked by hand"))
    before = {each.id: project.page(each.id).content for each in project.pages()}

    report = project.build(yard.folder, remove=True)
    assert yard.ids() == {"a.py", "src/d.py", "memories/about-b"}
    assert "import b" not in yard.text("a.py")
    assert "checked by hand" in yard.text("src/d.py")
    assert [finding for finding in project.lint() if finding.severity == "error"] == []
    with pytest.raises(UsageError, match="nothing has been built"):
        project.upsert(changed=True)
    project.undo(report.run_id)
    assert {each.id: project.page(each.id).content for each in project.pages()} == before

    project.build(yard.folder, remove=True)
    yard.build()
    assert "import b" in yard.text("a.py")
    assert "Mind the gap." in yard.text("a.py")
    assert project.upsert(changed=True).pages == []
    with pytest.raises(UsageError, match="no folder that was built"):
        project.build(yard.folder / "src", remove=True)


def test_a_path_in_two_built_folders_is_not_guessed(yard):
    yard.build(FILES)
    yard.project.build(yard.folder / "src")
    assert yard.project.page("file:./d.py").id == "built/src/d.py"
    with pytest.raises(UsageError, match="built/ferry"):
        yard.project.page("dir:.")
