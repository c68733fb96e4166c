"""What a folder holds now, learnt by reading only the files that have changed."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path

from copydesk.building.digest import Digest, Reference
from copydesk.building.freshness import UNSETTLED
from copydesk.building.graph import Facts
from copydesk.building.imports import folders_above
from copydesk.building.reading import Limits, Skipped, digest_of, load
from copydesk.building.scanning import Scan
from copydesk.wiki.store.folder import content_hash


def is_within(path: str, places: Collection[str]) -> bool:
    return path in places or any(folder in places for folder in folders_above(path))


class Survey:
    def __init__(
        self, scan: Scan, known: Mapping[str, Facts], limits: Limits, *, in_vault: bool
    ) -> None:
        self.scan, self._known, self._in_vault = scan, known, in_vault
        self._limits = limits
        self.facts: dict[str, Facts] = {}
        self.digests: dict[str, Digest] = {}

    @property
    def files(self) -> dict[str, Facts]:
        """Those that get a page."""
        return {path: facts for path, facts in self.facts.items() if not facts.skipped}

    @property
    def skipped(self) -> Counter[str]:
        return self.scan.skipped + Counter(f.skipped for f in self.facts.values() if f.skipped)

    def stale(self, places: Collection[str]) -> list[str]:
        """The files to read. The others are taken as they were."""
        stale = []
        for path, file in sorted(self.scan.files.items()):
            known, stamp = self._known.get(path), self.scan.stamps[str(file)]
            if known and known.stamp == stamp != UNSETTLED:
                self.facts[path] = known
            elif is_within(path, places):
                stale.append(path)
        return stale

    def read(self, paths: list[str], advance: Callable[[], None]) -> None:
        for path in paths:
            self._read(path, self.scan.files[path], self._known.get(path))
            advance()

    def hold(self, path: str) -> None:
        """Count on a file that was not looked at as being what it was."""
        self.facts.setdefault(path, self._known.get(path) or Facts())

    def digest(self, path: str) -> Digest | None:
        """None where the file cannot be read after all."""
        if path not in self.digests and (file := self.scan.files.get(path)):
            self._read(path, file, None)
        return self.digests.get(path)

    def _read(self, path: str, file: Path, known: Facts | None) -> None:
        stamp = self.scan.stamps[str(file)]
        try:
            data = load(path, file, self._limits)
        except Skipped as kind:
            self.facts[path] = Facts(stamp, skipped=str(kind))
            return
        except OSError as error:
            self.scan.unreadable[path] = error.strerror or str(error)
            return
        file_hash = content_hash(data)
        if known and known.hash == file_hash:
            self.facts[path] = replace(known, stamp=stamp)
            return
        digest = self.digests[path] = digest_of(path, data, in_vault=self._in_vault)
        references: list[Reference] = [*dict.fromkeys(digest.references)]
        self.facts[path] = Facts(stamp, file_hash, "", references, digest.names)
