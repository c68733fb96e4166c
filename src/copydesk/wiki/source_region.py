"""Rewrite copydesk's part of a source page around what a person has made of it."""

import json
from typing import Any, NamedTuple

from copydesk.ledger.ledger import Ledger
from copydesk.wiki.citations import without_citations
from copydesk.wiki.merge import merge_lines
from copydesk.wiki.page import END, SOURCE_TEXT, Page, checksum

EDITABLE_KEYS = ("type", "title", "description", "tags", "date")
OWN_KEYS = (
    *EDITABLE_KEYS,
    *("resource", "source_id", "file_hash", "text_hash", "decision", "drafted", "sensitive"),
    *("sources", "generated", "verified"),
)


class Rendering(NamedTuple):
    meta: dict[str, Any]  # the editable keys
    lines: list[str]


def rewrite_region(ledger: Ledger, page: Page, source_id: str, new: Rendering | None) -> list[str]:
    """Write `new`, or remove our part. Returns the person's text wherever it collides."""
    region = page.region()
    begin, end = (region.begin, region.end) if region else (0, -1)
    current = page.lines[begin + 1 : end] if region else []
    stored = ledger.history.rendering(source_id, region.checksum) if region else None
    base = Rendering(*json.loads(stored)) if stored else None
    ours = new.lines if new else []

    if region is None or checksum("\n".join(current)) == region.checksum:
        lines, collisions = ours, list[list[str]]()
    elif base:
        lines, collisions = merge_lines(base.lines, ours, current)
    else:  # in a clone, nothing says which lines are the person's, so none is given up
        known = {*ours, SOURCE_TEXT}
        others = [line for line in current if line.strip() and line not in known]
        lines, collisions = [*ours, *others], [others] if others else []

    if new is None:
        page.lines[begin : end + 1] = lines
    else:
        # Colliding text moves below our part, where it is the wiki's own and can be settled.
        for kept in collisions:
            at = next(n for n in range(len(lines)) if lines[n : n + len(kept)] == kept)
            lines = lines[:at] + lines[at + len(kept) :]
        mark = checksum("\n".join(ours))
        page.lines[begin : end + 1] = [f"<!-- copydesk:begin {source_id} {mark} -->", *lines, END]
        for kept in collisions:
            page.append(
                "Edited by hand", without_citations("\n".join(kept)).strip("\n").split("\n")
            )
        ledger.history.add_rendering(source_id, mark, json.dumps(new))
        page.set_meta(**{k: v for k, v in new.meta.items() if _is_as_written(page, k, base)})
    return [without_citations("\n".join(kept)).strip() for kept in collisions]


def _is_as_written(page: Page, key: str, base: Rendering | None) -> bool:
    if key not in page.meta:
        return True
    return base is not None and str(page.meta[key]) == str(base.meta.get(key))
