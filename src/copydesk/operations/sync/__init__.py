"""Move memories, notes and links between this wiki and a server.

`snapshot` reads a wiki's items, `pairing` tells which memories are the same on both sides, `plan`
compares them with what both last shared, and `steps` writes. `exchange` does all that for a push
or a pull. A server runs only `snapshot` and `steps`, and keeps nothing about its clients.
"""
