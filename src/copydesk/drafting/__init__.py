"""Turn a document into a briefing, claims and edits."""
