from pathlib import Path

from copydesk.records import files


def test_a_rename_that_windows_refuses_for_a_moment_is_tried_again(tmp_path, monkeypatch):
    refusals = [PermissionError(13, "in use")] * 2
    rename = Path.replace

    def refusing(draft, target):
        if refusals:
            raise refusals.pop()
        return rename(draft, target)

    monkeypatch.setattr(files, "_WAITS", (0, 0))
    monkeypatch.setattr(Path, "replace", refusing)
    files.replace_file(tmp_path / "page.md", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]
