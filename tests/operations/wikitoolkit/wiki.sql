CREATE TABLE edges (
    src        TEXT NOT NULL,
    dst        TEXT NOT NULL,
    rel        TEXT NOT NULL DEFAULT 'references',
    provenance TEXT NOT NULL DEFAULT 'extracted',
    PRIMARY KEY (src, dst, rel)
);
INSERT INTO "edges" VALUES('file:deck/winch.py','sym:deck/winch.py#haul','defines','extracted');
INSERT INTO "edges" VALUES('dir:.','dir:deck','contains','extracted');
INSERT INTO "edges" VALUES('dir:.','dir:docs','contains','extracted');
INSERT INTO "edges" VALUES('dir:deck','file:deck/brake.py','contains','extracted');
INSERT INTO "edges" VALUES('dir:deck','file:deck/lift.py','contains','extracted');
INSERT INTO "edges" VALUES('dir:deck','file:deck/winch.py','contains','extracted');
INSERT INTO "edges" VALUES('dir:docs','file:docs/greasing.md','contains','extracted');
INSERT INTO "edges" VALUES('mem-7b8d780207ed','file:deck/winch.py','explains','asserted');
INSERT INTO "edges" VALUES('file:deck/lift.py','file:docs/greasing.md','documented_by','asserted');
INSERT INTO "edges" VALUES('mem-dfb76d225c8e','mem-7b8d780207ed','supports','asserted');
CREATE TABLE meta (
    key   TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
INSERT INTO "meta" VALUES('schema_version','3');
INSERT INTO "meta" VALUES('extractor_fingerprint','{"schema_version":1,"languages":{"python":"ast:5770c688616fe6a7c3813a44fea2c74c8a87e8bf","php":"heuristic:0584a9b36a3d185ac2782aaaa682d0b541d1d731","javascript":"heuristic:ce6b98595b9e270be683f6716868fa4ab5ebc1fd","rust":"heuristic:55793e01bab3c54b7c2077c5e87eda8db7ece5eb","perl":"heuristic:e1ed477008fe50452066b8b564480a3a8d00d152","luau":"heuristic:none"}}');
CREATE TABLE page_attrs (
    concept_id TEXT NOT NULL REFERENCES pages(concept_id) ON DELETE CASCADE,
    key        TEXT NOT NULL,
    value      TEXT NOT NULL,
    PRIMARY KEY (concept_id, key)
);
INSERT INTO "page_attrs" VALUES('mem-8f29591faf0a','type','meeting');
INSERT INTO "page_attrs" VALUES('mem-8f29591faf0a','date','2026-03-02');
INSERT INTO "page_attrs" VALUES('mem-8f29591faf0a','owner','human:ines');
INSERT INTO "page_attrs" VALUES('mem-8f29591faf0a','source','memory');
INSERT INTO "page_attrs" VALUES('entity:project:north-quay-cc954d68','type','project');
INSERT INTO "page_attrs" VALUES('entity:project:north-quay-cc954d68','source','authored');
CREATE TABLE pages (
    concept_id   TEXT PRIMARY KEY,
    node_id      TEXT,
    title        TEXT NOT NULL,
    category     TEXT NOT NULL DEFAULT 'concept',
    summary      TEXT NOT NULL DEFAULT '',
    body         TEXT NOT NULL DEFAULT '',
    source_id    TEXT,
    token_count  INTEGER NOT NULL DEFAULT 0,
    created_at   TEXT NOT NULL,
    updated_at   TEXT NOT NULL,
    origin       TEXT NOT NULL DEFAULT 'ingest',
    asserted_by  TEXT,
    content_hash TEXT
);
INSERT INTO "pages" VALUES('file:deck/brake.py','deck/brake.py','deck/brake.py','module','The old hand brake.','# deck/brake.py

## Content
"""The old hand brake."""


> **Note (2026-12-31, human:tomas):** Nobody uses this.','src-4b9066bbae55',27,'2026-12-31T04:09:15+00:00','2026-12-31T04:09:46+00:00','ingest','human:tomas',NULL);
INSERT INTO "pages" VALUES('file:deck/lift.py','deck/lift.py','deck/lift.py','module','Raises the ramp.','# deck/lift.py

## Content
"""Raises the ramp."""

from deck import winch
','src-2ea79d34f49d',18,'2026-12-31T04:09:15+00:00','2026-12-31T04:09:15+00:00','ingest',NULL,'4c8ce9aadbe75e0a3ff6272d948c0186d650cc08');
INSERT INTO "pages" VALUES('file:deck/winch.py','deck/winch.py','deck/winch.py','module','Controls the Juniper winch.','# deck/winch.py

## API outline
def haul(metres): Wind the cable in.

## Content
"""Controls the Juniper winch."""


def haul(metres):
    """Wind the cable in."""


> **Note (2026-12-31, human:tomas):** The limit switch sticks.
Tap it once.

> **Note (2026-12-31, agent:planner):** A new switch is on order.','src-bce17884004b',77,'2026-12-31T04:09:15+00:00','2026-12-31T04:09:41+00:00','ingest','agent:planner',NULL);
INSERT INTO "pages" VALUES('sym:deck/winch.py#haul','deck/winch.py','haul','symbol','Wind the cable in.','# haul

**kind** function · **language** python · **file** deck/winch.py:L4-5 · **exported** True

(metres)

Wind the cable in.

## Source (excerpt)

def haul(metres):
    """Wind the cable in."""

> **Note (2026-12-31, human:ines):** Never more than 40 metres.','src-bce17884004b',65,'2026-12-31T04:09:15+00:00','2026-12-31T04:10:27+00:00','ingest','human:ines',NULL);
INSERT INTO "pages" VALUES('file:docs/greasing.md','docs/greasing.md','docs/greasing.md','document','Greasing','# docs/greasing.md

## Content
# Greasing

Grease the hinges monthly.

> **Note (2020-01-01, human:nobody):** This line is part of the file.


> **Note (2026-12-31, human:ines):** Use marine grease.','src-7363a510b4db',49,'2026-12-31T04:09:15+00:00','2026-12-31T04:09:55+00:00','ingest','human:ines',NULL);
INSERT INTO "pages" VALUES('dir:.','dir/.','./','overview','Directory overview of . (2 entries)','# Directory .

- [dir:deck] deck — directory
- [dir:docs] docs — directory',NULL,18,'2026-12-31T04:09:15+00:00','2026-12-31T04:09:15+00:00','ingest',NULL,NULL);
INSERT INTO "pages" VALUES('dir:deck','dir/deck','deck/','overview','Directory overview of deck (3 entries)','# Directory deck

- [file:deck/brake.py] brake.py — The old hand brake.
- [file:deck/lift.py] lift.py — Raises the ramp.
- [file:deck/winch.py] winch.py — Controls the Juniper winch.

> **Note (2026-12-31, human:ines):** All of this runs on the deck controller.',NULL,65,'2026-12-31T04:09:15+00:00','2026-12-31T04:09:51+00:00','ingest','human:ines',NULL);
INSERT INTO "pages" VALUES('dir:docs','dir/docs','docs/','overview','Directory overview of docs (1 entries)','# Directory docs

- [file:docs/greasing.md] greasing.md — Greasing',NULL,16,'2026-12-31T04:09:15+00:00','2026-12-31T04:09:15+00:00','ingest',NULL,NULL);
INSERT INTO "pages" VALUES('mem-7b8d780207ed','mem-7b8d780207ed','Cold starts','lesson','The winch stalls below -5 C, so warm it for ten minutes first.','The winch stalls below -5 C, so warm it for ten minutes first.

> Source: https://ferry.example/incidents/7

> **Note (2026-12-31, human:tomas):** Five minutes is enough with the new oil.',NULL,46,'2026-12-31T04:09:21+00:00','2026-12-31T04:10:13+00:00','memory','human:tomas',NULL);
INSERT INTO "pages" VALUES('mem-dfb76d225c8e','mem-dfb76d225c8e','One ramp','decision','We keep one ramp.

- A second would cost too much.
- The quay is too short.','We keep one ramp.

- A second would cost too much.
- The quay is too short.',NULL,18,'2026-12-31T04:09:25+00:00','2026-12-31T04:09:25+00:00','memory','agent:reviewer',NULL);
INSERT INTO "pages" VALUES('mem-0b8b0c006066','mem-0b8b0c006066','The cable is replaced every two years.','note','The cable is replaced every two years.','The cable is replaced every two years.',NULL,9,'2026-12-31T04:09:28+00:00','2026-12-31T04:09:28+00:00','memory','ines',NULL);
INSERT INTO "pages" VALUES('mem-8f29591faf0a','mem-8f29591faf0a','Sea trials','note','Sea trials','Sea trials',NULL,2,'2026-12-31T04:09:33+00:00','2026-12-31T04:09:33+00:00','memory','human:ines',NULL);
INSERT INTO "pages" VALUES('entity:project:north-quay-cc954d68','entity:project:north-quay-cc954d68','North quay','project','A second berth, planned for spring.','A second berth, planned for spring.',NULL,8,'2026-12-31T04:10:31+00:00','2026-12-31T04:10:31+00:00','authored','human:ines',NULL);
