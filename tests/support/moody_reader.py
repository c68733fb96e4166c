"""A plug-in reader that behaves as badly as its document tells it to."""

import ctypes
import os
import signal
import sys
from pathlib import Path

from copydesk.records.document import Document, Segment


class MoodyReader:
    name = "moody"
    formats = frozenset({"mood", "txt", "docx"})

    def read(self, payload, file_format, settings):
        mood, _, pid_file = payload.data.decode(errors="replace").partition(" ")
        print("Noise on standard output")
        os.write(2, b"Noise on standard error")
        if mood == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        elif mood == "exit":
            sys.exit(3)
        elif mood == "raise":
            raise KeyError("surprise")
        elif mood == "stall":  # only the first time
            if not Path(pid_file).exists():
                Path(pid_file).write_text(str(os.getpid()))
                ctypes.PyDLL(None).sleep(60)
            return Document(title="", segments=[Segment(locator="all", text="Read at last")])
        elif mood in ("hang", "swell"):
            self.ballast = b"x" * (400_000_000 if mood == "swell" else 0)
            if pid_file:
                Path(pid_file).write_text(str(os.getpid()))
            ctypes.PyDLL(None).sleep(60)  # holds the GIL, as a native library would
        text = "" if mood == "mute" else f"Read by process {os.getpid()}"
        return Document(title="", segments=[Segment(locator="all", text=text)])


def install(folder):
    """Make `folder` hold a package that offers this reader, and one that cannot be imported."""
    info = folder / "moody-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: moody\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        f"[copydesk.readers]\nmoody = {__name__}:MoodyReader\nabsent = no_such_module:Reader\n"
    )
