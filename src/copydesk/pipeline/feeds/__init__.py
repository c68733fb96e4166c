"""Where a run's documents come from.

- files: files, folders and URLs
- sites: the pages of sitemaps
- jira/: tickets
"""
