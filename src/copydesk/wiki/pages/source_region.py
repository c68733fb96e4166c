"""Rewrite copydesk's part of a source page around what a person has made of it."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from copydesk.ledger.ledger import Ledger
from copydesk.wiki.pages.citations import without_citations
from copydesk.wiki.pages.line_merge import merge_lines
from copydesk.wiki.pages.markup import plain
from copydesk.wiki.pages.page import END, Page, checksum
from copydesk.wiki.pages.reformatting import as_first_written
from copydesk.wiki.pages.source_claims import is_evidence

_GENERATOR_KEYS = ("layout", "template", "weight", "permalink", "slug")  # steer a site's build
_EDITABLE_KEYS = ("type", "title", "description", "tags", "date")
OWN_KEYS = (
    *("resource", "source_id", "file_hash", "text_hash", "decision", "drafted", "sensitive"),
    *("url", "source_links", "sources", "generated", "verified"),
    *("standing", "successors", "outlived"),
)


_IN_SUMMARY = re.compile(r"^$|^# |^## (Claims|Full text)$|\[\^s-")


class Rendering(NamedTuple):
    meta: dict[str, Any]  # the editable keys, and the document's fields
    lines: list[str]


def rewrite_region(ledger: Ledger, page: Page, source_id: str, new: Rendering | None) -> list[str]:
    """Write `new`, or remove our part. Returns the person's text wherever it collides."""
    region, history = page.region(), ledger.history
    begin, end = (region.begin, region.end) if region else (-1, len(page.lines))
    current, ours = page.lines[begin + 1 : end], new.lines if new else []
    stored = (
        history.rendering(source_id, region.checksum)
        if region
        else history.last_rendering(source_id)
    )
    base = Rendering(*json.loads(stored)) if stored else None
    begin = max(begin, 0)

    if not current or (region and checksum("\n".join(current)) == region.checksum):
        lines, collisions = ours, list[list[str]]()
    elif base and region:
        current = as_first_written(base.lines, current)
        merged = merge_lines(*map(_with_evidence, (base.lines, ours, current)))
        lines, *collisions = (_split(part) for part in (merged.lines, *merged.collisions))
    else:  # a formatter has stripped the markers, or a clone has no record of what we wrote
        known = {"", *map(plain, [*ours, *(base.lines if base else [])])}
        others = [line for line in current if plain(line) not in known]
        lines, collisions = [*ours, *others], [others] if others else []

    if new is None:
        page.lines[begin : end + 1] = lines
        keys = (*_EDITABLE_KEYS, *_field_keys(page))
        page.set_meta(**{k: None for k in keys if not base or _is_as_written(page, k, base)})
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
        meta = dict.fromkeys(_field_keys(page)) | new.meta
        page.set_meta(**{k: v for k, v in meta.items() if _is_as_written(page, k, base)})
    return [without_citations("\n".join(kept)).strip() for kept in collisions]


def as_frontmatter(fields: Mapping[str, Any]) -> dict[str, Any]:
    """A document's own fields, renamed where a key means something else on its page."""
    taken = (*_EDITABLE_KEYS, *OWN_KEYS, "aliases", "built", "self")
    shown = {key: value for key, value in fields.items() if key not in _GENERATOR_KEYS}
    return {f"document_{key}" if key in taken else key: value for key, value in shown.items()}


def _field_keys(page: Page) -> list[str]:
    generated = page.meta.get("generated")
    keys = generated.get("fields") if isinstance(generated, dict) else None
    return [*map(str, keys)] if isinstance(keys, list) else []


def recover_rendering(ledger: Ledger, page: Page) -> None:
    """Record what copydesk wrote on a page from elsewhere, where its checksum confirms that."""
    region = page.region()
    if region is None or ledger.history.rendering(region.source_id, region.checksum):
        return
    inside = page.lines[region.begin + 1 : region.end]
    summary = inside[: region.source_text - region.begin - 1]
    briefing = [line for line in summary if line.strip()][1:2]
    ours = [
        line
        for line in summary
        if line in briefing or _IN_SUMMARY.search(line) or is_evidence(line)
    ]
    for lines in (inside, ours + inside[len(summary) :]):
        if checksum("\n".join(lines)) == region.checksum:
            meta = {key: page.meta.get(key) for key in (*_EDITABLE_KEYS, *_field_keys(page))}
            written = json.dumps(Rendering(meta, lines), default=str)
            ledger.history.add_rendering(region.source_id, region.checksum, written)
            return


def _with_evidence(lines: list[str]) -> list[str]:
    """Each claim with the line below it, since those lines are too alike to be aligned alone."""
    units: list[str] = []
    for line in lines:
        if units and is_evidence(line):
            units[-1] += f"\n{line}"
        else:
            units.append(line)
    return units


def _split(units: list[str]) -> list[str]:
    return [line for unit in units for line in unit.split("\n")]


def _is_as_written(page: Page, key: str, base: Rendering | None) -> bool:
    if key not in page.meta:
        return True
    return base is not None and str(page.meta[key]) == str(base.meta.get(key))
