"""A folder of files to build, and a project beside it."""

import os
import subprocess
import time

from copydesk import Project


class Yard:
    def __init__(self, place):
        self.folder, self.root = place / "ferry", place / "project"
        self.folder.mkdir()
        self.project = Project(self.root)

    def put(self, files):
        """Dated a minute back, since a build does not trust a time that is too recent."""
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
            then = time.time() - 60
            for each in (path, *path.parents[: name.count("/") + 1]):
                os.utime(each, (then, then))

    def build(self, files=(), **options):
        self.put(dict(files))
        return self.project.build(self.folder, **options)

    def ids(self):
        return {page.id.removeprefix("built/ferry/") for page in self.project.pages()} - {
            "built/ferry"
        }

    def file_of(self, page):
        return self.root / f"wiki/built/ferry/{page}.md"

    def text(self, page):
        return self.file_of(page).read_text()

    def edges(self, page, rel):
        found = self.project.related(f"built/ferry/{page}", rel=rel, direction="out")
        return {relation.id.removeprefix("built/ferry/") for relation in found}

    def git(self, *arguments, folder=None):
        who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        call = ["git", *who, *map(str, arguments)]
        done = subprocess.run(call, cwd=folder or self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout
