"""The SQLite ledger: its schema, its migrations and its queries."""
