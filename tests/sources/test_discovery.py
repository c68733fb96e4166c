import json
import os
from pathlib import Path

import pytest

from copydesk.errors import DocumentError, UsageError
from copydesk.settings import FetchSettings
from copydesk.sources.discovery import discover


@pytest.fixture
def inbox(tmp_path):
    for name in ["b.md", "a é.txt", "sub/c.md", "wiki/d.md", ".git/e", ".hidden", "~$b.docx"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("Hose")
    return tmp_path.resolve()


def find(*specs, recursive=True, max_file_mb=1, **options):
    options |= {"recursive": recursive, "max_file_mb": max_file_mb}
    return discover([str(spec) for spec in specs], fetch=FetchSettings(), **options)


def names(sources):
    return [Path(source.uri).name for source in sources]


def kind_of(source):
    with pytest.raises(DocumentError) as raised:
        source.fetch({})
    return raised.value.kind


def test_a_folder_gives_its_documents_in_order(inbox):
    assert names(find(inbox)) == ["a é.txt", "b.md", "c.md", "d.md"]
    assert names(find(inbox, recursive=False)) == ["a é.txt", "b.md"]


def test_nothing_comes_twice_and_a_name_is_remembered(inbox, monkeypatch):
    monkeypatch.chdir(inbox)
    sources = find("sub", ".", "sub/../b.md", "http://Example.org:80/a#x", "http://example.org/a")
    assert [(source.uri, source.named) for source in sources] == [
        (str(inbox / "sub/c.md"), False),
        (str(inbox / "a é.txt"), False),
        (str(inbox / "b.md"), True),
        (str(inbox / "wiki/d.md"), False),
        ("http://example.org/a", True),
    ]


def test_what_is_passed_over_can_still_be_named(inbox):
    skip = [inbox / "wiki", inbox / "b.md"]
    assert names(find(inbox, skip=skip)) == ["a é.txt", "c.md"]
    named = inbox / "wiki", inbox / "b.md", inbox / ".hidden"
    assert names(find(*named, skip=skip)) == ["d.md", "b.md", ".hidden"]


def test_links_neither_loop_nor_repeat_and_a_broken_one_is_reported(inbox):
    (inbox / "sub/up").symlink_to(inbox)
    (inbox / "sub/a-link.md").symlink_to("c.md")
    (inbox / "sub/self").symlink_to("self")
    real, broken = find(inbox / "sub")
    assert real.uri == str(inbox / "sub/c.md")
    assert kind_of(broken) == "fetch_failed"


def test_a_pipe_is_not_opened(inbox):
    os.mkfifo(inbox / "sub/pipe")
    assert kind_of(find(inbox / "sub")[1]) == "unsupported"


def test_an_unreadable_folder_is_a_source_that_fails(inbox, monkeypatch):
    listing = Path.iterdir

    def refusing(folder):  # permissions would not stop root
        if folder.name == "sub":
            raise PermissionError(13, "Permission denied")
        return listing(folder)

    monkeypatch.setattr(Path, "iterdir", refusing)
    sources = find(inbox)
    assert names(sources) == ["a é.txt", "b.md", "sub", "d.md"]
    assert kind_of(sources[2]) == "fetch_failed"


def test_an_undecodable_name_can_be_stored_and_found_again(tmp_path):
    try:
        (tmp_path / os.fsdecode(b"caf\xe9.txt")).write_text("Hose")
    except OSError:
        pytest.skip("this file system takes only Unicode names")
    (source,) = find(tmp_path)
    stored = json.dumps([source.uri, source.fetch({}).payload.name], ensure_ascii=False).encode()
    assert find(json.loads(stored)[0])[0].fetch({}).payload.data == b"Hose"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("no/such.pdf", "no/such.pdf: no such file"),
        ("", "empty"),
        ("ftp://ana:secret@example.org/a", "only http and https"),
        ("file:///notes.txt", "only http and https"),
        ("https://ana:secret@example.org:port/", "not a valid URL"),
        ("https://", "not a valid URL"),
    ],
)
def test_a_bad_argument_is_a_usage_error(spec, message):
    with pytest.raises(UsageError, match=message) as raised:
        find(spec)
    assert "secret" not in str(raised.value)


def test_an_unchanged_file_is_not_read_again(inbox):
    (source,) = find(inbox / "b.md")
    assert source.fetch({}).validators == {}  # too fresh to trust
    os.utime(inbox / "b.md", (1000, 1000))
    validators = source.fetch({}).validators
    assert source.fetch(validators) is None
    (inbox / "b.md").write_text("Pump")
    assert source.fetch(validators).payload.data == b"Pump"


def test_a_file_past_the_limit_is_not_read(inbox):
    assert kind_of(find(inbox / "b.md", max_file_mb=1e-6)[0]) == "too_large"
