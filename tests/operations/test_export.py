import json
import shutil

import pytest
import yaml
from support.newsroom import FAULT, MANUAL, TOPIC, Newsroom

from copydesk import Project
from copydesk.errors import UsageError

FAULT_PAGE = "sources/dome-shutter-failure.md"


@pytest.fixture
def stocked(room):
    room.admit("manual.md", MANUAL)
    room.admit("fault.md", FAULT)
    return room


@pytest.fixture
def vault(tmp_path):
    folder = tmp_path / "my vault"
    (folder / ".obsidian").mkdir(parents=True)
    (folder / "Diary.md").write_text("---\ncopydesk_export: another 00000000\n---\nMine.\n")
    return folder


def meta(path):
    return yaml.safe_load(path.read_text("utf-8").split("---\n")[1])


def test_every_page_of_a_bundle_conforms_and_its_links_lead_somewhere(stocked, tmp_path):
    (stocked.wiki / "bare.md").write_text("See [[Halden Telescope|the scope]] and [[nowhere]].\n")
    (stocked.wiki / "broken.md").write_text("---\nkey: [unclosed\n---\nStill worth reading.\n")
    bundle = tmp_path / "bundle"
    report = json.loads(stocked.run("export", "-o", bundle, "--json")[0])
    pages = [path for path in bundle.rglob("*.md") if path.name != "index.md"]
    assert len(pages) == report["pages"] == len(stocked.pages())
    assert all(meta(path)["type"] and meta(path)["title"] for path in pages)
    assert meta(bundle / "index.md") == {"okf_version": "0.2"}
    assert all(
        f"({path.relative_to(bundle)})" in (bundle / "index.md").read_text() for path in pages
    )
    assert f"See [the scope]({TOPIC}.md) and nowhere." in (bundle / "bare.md").read_text()
    assert "key: [unclosed" in (bundle / "broken.md").read_text()
    shutil.copytree(bundle, tmp_path / "reader/wiki")
    assert [f for f in Project(tmp_path / "reader").lint() if f.severity == "error"] == []


def original_of(page):
    return (page.parent / meta(page)["sources"][0]["resource"]).resolve()


def test_a_sources_resource_leads_from_its_page_to_the_original(stocked, tmp_path):
    bundle = stocked.project.export(tmp_path / "far/away/bundle").path
    for folder in (stocked.project.path / "wiki", bundle):
        pages = list(folder.glob("sources/*.md"))
        assert stocked.inbox / "manual.md" in map(original_of, pages)
        assert all(meta(page)["resource"].startswith("../inbox/") for page in pages)


def test_a_category_takes_nothing_else_along(stocked, tmp_path):
    bundle = stocked.project.export(tmp_path / "bundle", categories=["topic"]).path
    assert not (bundle / "sources").exists()
    assert original_of(bundle / f"{TOPIC}.md") == stocked.inbox / "manual.md"
    assert not any("sources/" in path.read_text() for path in bundle.rglob("*.*"))


def test_a_vault_is_renewed_and_loses_only_this_projects_notes(stocked, vault, tmp_path):
    (vault / "index.md").write_text("My own start page.\n")
    assert "index.md" in stocked.project.export(vault).warnings[0]
    assert stocked.project.export(vault).written == []
    stocked.project.retract(stocked.inbox / "fault.md")
    clone = Newsroom(tmp_path / "clone")
    shutil.copytree(stocked.root, clone.root, dirs_exist_ok=True, ignore=lambda *_: [".copydesk"])
    report = clone.project.export(vault)
    assert FAULT_PAGE in report.removed and report.failures == []
    assert not any("Verdigrane" in path.read_text() for path in vault.rglob("*.md"))
    assert (vault / "Diary.md").exists() and "My own" in (vault / "index.md").read_text()


def test_a_note_that_is_the_users_or_was_edited_there_is_neither_replaced_nor_pruned(
    stocked, vault
):
    (vault / "topics").mkdir()
    (vault / f"{TOPIC}.md").write_text("My own note.\n")
    assert "not this project's" in stocked.run("export", "-o", vault, status=1)[1]
    with (vault / FAULT_PAGE).open("a") as note:
        note.write("\nMy remark.\n")
    stocked.project.retract(stocked.inbox / "fault.md")
    assert "was edited there" in stocked.project.export(vault).failures[0]
    assert "My remark." in (vault / FAULT_PAGE).read_text()
    assert (vault / f"{TOPIC}.md").read_text() == "My own note.\n"


def test_nothing_is_written_through_a_link_or_into_the_project(stocked, vault):
    (vault / "sources").symlink_to(stocked.inbox)
    assert len(stocked.project.export(vault).failures) == 2
    assert len(list(stocked.inbox.iterdir())) == 2
    for folder in (stocked.wiki / "out", stocked.root, stocked.root / "charter.yaml"):
        with pytest.raises(UsageError, match="name a"):
            stocked.project.export(folder)


def test_communities_lists_the_clusters(room):
    room.wiki.mkdir()
    for cluster in ("abc", "xyz"):
        for name in cluster:
            (room.wiki / f"{name}.md").write_text(" ".join(f"[[{other}]]" for other in cluster))
    found = json.loads(room.run("communities", "--json")[0])
    assert [community["pages"] for community in found] == [[*"abc"], [*"xyz"]]


def test_an_export_leaves_another_one_in_a_subfolder_alone(stocked, vault):
    stocked.project.export(vault / "All")
    assert stocked.project.export(vault, categories=["topic"]).removed == []


def test_sync_obsidian_mirrors_this_wiki_and_other_projects(tmp_path, vault):
    project, other = Project(tmp_path / "own"), Project(tmp_path / "other")
    project.remember("The dome opens at dusk.", title="Dusk")
    other.remember("The gate shuts at ten.", title="Gate")
    project.add_namespace("site", other.path)
    project.add_namespace("notes", vault, vault=True)
    folder = vault / "copydesk"
    assert "memories/dusk.md" in project.sync_obsidian(vault, dry_run=True)[0].written
    assert not folder.exists()

    reports = project.sync_obsidian(vault, ns="all")
    assert "shuts at ten" in (folder / "namespaces/site/memories/gate.md").read_text()
    assert [w for report in reports for w in report.warnings if "notes is not mirrored" in w]
    project.delete("memories/dusk")
    assert project.sync_obsidian(vault, prune=False)[0].removed == []
    assert project.sync_obsidian(vault, dry_run=True)[0].removed == ["memories/dusk.md"]
    assert project.sync_obsidian(vault)[0].removed == ["memories/dusk.md"]
    assert (folder / "namespaces/site/memories/gate.md").exists()
    for wrong, cause in ((None, "name the vault"), (tmp_path, "is no Obsidian vault")):
        with pytest.raises(UsageError, match=cause):
            project.sync_obsidian(wrong)
