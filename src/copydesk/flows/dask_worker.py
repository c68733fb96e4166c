"""What runs on a Dask worker. It imports Prefect only when a batch is a Prefect task."""

import asyncio
import pickle
import socket
from dataclasses import dataclass

from copydesk import version
from copydesk.errors import CopydeskError
from copydesk.readers.registry import fingerprint
from copydesk.settings import ReaderSettings


class Parcel:
    """Pickled work or results, which neither Prefect nor Dask can look into or print."""

    def __init__(self, content: object) -> None:
        self.data = pickle.dumps(content, pickle.HIGHEST_PROTOCOL)


@dataclass(frozen=True)
class Installation:
    """What must be the same on every machine, for a document to read the same on each."""

    version: str
    readers: str

    @classmethod
    def here(cls) -> "Installation":
        return cls(version.__version__, fingerprint(ReaderSettings()))

    def difference(self, coordinator: "Installation") -> str | None:
        if self.version != coordinator.version:
            return other_version(self.version, coordinator.version)
        if self.readers != coordinator.readers:
            return (
                "has other readers than this machine; install the same extras (ocr, unstructured)"
                " and reader plug-ins on both"
            )
        return None


def other_version(theirs: str, ours: str) -> str:
    return f"has copydesk {theirs} and this machine has {ours}; install the same version on both"


def run_parcel(coordinator: Installation, parcel: Parcel) -> Parcel:
    """An error comes back in the parcel too: its words could quote a document."""
    worker = f"a Dask worker on {socket.gethostname()}"
    if difference := Installation.here().difference(coordinator):
        return Parcel(CopydeskError(f"{worker} {difference}"))
    try:
        work, batch = pickle.loads(parcel.data)
        return Parcel(work(batch))
    except Exception as error:  # noqa: BLE001 - the coordinator raises it
        return Parcel(CopydeskError(f"{worker} failed ({type(error).__name__}: {error})"))


async def reaches(api_url: str, only_from: str | None) -> bool:
    """Whether the Prefect server answers this worker. One on loopback serves only its own host."""
    import httpx

    if only_from not in (None, socket.gethostname()):
        return False
    try:
        await asyncio.to_thread(httpx.get, f"{api_url.rstrip('/')}/health", timeout=5)
    except httpx.HTTPError:
        return False
    return True
