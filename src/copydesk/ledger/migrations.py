"""The ledger's schema, as ordered migrations. A released migration never changes."""

import sqlite3

from copydesk.errors import StoreError

_INITIAL = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE sources (
    id TEXT PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,       -- a URL, or a path relative to the project
    uri TEXT NOT NULL,
    title TEXT NOT NULL DEFAULT '',
    version INTEGER,                -- the latest that was read
    validators TEXT NOT NULL DEFAULT '{}',
    failure TEXT,
    failure_basis TEXT,             -- the bytes and readers that failed
    standing TEXT NOT NULL DEFAULT '{}',
    state TEXT GENERATED ALWAYS AS (json_extract(standing, '$.state'))
);
CREATE INDEX sources_by_uri ON sources (uri);
CREATE INDEX sources_by_state ON sources (state);
CREATE INDEX sources_that_failed ON sources (uri) WHERE failure IS NOT NULL;

CREATE TABLE versions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id TEXT NOT NULL,
    file_hash TEXT NOT NULL,
    text_hash TEXT NOT NULL,
    profile_basis TEXT,
    profile BLOB,
    document BLOB                   -- compressed and redacted; NULL once purged
);
CREATE INDEX versions_by_source ON versions (source_id);
CREATE INDEX versions_by_file ON versions (file_hash);
CREATE INDEX versions_by_text ON versions (text_hash);

-- A sweep is a Jira site with a JQL. Its members are the tickets that its watermark has passed.
CREATE TABLE sweeps (id TEXT PRIMARY KEY, watermark INTEGER NOT NULL);
CREATE TABLE sweep_members (
    source_id TEXT NOT NULL, sweep_id TEXT NOT NULL, PRIMARY KEY (source_id, sweep_id)
) WITHOUT ROWID;

CREATE TABLE runs (id TEXT PRIMARY KEY, header TEXT NOT NULL);

-- A row per manifest line, which binds the line to a version and to a moment.
CREATE TABLE proposals (
    id TEXT PRIMARY KEY,
    source_id TEXT NOT NULL,
    run_id TEXT NOT NULL,
    version INTEGER,
    seen_commit INTEGER NOT NULL,
    judgement TEXT NOT NULL
);
CREATE INDEX proposals_by_source ON proposals (source_id);

CREATE TABLE queue (
    source_id TEXT PRIMARY KEY,
    proposal_id TEXT NOT NULL,
    basis TEXT NOT NULL,            -- the charter, models and reviews that it was judged under
    priority REAL NOT NULL,
    is_audit INTEGER NOT NULL,
    place REAL NOT NULL,            -- a person's order of work, lowest first
    run TEXT NOT NULL,              -- this and the next four are what the desk filters by
    need TEXT NOT NULL,
    proposal TEXT NOT NULL,
    source TEXT NOT NULL,
    rule TEXT NOT NULL,
    entry TEXT NOT NULL
);
CREATE INDEX queue_by_priority ON queue (priority DESC);
-- Both cover their queries, so that no list or count reads the entries.
CREATE INDEX queue_by_place ON queue (place, source_id, run, need, proposal, source, rule);
CREATE INDEX queue_by_facets ON queue (is_audit, run, need, proposal, source, rule);

CREATE TABLE commits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id TEXT NOT NULL,
    at TEXT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    summary TEXT NOT NULL,
    source_id TEXT,
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX commits_by_run ON commits (run_id);
CREATE INDEX commits_by_source ON commits (source_id);

CREATE TABLE decisions (
    commit_id INTEGER PRIMARY KEY,
    source_id TEXT NOT NULL,
    proposal_id TEXT,
    action TEXT NOT NULL,
    decision_source TEXT NOT NULL,
    note TEXT,
    entry TEXT,                     -- the line as it was applied
    standing_before TEXT NOT NULL
);
CREATE INDEX decisions_by_source ON decisions (source_id);

CREATE TABLE revisions (
    page TEXT NOT NULL,
    commit_id INTEGER NOT NULL,
    content BLOB,                   -- compressed; NULL where the commit removed the page
    PRIMARY KEY (page, commit_id)
);
CREATE INDEX revisions_by_commit ON revisions (commit_id);

-- What we wrote on a source page, to tell it from what a person made of it.
CREATE TABLE renderings (
    source_id TEXT NOT NULL, checksum TEXT NOT NULL, content BLOB NOT NULL,
    PRIMARY KEY (source_id, checksum)
);

-- Files that a commit has recorded and not yet put in place.
CREATE TABLE journal (path TEXT PRIMARY KEY, before BLOB, after BLOB);

CREATE TABLE conflicts (
    id TEXT PRIMARY KEY, status TEXT NOT NULL, commit_id INTEGER NOT NULL, record TEXT NOT NULL
);
CREATE INDEX conflicts_by_status ON conflicts (status);
CREATE TABLE conflict_revisions (
    commit_id INTEGER NOT NULL, conflict_id TEXT NOT NULL, before TEXT,
    PRIMARY KEY (commit_id, conflict_id)
);

CREATE TABLE dismissals (
    claim_id TEXT PRIMARY KEY, source_id TEXT NOT NULL, everywhere INTEGER NOT NULL
);
CREATE INDEX dismissals_by_source ON dismissals (source_id);
-- Checksums of people's lines that a source's citation has left, for a purge to find.
CREATE TABLE leftovers (
    source_id TEXT NOT NULL, checksum TEXT NOT NULL, PRIMARY KEY (source_id, checksum)
);
CREATE TABLE redirects (page TEXT PRIMARY KEY, target TEXT NOT NULL);
CREATE TABLE applied_diffs (hash TEXT PRIMARY KEY, commit_id INTEGER NOT NULL);
CREATE TABLE reads (page TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;

-- From here on, everything is derived from the Markdown and `reindex` rebuilds it.
CREATE TABLE pages (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,             -- the file's name in lower case, as a wikilink gives it
    title TEXT NOT NULL,
    category TEXT NOT NULL,
    description TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    hash TEXT NOT NULL,
    source_id TEXT,
    resource TEXT,
    date TEXT,
    aliases TEXT NOT NULL,
    sections TEXT NOT NULL,
    built_from TEXT,                -- the folder that `build` made it from, relative to the project
    built_path TEXT,                -- what it stands for there; '' for that folder itself
    stamp TEXT NOT NULL DEFAULT ''  -- the file's size and time when it was indexed
);
CREATE INDEX pages_by_name ON pages (name);
CREATE INDEX pages_by_source ON pages (source_id);
CREATE INDEX pages_by_category ON pages (category, id);
-- Since index.md was last written.
CREATE TABLE changed_pages (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE INDEX pages_by_root ON pages (built_from) WHERE built_from IS NOT NULL;

CREATE TABLE links (
    page TEXT NOT NULL, target TEXT NOT NULL, name TEXT NOT NULL, rel TEXT NOT NULL,
    is_wikilink INTEGER NOT NULL
);
CREATE INDEX links_by_page ON links (page);
CREATE INDEX links_by_name ON links (name);

CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    page TEXT NOT NULL,
    category TEXT NOT NULL,
    title TEXT NOT NULL,
    locator TEXT NOT NULL,
    text TEXT NOT NULL,
    vector BLOB
);
CREATE INDEX passages_by_page ON passages (page);
CREATE INDEX passages_to_embed ON passages (id)
    WHERE vector IS NULL AND category NOT IN ('code', 'vault');
-- Both hold stems made by prose.words, which also splits Chinese and Japanese.
CREATE VIRTUAL TABLE passage_terms USING fts5(
    terms, tokenize = "unicode61 remove_diacritics 2 categories 'L* N* M* Co'"
);
CREATE VIRTUAL TABLE statement_terms USING fts5(
    terms, tokenize = "unicode61 remove_diacritics 2 categories 'L* N* M* Co'"
);

CREATE TABLE statements (
    id INTEGER PRIMARY KEY,
    page TEXT NOT NULL,
    section TEXT NOT NULL,
    text TEXT NOT NULL,
    source_id TEXT,
    claim_id TEXT,
    quote TEXT,                     -- only on the claim's own source page
    locator TEXT,
    edited INTEGER NOT NULL
);
CREATE INDEX statements_by_page ON statements (page);
CREATE INDEX statements_by_source ON statements (source_id);
CREATE INDEX statements_by_claim ON statements (claim_id);
"""

_BLOCKS = """
ALTER TABLE statements ADD COLUMN role TEXT;
-- A hash of the piece of its page that a row was derived from.
ALTER TABLE statements ADD COLUMN piece INTEGER;
ALTER TABLE passages ADD COLUMN piece INTEGER;
ALTER TABLE pages ADD COLUMN is_superseded INTEGER NOT NULL DEFAULT 0;
CREATE INDEX pages_superseded ON pages (id) WHERE is_superseded;
ALTER TABLE pages ADD COLUMN is_set_aside INTEGER NOT NULL DEFAULT 0;
CREATE INDEX pages_set_aside ON pages (source_id) WHERE is_set_aside;
-- Hashes of the names that a source goes by, and of those that it supersedes or is superseded by.
CREATE TABLE successions (
    name TEXT NOT NULL, kind TEXT NOT NULL, source_id TEXT NOT NULL, page TEXT NOT NULL,
    PRIMARY KEY (name, kind, page)
) WITHOUT ROWID;
CREATE INDEX successions_by_source ON successions (source_id, kind);
CREATE INDEX successions_by_page ON successions (page);
INSERT INTO meta SELECT 'successions', 'unread' WHERE EXISTS (SELECT 1 FROM pages);
-- The ids of the pages and sources that a page's blocks will link to, once they are in the wiki.
CREATE TABLE awaited (
    name TEXT NOT NULL, page TEXT NOT NULL, PRIMARY KEY (name, page)
) WITHOUT ROWID;
CREATE INDEX awaited_by_page ON awaited (page);

-- Topics that a person refused, deleted or renamed, and those that they asked for by name.
CREATE TABLE topic_rulings (
    commit_id INTEGER NOT NULL,
    record TEXT NOT NULL,
    page TEXT GENERATED ALWAYS AS (json_extract(record, '$.page')),
    target TEXT GENERATED ALWAYS AS (json_extract(record, '$.target'))
);
CREATE INDEX topic_rulings_by_page ON topic_rulings (page);
CREATE TABLE asked_topics (mark TEXT PRIMARY KEY) WITHOUT ROWID;
-- A page that was deleted before this schema stays deleted too, if that banned its claims.
INSERT INTO topic_rulings
SELECT c.id, json_object(
    'page', page, 'title', upper(substr(page, 8, 1)) || replace(substr(page, 9), '-', ' ')
)
FROM revisions r JOIN commits c ON c.id = r.commit_id
WHERE page GLOB 'topics/*' AND content IS NULL
AND (action = 'delete' OR action = 'hand-edit' AND EXISTS (
    SELECT 1 FROM revisions w JOIN decisions USING (commit_id) JOIN dismissals USING (source_id)
    WHERE w.page = r.page
))
AND c.id = (SELECT max(commit_id) FROM revisions WHERE page = r.page)
AND page NOT IN (SELECT page FROM redirects);

-- A chat model's verdict on a new statement and another source's. A mark is a hash of the words.
CREATE TABLE relations (
    source_id TEXT NOT NULL, mark TEXT NOT NULL, other_source TEXT NOT NULL,
    other_mark TEXT NOT NULL, relation TEXT NOT NULL, model TEXT NOT NULL,
    PRIMARY KEY (source_id, mark, other_source, other_mark)
) WITHOUT ROWID;
CREATE INDEX relations_by_other ON relations (other_source, other_mark);
"""

_ANSWERS = """
ALTER TABLE passages ADD COLUMN heading TEXT NOT NULL DEFAULT '';
ALTER TABLE passages ADD COLUMN markdown TEXT NOT NULL DEFAULT '';
ALTER TABLE passages ADD COLUMN quotable INTEGER NOT NULL DEFAULT 1;
-- The longer passages serve until the next search or run cuts them again.
UPDATE passages SET piece = NULL WHERE piece IS NOT NULL;
INSERT INTO meta SELECT 'recut', 'due' WHERE EXISTS (SELECT 1 FROM passages);

CREATE TABLE declined_questions (
    mark TEXT PRIMARY KEY, question TEXT NOT NULL, count INTEGER NOT NULL, at TEXT NOT NULL
);

CREATE INDEX declared_successions ON successions (kind) WHERE kind != 'is';

CREATE TABLE tokens (
    hash TEXT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, created_at TEXT NOT NULL,
    revoked_at TEXT
);

-- The files in vectors/. Each indexes the passages of a category with after < id <= last.
CREATE TABLE vector_parts (
    name TEXT PRIMARY KEY, category TEXT NOT NULL, after INTEGER NOT NULL, last INTEGER NOT NULL,
    checksum INTEGER NOT NULL, size INTEGER NOT NULL, gone INTEGER NOT NULL
);
CREATE INDEX passages_embedded ON passages (category, id) WHERE vector IS NOT NULL;
CREATE TRIGGER vector_changed AFTER UPDATE OF vector ON passages
WHEN new.vector IS NOT old.vector BEGIN
    DELETE FROM vector_parts WHERE category = new.category AND after < new.id AND new.id <= last;
END;
CREATE TRIGGER vector_gone AFTER DELETE ON passages WHEN old.vector IS NOT NULL BEGIN
    UPDATE vector_parts SET gone = gone + 1
    WHERE category = old.category AND after < old.id AND old.id <= last;
END;

-- Hashes of a sample of each admitted version's phrases, once there are too many to load.
CREATE TABLE phrases (
    hash INTEGER NOT NULL, version INTEGER NOT NULL, PRIMARY KEY (hash, version)
) WITHOUT ROWID;
CREATE TABLE sampled_versions (version INTEGER PRIMARY KEY);

CREATE TABLE retrievals (
    wiki TEXT NOT NULL, page TEXT NOT NULL, question TEXT NOT NULL, project TEXT NOT NULL,
    UNIQUE (wiki, page, question, project)
);
CREATE TRIGGER newest_retrievals AFTER INSERT ON retrievals
BEGIN DELETE FROM retrievals WHERE rowid <= new.rowid - 100000; END;
CREATE TABLE promotions (mark TEXT PRIMARY KEY) WITHOUT ROWID;

-- What `sync` last found on both sides. A key's latest row counts, unless its run was undone.
CREATE TABLE synced (
    id INTEGER PRIMARY KEY, server TEXT NOT NULL, key TEXT NOT NULL, mark TEXT, page TEXT,
    run_id TEXT
);
CREATE INDEX synced_keys ON synced (server, key);

-- Each document adds a segment, and each claim's check for conflicts reads them all: merge sooner.
INSERT INTO statement_terms (statement_terms, rank) VALUES ('crisismerge', 3);
"""

MIGRATIONS: list[tuple[str, str]] = [
    ("initial", _INITIAL),
    ("blocks", _BLOCKS),
    ("answers", _ANSWERS),
]


def schema_version(connection: sqlite3.Connection) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise StoreError(
            f"the ledger has schema {version}, from a newer copydesk; upgrade copydesk to open it"
        )
    return version


def migrate(connection: sqlite3.Connection) -> None:
    """Apply each migration that the ledger lacks, whole or not at all."""
    for number, (_name, script) in enumerate(MIGRATIONS, 1):
        if number > schema_version(connection):
            connection.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT;")
