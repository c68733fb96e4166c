"""The Markdown pages: reading, committing, searching and checking them."""
