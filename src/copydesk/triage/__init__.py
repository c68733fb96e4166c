"""Judge documents against the charter."""
