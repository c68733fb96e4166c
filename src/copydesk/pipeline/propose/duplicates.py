"""Files that are gone, and which of several with the same text is the original."""

import os
import re

from copydesk.ledger.sources import SourceRow, Sources
from copydesk.pipeline.propose.candidate import file_name
from copydesk.records.layout import is_local
from copydesk.sources.files import text_path

_COPY = re.compile(r"\b(copy|kopie|copia|copie)\b|\(\d+\)|副本|コピー", re.IGNORECASE)


def is_gone(uri: str) -> bool:
    """Whether a local file is surely not there. One that we may not look at could be."""
    if not uri or not is_local(uri):
        return False
    try:
        os.lstat(text_path(uri))
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        return False
    return False


def is_respelled(known: str, uri: str) -> bool:
    """Whether two paths name one file in different case, as they can on macOS."""
    try:
        return known.casefold() == uri.casefold() and text_path(known).samefile(text_path(uri))
    except OSError:  # one is not there, so they are not the same
        return False


def twins_of(sources: Sources, source: SourceRow) -> list[SourceRow]:
    version = sources.version(source.version)
    found = sources.with_content(version.text_hash) if version else []
    return [twin for twin in found if twin.id != source.id and twin.uri]


def is_original(source: SourceRow) -> bool:
    """Whether a copy adds nothing to it: it was decided on its merits, or still can be."""
    if source.standing.covers(source.version):
        standing = source.standing
        is_ruled_out = standing.rule and not standing.by_person and standing.state != "admitted"
        return not (standing.duplicate or is_ruled_out)
    return not is_gone(source.uri)


def least_like_a_copy(source: SourceRow) -> tuple[bool, bool, bool, int, str]:
    standing, name = source.standing, file_name(source.uri)
    return (
        standing.held_version is None,
        standing.duplicate,
        bool(_COPY.search(name)),
        len(source.uri),
        source.uri,
    )
