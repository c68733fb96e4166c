"""Supervised document ingestion into a Markdown wiki."""
