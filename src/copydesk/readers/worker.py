"""The program of a worker process: read the documents that arrive on standard input.

It says "ready" once. A request is a pickled (payload, settings, fatal steps). The answer is the
name of each step as it begins, then a `Document` or a `DocumentError`.
"""

import gc
import io
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from typing import BinaryIO

from copydesk.errors import DocumentError
from copydesk.readers.cascade import Cascade
from copydesk.readers.finishing import clean
from copydesk.records.document import Document, Payload
from copydesk.settings import ReaderSettings

_OBJECTS_PER_COLLECTION = 100_000  # a page makes thousands, and hardly any in cycles


def serve(lifeline: int | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if lifeline is not None:
        _die_with_parent(lifeline)
    requests, answers = _take_standard_streams()
    sys.setrecursionlimit(20_000)  # old web pages nest unclosed tags a thousand deep

    def send(message: str | Document | DocumentError) -> None:
        pickle.dump(message, answers)
        answers.flush()

    gc.freeze()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    send("ready")
    while requests.peek(1):
        send(_answer(pickle.load(requests), send))


def _answer(
    request: tuple[Payload, ReaderSettings, dict[str, DocumentError]],
    announce: Callable[[str], None],
) -> Document | DocumentError:
    try:
        return Cascade(*request, announce).read()
    except DocumentError as error:
        return DocumentError(error.kind, " ".join(clean(error.message).split()))


def _take_standard_streams() -> tuple[io.BufferedReader, BinaryIO]:
    """Keep the pipes to ourselves, so that nothing a library prints or reads gets into them."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    return requests, answers


def _die_with_parent(lifeline: int) -> None:
    """End this process and its children when the pipe that only the parent holds open closes."""
    if sys.platform == "linux":
        import fcntl

        # The kernel sends the signal, so it works while a native library hangs on to the GIL.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpgrp())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)

    def watch() -> None:
        os.read(lifeline, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    serve(int(sys.argv[1]) if sys.argv[1:] else None)
