"""What a front end may ask for, besides a run of the pipeline.

- query, export, health: look at the wiki
- conflicts, edit_pages, memories, build: write to it
- retract, purge/, undo: take things back
- uploads, sent_files, failures, import_manifest, agent_documents, agent_diffs: other ways in
- init, maintenance, background_lint: make and look after a project
- sanitize: what people and agents type
"""
