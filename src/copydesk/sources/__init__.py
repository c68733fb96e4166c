"""Find documents and get their bytes."""
