"""Prefect flows and tasks over the pipeline."""
