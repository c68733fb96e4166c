"""The HTTP API of `copydesk serve`: a thin face on the operations, for whoever has a token."""
