"""Move in from wikitoolkit: `project` does it, with `settings` and `namespaces`."""
