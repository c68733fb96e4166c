"""Propose much-read pages to a shared wiki.

`counting` notes what questions retrieve, `choosing` finds the pages that may go, `documents` writes
them out with their citations, and `sending` puts those in the other wiki's queue.
"""
