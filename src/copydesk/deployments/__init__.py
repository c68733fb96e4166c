"""The schedules of copydesk.toml: run one now, or serve them all on Prefect."""
