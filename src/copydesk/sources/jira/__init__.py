"""Jira tickets as documents."""
