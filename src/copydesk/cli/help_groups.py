"""The headings under which `copydesk --help` lists the commands, with the main job first."""

from typing import TYPE_CHECKING, Any

from typer.core import TyperGroup

from copydesk.cli.environment import pass_down

if TYPE_CHECKING:
    from typer._click import Context, HelpFormatter

GROUPS = {
    "Take documents in": ["init", "ingest", "ingest-jira", "schedule", "read", "check-models"],
    "Review": ["serve", "pending", "diff", "conflicts", "resolve", "audit", "calibrate"],
    "Search and read the wiki": [
        *("ask", "query", "page", "list", "related", "ground", "communities", "changes", "status"),
    ],
    "Shape the topics": ["topics", "redraft"],
    "Take back": ["undo", "retract"],
    "Edit pages": ["remember", "memories", "note", "link", "merge", "delete", "apply-diff"],
    "Connect code, agents and other wikis": [
        *("build", "upsert", "mcp", "context", "capture", "claude", "codex", "gemini", "ns"),
        *("sync", "promote", "import-wiki"),
    ],
    "Share with a team": ["token"],
    "Maintain": ["lint", "reindex", "backup", "restore", "export"],
}


class GroupedHelp(TyperGroup):
    """Lists the commands by `GROUPS`. One that is in no group comes last."""

    def __init__(self, **attributes: Any) -> None:
        super().__init__(**attributes)
        pass_down(next(option for option in self.params if option.name == "env"), self)

    def format_commands(self, ctx: "Context", formatter: "HelpFormatter") -> None:
        shown = [name for name, command in self.commands.items() if not command.hidden]
        grouped = {name for names in GROUPS.values() for name in names}
        groups = GROUPS | {"Other commands": [name for name in shown if name not in grouped]}
        width = max(map(len, shown))
        room = formatter.width - width - 6
        for heading, names in groups.items():
            rows = [
                (name.ljust(width), self.commands[name].get_short_help_str(room))
                for name in names
                if name in shown
            ]
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)
