"""Read PDFs: find the words on each page, then lay them out as Markdown."""
