"""Word-processor documents, slides and sheets."""
