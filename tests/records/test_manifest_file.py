import json
from pathlib import Path

import jsonschema
import pytest

from copydesk import UsageError
from copydesk.records.manifest import Entry, Header, manifest_schema
from copydesk.records.manifest_file import json_line, read_manifest, write_manifest

PUBLISHED = Path(__file__).parents[2] / "manifests"
HEADER = Header(run_id="r-1", mode="dry-run", created_at="2026-01-01T00:00:00Z")


def entry(number, **fields):
    ids = {"source_id": f"s-{number}", "proposal_id": f"p-{number}"}
    return Entry(title="Réglage\u2028du miroir", source_uri=f"/in/{number}.md", **ids, **fields)


def test_a_line_starts_with_the_decision_and_stays_one_line():
    line = json_line(entry(1))
    assert line.startswith('{"decision": null,')
    assert len(line.splitlines()) == 1
    assert "Réglage" in line


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_manifest_saved_by_an_editor_reads_the_same(tmp_path, encoding):
    path = tmp_path / "m.jsonl"
    write_manifest(path, [HEADER, entry(1), entry(2)])
    lines = path.read_text("utf-8").replace('"decision": null', '"decision": " Admit"', 1)
    path.write_bytes("\r\n\r\n".join(reversed(lines.split("\n"))).encode(encoding))
    manifest = read_manifest(path)
    assert manifest.header == HEADER
    assert list(manifest.entries.values()) == [entry(2), entry(1, decision="admit")]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"decision": null', '"decision": "yes"', "'admit', 'archive' or 'discard'"),
        ('"decision": null', '"decision": admit', "not valid JSON"),
        ('"decision": null', '"decison": "admit"', "did you mean 'decision'"),
        ('"decision": null', '"decision": "admit", "decision": null', "given twice"),
        ('"edits": []', '"edits": [{"page": "../x", "content": "y"}]', "inside wiki/"),
        ('"edits": []', '"edits": [{"page": "topics/index"}]', "reserved"),
        ('"p-2"', '"p-1"', "repeats line 2"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, old, new, words):
    path = tmp_path / "m.jsonl"
    lines = [json_line(HEADER), json_line(entry(1)), json_line(entry(2)).replace(old, new)]
    path.write_text("\n".join(lines), "utf-8")
    with pytest.raises(UsageError) as caught:
        read_manifest(path)
    assert caught.value.line == 3
    assert words in str(caught.value)


def test_a_manifest_from_a_newer_release_is_refused(tmp_path):
    write_manifest(tmp_path / "m.jsonl", [HEADER.model_copy(update={"format": 99})])
    with pytest.raises(UsageError, match="newer copydesk"):
        read_manifest(tmp_path / "m.jsonl")


def test_the_published_schema_is_current_and_fits_the_example():
    schema = json.loads((PUBLISHED / "manifest.schema.json").read_text("utf-8"))
    assert schema == manifest_schema()
    for line in (PUBLISHED / "example.jsonl").read_text("utf-8").splitlines():
        jsonschema.validate(json.loads(line), schema)
    assert read_manifest(PUBLISHED / "example.jsonl").entries
