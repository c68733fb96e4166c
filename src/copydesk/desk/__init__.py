"""The review desk: the queue, the conflicts, the wiki and its health, in a browser."""
