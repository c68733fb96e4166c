"""Send local files and folders to a server, so that it can sweep its copy of them."""

import hashlib
import os
from pathlib import Path

from copydesk.errors import DocumentError, Forbidden, UsageError
from copydesk.remote.client import Client
from copydesk.sources.files import FileSource, path_text
from copydesk.sources.source import Source


def name_of(path: Path) -> str:
    """What the server calls a local file or folder: its path, from home if it lies below that."""
    path = Path(os.path.expanduser(path))  # noqa: PTH111 - pathlib raises on "~$lock.docx"
    path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    home = Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111
    inner = path.relative_to(home) if home in path.parents else path
    return path_text(inner).replace(os.sep, "/").strip("/")


class Sender:
    """Sends only what the server lacks. A file that cannot be sent is one of the `failures`."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self.failures: list[str] = []

    def send(self, path: Path, found: list[Source], *, recursive: bool) -> str | None:
        """`found` are the documents at `path`. Returns its name, or None if nothing got there."""
        root = name_of(path)
        files: dict[str, Source] = {}
        is_listed_whole = True
        for source in found:
            if isinstance(source, FileSource):
                files[f"{root}/{source.within}".rstrip("/")] = source
            else:  # a folder that cannot be read, whose files must not seem to have gone
                self._read(source)
                is_listed_whole = False
        hashes = {name: self._hash(source) for name, source in files.items()}
        folders = [root] if is_listed_whole and root not in files else []
        wanted = self._client.post(
            "/uploads/inventory", list[str], files=hashes, folders=folders, recursive=recursive
        )
        unsent = [name for name in wanted if not (hashes[name] and self._put(name, files[name]))]
        return root if folders or len(unsent) < len(files) else None

    def _hash(self, source: Source) -> str:
        content = self._read(source)
        return "" if content is None else hashlib.sha256(content).hexdigest()

    def _put(self, name: str, source: Source) -> bool:
        if (content := self._read(source)) is None:
            return False
        try:
            self._client.upload(name, content)
        except Forbidden:
            raise
        except UsageError as refusal:
            self.failures.append(f"{source.uri}: {refusal}")
            return False
        return True

    def _read(self, source: Source) -> bytes | None:
        try:
            fetched = source.fetch({})
        except DocumentError as error:
            self.failures.append(f"{source.uri}: {error.kind}: {error.message}")
            return None
        return fetched.payload.data if fetched else None
