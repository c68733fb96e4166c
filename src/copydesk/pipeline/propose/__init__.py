"""From documents to manifest lines. Nothing here changes the wiki.

- stages: the order of the work; start here
- options, candidate: what a run is asked for, and a line in the making
- intake, read, on_cluster: recognise and read what is new
- rules, rulebook, duplicates, judge, kinds: what to propose
- coverage: which of the charter's rules need a second look
- draft, version_diff, conflicts: what admitting would write
- manifest_output: where the lines go
"""
