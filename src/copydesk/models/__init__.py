"""Chat and embedding models, with their cache and budget."""
