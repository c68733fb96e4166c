"""Keep the pages and the ledger in step.

- wiki: the one function that writes; start here
- change, folder, secrets: a commit in the making, its files, and what must not reach them
- indexing, hand_edits, lookup: from Markdown to the ledger, and back
- unreadable, bans: the pages that are not taken in, and the claims that stay away
- typed: the headings that people wrote
- sign: tells others that a sweep or a server is at work
- catalog, index_md, index_parts: index.md and log.md
- backup, read_only: a copy of the project, and another's wiki
"""
