"""Web pages, and the HTML inside books and mail."""
