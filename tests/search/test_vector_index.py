"""The index on disk, in a wiki that counts as large because the limits are lowered."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from copydesk import Project
from copydesk.ledger.ledger import Ledger
from copydesk.search import vector_index
from copydesk.search.vector_index import VectorIndex
from copydesk.search.vectors import WikiVectors

ANIMALS = [
    "otter",
    "heron",
    "badger",
    "salmon",
    "beetle",
    "falcon",
    "rabbit",
    "lizard",
    "walrus",
    "spider",
    "donkey",
    "parrot",
]
QUESTIONS = ["a bird of prey", "fish that swims upstream", "what does the otter eat?"]


def write_page(room, name, text):
    path = room.project.path / f"wiki/{name}.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"# {name.rpartition('/')[2]}\n\n{text}\n")


def files(room):
    return {path.name for path in room.project.path.glob(".copydesk/vectors/*")}


def ledger_of(room):
    return Ledger(room.project.path / ".copydesk/ledger.db")


def listed(room):
    return {part.name for part in ledger_of(room).vectors.parts()}


def answers(project, **options):
    return [[(hit.id, hit.score) for hit in project.query(q, **options)] for q in QUESTIONS]


def exact_answers(room, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(VectorIndex, "parts", lambda _: [])
        return answers(Project(room.project.path), **options)


@pytest.fixture
def zoo(room, monkeypatch):
    monkeypatch.setattr(vector_index, "MOST_LOOSE", 3)
    monkeypatch.setattr(vector_index, "PART_SIZE", 5)
    for animal in ANIMALS:
        write_page(room, animal, f"The {animal} is fed every morning.")
    for animal in ("eagle", "hawk", "trout"):
        write_page(room, f"archive/{animal}", f"The {animal} has left.")
    room.project.reindex()
    return room


@pytest.mark.parametrize("category", [None, "page", "archive", "topic"])
def test_the_index_finds_what_comparing_every_vector_finds(zoo, category):
    assert len(files(zoo)) == 3  # two of pages, with two pages left loose, and one of the archive
    found = answers(zoo.project, category=category)
    assert found == exact_answers(zoo, category=category)
    assert bool(found[0]) == (category != "topic")


def test_a_small_wiki_has_no_index_and_does_not_import_its_library(room):
    write_page(room, "otter", "The otter eats fish.")
    script = (
        "import sys; from copydesk import Project; project = Project(sys.argv[1]);"
        " project.reindex(); assert project.query('otter') and 'usearch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, room.project.path], check=True)
    assert not (room.project.path / ".copydesk/vectors").exists()


def test_a_new_process_can_load_the_model_after_the_index(zoo):
    command = [sys.executable, "-m", "copydesk", "query", "bird of prey"]
    assert b"falcon" in subprocess.check_output([*command, "--path", zoo.project.path])


def test_edits_show_before_the_index_has_followed(zoo):
    before = files(zoo)
    (zoo.project.path / "wiki/falcon.md").unlink()
    write_page(zoo, "beetle", "A vulture, which is a large bird of prey, has taken its place.")
    found = [hit.id for hit in Project(zoo.project.path).query(QUESTIONS[0])]
    assert found[0] == "beetle" and "falcon" not in found
    assert files(zoo) == before


def test_a_part_that_has_lost_many_passages_is_built_anew(zoo):
    before = files(zoo)
    for animal in ("badger", "beetle", "donkey"):
        (zoo.project.path / f"wiki/{animal}.md").unlink()
    Project(zoo.project.path)._job().publish()
    assert files(zoo) == listed(zoo) != before
    assert not any(part.gone for part in ledger_of(zoo).vectors.parts())
    assert answers(zoo.project) == exact_answers(zoo)


def test_deleted_passages_do_not_hide_those_behind_them(zoo):
    ledger = ledger_of(zoo)
    part = next(part for part in ledger.vectors.parts() if part.span.category == "page")
    first, *_, last = ledger.vectors.within(part.span)
    asked = np.frombuffer(first[2], np.float16).astype(np.float32)
    kept = last[0]
    ledger.database.run("DELETE FROM passages WHERE id != ?", kept)
    assert list(WikiVectors(ledger).around(asked, None, 1, []).near(asked, None, 1, [])) == [kept]


def cut(file):
    file.write_bytes(b"cut")


def garble(file):
    data = file.read_bytes()
    file.write_bytes(data[:-500] + b"\x7f" * 500)


@pytest.mark.parametrize("damage", [Path.unlink, cut, garble])
def test_a_lost_or_damaged_file_changes_no_answer_and_the_next_run_replaces_it(zoo, damage):
    before, damaged = answers(zoo.project), files(zoo)
    for name in damaged:
        damage(zoo.project.path / ".copydesk/vectors" / name)
    assert answers(zoo.project) == before  # which has the files open
    assert answers(Project(zoo.project.path)) == before
    zoo.project._job().publish()
    assert files(zoo) == listed(zoo) and len(files(zoo) - damaged) == 3


def test_a_file_that_a_kill_left_unlisted_is_not_read_and_then_deleted(zoo):
    before = answers(zoo.project)
    (zoo.project.path / ".copydesk/vectors/half.usearch").write_bytes(b"half")
    assert answers(Project(zoo.project.path)) == before
    zoo.project._job().publish()
    assert files(zoo) == listed(zoo)


def test_reindex_builds_every_file_anew(zoo):
    before = files(zoo)
    zoo.project.reindex()
    assert len(files(zoo) - before) == len(files(zoo)) == 3


def test_after_a_restore_the_index_is_that_of_the_backup(zoo, tmp_path):
    before = answers(zoo.project)
    zoo.project.backup(tmp_path / "backup.zip")
    write_page(zoo, "kestrel", "The kestrel is a bird of prey.")
    zoo.project.reindex()
    later = files(zoo)
    assert answers(zoo.project) != before
    zoo.project.restore(tmp_path / "backup.zip")
    assert answers(zoo.project) == before
    assert files(zoo) == listed(zoo) and files(zoo) and not files(zoo) & later


def test_another_embedding_model_outdates_every_file(zoo):
    ledger_of(zoo).fulltext.unembedded("another model")
    assert not listed(zoo)


def test_a_purge_leaves_no_file_that_held_the_sources_vectors(zoo, monkeypatch):
    monkeypatch.setattr(vector_index, "MOST_LOOSE", 1)
    zoo.drop("mirror.md", "# Mirror\n\nThe main mirror is washed with distilled water in May.\n")
    zoo.review(zoo.propose(), {"mirror.md": "admit"})
    assert "source" in {part.span.category for part in ledger_of(zoo).vectors.parts()}
    before = files(zoo)
    [source] = ledger_of(zoo).sources.all()
    assert not zoo.project.retract(source.id, purge=True).failures
    assert files(zoo) == listed(zoo) and not files(zoo) & before
    assert "source" not in {part.span.category for part in ledger_of(zoo).vectors.parts()}
