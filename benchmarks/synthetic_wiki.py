"""A large wiki, written straight into the ledger and wiki/ with no model run on its documents.

A document has four passages of 40 words, some of its subject and the rest drawn by Zipf's law.
Its vectors are scattered around the real vector of its subject. Every tenth has a topic page.
"""

import itertools
import json
import random
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from workbench import ACTS, PARTS, invented_name

from copydesk.ledger.fulltext import Passage, Statement
from copydesk.ledger.ledger import Ledger
from copydesk.ledger.pages import Link, PageRow, name_of
from copydesk.ledger.sources import Standing
from copydesk.models.embedding import Embedder
from copydesk.pipeline.propose.candidate import yardstick
from copydesk.records.charter_file import load_charter
from copydesk.records.document import Document, Segment
from copydesk.records.layout import Layout
from copydesk.settings import ModelSettings
from copydesk.triage.profile import PROFILE_VERSION, build_profiles
from copydesk.wiki.store.folder import Folder, content_hash

MODEL = ModelSettings().embedding
SUBJECTS = [f"the {part} of the pump is {act}" for part in PARTS for act in ACTS]
WORDS = [invented_name(-number).lower() for number in range(1, 50_001)]
_ZIPF = list(itertools.accumulate(1 / (rank + 10) for rank in range(len(WORDS))))


def title_of(number: int) -> str:
    return f"{invented_name(number)} manual"


def paragraphs_of(number: int) -> list[str]:
    chance = random.Random(number)
    subject = SUBJECTS[number % len(SUBJECTS)].capitalize()
    drawn = [" ".join(chance.choices(WORDS, cum_weights=_ZIPF, k=16)) for _ in range(8)]
    return [f"{subject} with {drawn[n]}. It is {drawn[n + 4]}." for n in range(4)]


def text_of(number: int) -> str:
    return "\n\n".join([f"# {title_of(number)}", *paragraphs_of(number)]) + "\n"


def scattered(around: np.ndarray, spread: float, chance: np.random.Generator) -> np.ndarray:
    vector = around + spread * chance.standard_normal(len(around)) / np.sqrt(len(around))
    return vector / np.linalg.norm(vector)


def fill(project: Path, numbers: range) -> None:
    layout = Layout(project)
    for folder in (layout.state, layout.wiki / "sources", layout.wiki / "topics"):
        folder.mkdir(parents=True, exist_ok=True)
    ledger = Ledger(layout.ledger)
    ledger.database.run("PRAGMA cache_size = -500000")
    centres = Embedder(MODEL, None).embed(SUBJECTS)
    with ledger.transaction():
        ledger.database.set_meta("embedding", MODEL)
        for number in numbers:
            chance = np.random.default_rng(number)
            vector = scattered(centres[number % len(SUBJECTS)], 0.8, chance)
            source_id = _admit(ledger, layout, number, vector)
            pages = [f"sources/{number}", *([f"topics/{number}"] if number % 10 == 0 else [])]
            for page in pages:
                _write_page(ledger, layout, page, number, source_id)
                passages = ledger.database.column("SELECT id FROM passages WHERE page = ?", page)
                ledger.fulltext.set_vectors(
                    (scattered(vector, 0.6, chance).astype(np.float16).tobytes(), passage)
                    for passage in passages
                )
    ledger.database.close()


def _admit(ledger: Ledger, layout: Layout, number: int, vector: np.ndarray) -> str:
    """One document in two counts as a person's decision."""
    key = f"../earlier/{number}.md"
    source = ledger.sources.add(key, layout.uri_of(key))
    segments = [Segment(locator="start", text=text_of(number))]
    document = Document(title=title_of(number), segments=segments)
    version = ledger.sources.add_version(source.id, f"file {number}", f"text {number}", document)
    profile = replace(build_profiles([document], None)[0], vector=vector, english=True)
    ledger.sources.set_profile(version, f"{PROFILE_VERSION} {MODEL}", profile.to_bytes())
    standing = Standing(
        state="admitted",
        decided_version=version,
        held_version=version,
        by_person=number % 2 == 0,
        drafted=True,
    )
    ledger.sources.set_standing(source.id, standing)
    commit = ledger.history.add_commit(
        "r-0", "2026-01-01T00:00:00Z", "process:auto", "admit", document.title, source.id
    )
    ledger.database.run(
        "INSERT INTO decisions VALUES (?, ?, ?, 'admit', ?, NULL, NULL, '{}')",
        *(commit.id, source.id, f"p-{number}", "human" if standing.by_person else "auto"),
    )
    ledger.database.run(
        "INSERT INTO proposals VALUES (?, ?, 'r-0', ?, 0, ?)",
        *(f"p-{number}", source.id, version, _judgement(layout)),
    )
    ledger.database.set_meta("logged", str(commit.id))
    return source.id


@cache
def _judgement(layout: Layout) -> str:
    measure = yardstick(load_charter(layout.charter).charter, ModelSettings())
    judged = {
        "proposed_action": "admit",
        "tier": "light",
        "scores": {"relevance": 0.9, "density": 0.9, "novelty": 0.9, "durability": 1.0},
        "composite": 0.92,
        "claim_ids": [f"c-{number:010}" for number in range(4)],
        "yardstick": measure,
    }
    return json.dumps(judged)


def _write_page(ledger: Ledger, layout: Layout, page: str, number: int, source_id: str) -> None:
    is_source = page.startswith("sources/")
    category = "source" if is_source else "topic"
    title = title_of(number) if is_source else invented_name(number)
    paragraphs = paragraphs_of(number)[: 4 if is_source else 1]
    data = "\n\n".join([f"# {title}", *paragraphs]).encode()
    (layout.wiki / f"{page}.md").write_bytes(data)
    row = PageRow(
        id=page,
        name=name_of(page),
        title=title,
        category=category,
        description=paragraphs[0][:80],
        tokens=len(data) // 4,
        hash=content_hash(data),
        source_id=source_id if is_source else None,
        resource=f"../earlier/{number}.md" if is_source else None,
        date=None,
        aliases=(),
        sections=(),
        stamp=Folder(layout.wiki).stamp(f"{page}.md"),
    )
    links = [] if is_source else [Link(page, f"sources/{number}", str(number), "links", False)]
    ledger.pages.save(row, links)
    passages = [Passage(page, category, title, "start", text) for text in paragraphs]
    statements = [
        Statement(page, "", text, source_id, f"c-{number}", text if is_source else None)
        for text in paragraphs[0].split(". ")
    ]
    ledger.fulltext.save(page, {0: partial(iter, passages)}, {0: partial(iter, statements)})
