"""Propose much-read pages to a shared wiki.

`counting` notes what questions retrieve, `choosing` says which pages may not go, `documents` writes
the others out with their citations, `sending` sends those that are new, and `targets` reaches the
other wiki.
"""
