"""Turn bytes into a `Document`."""
