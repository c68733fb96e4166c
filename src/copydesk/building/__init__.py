"""Turn an Obsidian vault or a code repository into pages, with no model."""
