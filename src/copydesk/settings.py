"""Settings. A flag beats a variable, which beats copydesk.toml, which beats the default.

Within copydesk.toml, the [env.NAME] in force beats the rest.
"""

import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from copydesk.errors import UsageError
from copydesk.records.cron import check_cron, check_timezone
from copydesk.records.environments import chosen_environment, fault_in
from copydesk.records.servers import server_url
from copydesk.records.validation import KeyPath, explain, read_text

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]

EMBEDDED = "embedded"
_MODEL_VARIABLES = {"light": "WIKI_LIGHTWEIGHT_MODEL", "strong": "WIKI_MODEL"}

_QUOTED_OR_SPACE = re.compile(
    r'(?s)(#[^\n]*|"""(?:\\.|[^\\])*?"{3,5}|"(?:\\.|[^"\\\n])*"'
    r"|'''.*?'{3,5}|'[^'\n]*')|\u00a0"
)
_NOT_FOR = {
    "jira": (),
    "sources": ("reconcile", "triage"),
    "lint": ("reconcile", "triage", "charter", "max_cost", "limit", "audit_rate"),
    "promote": ("reconcile", "triage", "charter", "max_cost", "limit", "audit_rate"),
}


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Price(Table):
    """US dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class ModelSettings(Table):
    light: str | None = None
    strong: str | None = None
    embedding: str = "Xenova/all-MiniLM-L6-v2"  # a Hugging Face repository, or a folder
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"  # likewise; empty for none
    concurrency: int = Field(16, ge=1)
    timeout: float = Field(120, gt=0)
    retries: int = Field(4, ge=0)
    rate_limit_wait: float = Field(300, ge=0)  # seconds, while no call at all gets through
    reasoning_effort: Effort | None = None  # None: the provider's default; on Ollama, "none"
    context_tokens: int | None = Field(None, ge=1024)  # None: what LiteLLM knows of the model
    second_reading: bool = True  # this and the next are asked of the chat model that drafts
    relating: bool = True
    prices: dict[str, Price] = {}

    @property
    def chat_models(self) -> list[str]:
        """The LiteLLM models named, the strongest last."""
        return [name for name in (self.light, self.strong) if name and name != EMBEDDED]

    @property
    def checks_embedded_tier(self) -> bool:
        """Whether the light tier is embedded, and a chat model stands above it."""
        return self.light in (None, EMBEDDED) and bool(self.chat_models)

    @property
    def roles(self) -> dict[str, str | None]:
        """Which model does what. With only a light chat model, a person is the strong tier."""
        return {
            "light": self.light or EMBEDDED,
            "strong": self.strong or (None if self.chat_models else EMBEDDED),
            "draft": self.chat_models[-1] if self.chat_models else EMBEDDED,
            "embedding": self.embedding,
        }


class ReaderSettings(Table):
    prefer: list[str] = []
    workers: int = Field(default_factory=lambda: min(os.cpu_count() or 1, 8), ge=1)
    timeout: float = Field(600, gt=0)
    memory_mb: int = Field(4096, ge=1)
    max_file_mb: float = Field(500, gt=0)
    max_unpacked_mb: float = Field(2000, gt=0)
    max_pages: int = Field(10_000, ge=1)
    max_cells: int = Field(5_000_000, ge=1)


class FetchSettings(Table):
    timeout: float = Field(30, gt=0)
    max_mb: float = Field(100, gt=0)
    retries: int = Field(3, ge=0)
    max_pages: int = Field(500, ge=1)  # of one sitemap
    delay: float = Field(0.5, ge=0, le=3600)  # seconds between two of its pages


class WikiSettings(Table):
    newer_wins: bool = False
    index_tokens: int = Field(4000, ge=200)
    page_tokens: int = Field(8000, ge=1)
    stale_days: int = Field(730, ge=1)
    keep_questions: bool = True  # those that `ask` declined, and the counts for `promote`


def _check_pattern(pattern: str) -> str:
    from pathspec import GitIgnoreSpec

    GitIgnoreSpec.from_lines([pattern])  # raises a ValueError that quotes it
    return pattern


class BuildSettings(Table):
    """Patterns are written as in a .gitignore at the top of each built folder."""

    exclude: list[Annotated[str, AfterValidator(_check_pattern)]] = []
    include: list[Annotated[str, AfterValidator(_check_pattern)]] = []  # if any, only these files
    max_file_kb: int = Field(1000, ge=1)


class ObsidianSettings(Table):
    vault: str | None = None  # relative to the project
    folder: str = "copydesk"  # within the vault
    categories: list[str] = []
    namespaces: list[str] = ["local"]


class PromotionSettings(Table):
    to: str | None = None  # a namespace
    questions: int = Field(3, ge=1)  # at least, that retrieved a page
    projects: int = Field(2, ge=0)  # at least, from which those came


class JiraSettings(Table):
    """The site and the token come from JIRA_INSTANCE, JIRA_API_TOKEN and JIRA_USERNAME."""

    jql: str | None = None
    custom_fields: list[str] = []  # by name
    attachments: bool = False
    restricted_issues: bool = False
    restricted_comments: bool = False
    internal_notes: bool = False
    overlap_minutes: float = Field(15, ge=10)  # Jira's search trails its writes
    ca_bundle: str | None = None
    gateway: str | None = None  # where scoped tokens work; Atlassian's for an atlassian.net site
    timeout: float = Field(60, gt=0)
    retries: int = Field(6, ge=0)


class DaskSettings(Table):
    scheduler: str | None = None  # its address, such as tcp://10.0.0.5:8786
    timeout: float = Field(30, gt=0)  # how long to wait for the scheduler, or for any worker
    buffer_mb: float = Field(256, gt=0)  # files on their way out, and results on their way back


class AgentSettings(Table):
    trust_diffs: bool = False
    trust_documents: bool = False
    folders: list[Annotated[str, Field(min_length=1)]] = []  # relative to the project
    answer_tokens: int = Field(4000, ge=500)
    preference_tokens: int = Field(500, ge=0)


class ApiSettings(Table):
    requests_per_minute: int = Field(1200, ge=1)  # for each token
    body_mb: float = Field(8, gt=0)  # an upload has the limits of `fetch` and `readers`


def _check_server(url: str) -> str:
    try:
        return server_url(url)
    except UsageError as error:
        raise ValueError(str(error)) from error


class ServerSettings(Table):
    """Where `sync` goes. The token comes from COPYDESK_TOKEN."""

    url: Annotated[str, AfterValidator(_check_server)] | None = None


class Schedule(Table):
    """Paths are relative to the project."""

    jira: str | None = None  # JQL
    sources: list[str] | None = None
    lint: bool = False
    promote: bool = False
    cron: Annotated[str, AfterValidator(check_cron)]
    timezone: Annotated[str, AfterValidator(check_timezone)] = "UTC"
    charter: str | None = None
    max_cost: float | None = Field(None, ge=0)
    limit: int | None = Field(None, ge=1)
    audit_rate: float = Field(0.1, ge=0, le=1)
    reconcile: bool = False
    triage: bool = True
    retries: int = Field(2, ge=0)
    retry_delay: float = Field(300, ge=0, le=86_400)  # seconds

    @model_validator(mode="after")
    def _has_one_job(self) -> Self:
        jobs = {"jira": self.jira is not None, "sources": self.sources is not None}
        jobs |= {"lint": self.lint, "promote": self.promote}
        given = [key for key, is_given in jobs.items() if is_given]
        if not given:
            raise ValueError(
                'has no job; add jira = "JQL", sources = ["FOLDER"], lint = true or promote = true'
            )
        if len(given) > 1:
            raise ValueError(f"has {' and '.join(given)}; give each a schedule of its own")
        if self.jira is not None and not self.jira.strip():
            raise ValueError('jira is blank; write JQL, such as "project = OPS"')
        if self.sources is not None and not (self.sources and all(map(str.strip, self.sources))):
            raise ValueError("sources is empty or has a blank entry; list folders, files or URLs")
        for key in _NOT_FOR[given[0]]:
            if getattr(self, key) != Schedule.model_fields[key].default:
                raise ValueError(f"{key} does not go with {given[0]}; remove it")
        return self


def _check_schedule_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name):  # it names files and deployments
        raise ValueError("name it with up to 64 letters (A to Z), digits, - and _")
    return name


class Settings(Table):
    environment: str | None = None  # the [env.NAME] in force; in the file, the default one
    engine: Literal["auto", "inline", "prefect"] = "auto"
    models: ModelSettings = ModelSettings()
    readers: ReaderSettings = Field(default_factory=ReaderSettings)
    fetch: FetchSettings = FetchSettings()
    wiki: WikiSettings = WikiSettings()
    build: BuildSettings = BuildSettings()
    obsidian: ObsidianSettings = ObsidianSettings()
    promotion: PromotionSettings = PromotionSettings()
    jira: JiraSettings = JiraSettings()
    dask: DaskSettings = DaskSettings()
    agents: AgentSettings = AgentSettings()
    api: ApiSettings = ApiSettings()
    server: ServerSettings = ServerSettings()
    schedules: dict[Annotated[str, AfterValidator(_check_schedule_name)], Schedule] = {}

    def with_flags(self, flags: dict[str, Any]) -> "Settings":
        """These settings under `flags`, nested as in the file, where None means not given."""
        if "environment" in flags:
            raise UsageError("choose an environment with env=NAME, not among the settings")
        try:
            return Settings.model_validate(_merged(self.model_dump(), flags))
        except ValidationError as error:
            raise UsageError(explain(error, Settings)[1]) from error


def _variables() -> dict[str, Any]:
    """Those such as COPYDESK_ENGINE and COPYDESK_MODELS__TIMEOUT."""
    if not any(name.upper().startswith("COPYDESK_") for name in os.environ):
        return {}  # and pydantic-settings, a tenth of a query's time, is not imported
    from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

    class Environment(BaseSettings, Settings):
        model_config = SettingsConfigDict(
            env_prefix="COPYDESK_", env_nested_delimiter="__", env_ignore_empty=True
        )

    try:
        return EnvSettingsSource(Environment)()
    except SettingsError as error:
        raise UsageError(f"{error}; write lists as JSON", "a COPYDESK_ variable") from error


def load_settings(path: Path, environment: str | None = None) -> Settings:
    """Every environment is checked, so that a mistake shows before the day that it is used."""
    text = read_text(path) if path.exists() else ""
    written = _parsed(text, path)
    overlays = written.pop("env", {})
    _check(written, (), text, path)
    if not (isinstance(overlays, dict) and all(isinstance(o, dict) for o in overlays.values())):
        remedy = "give each environment a name, as in [env.dev.server]"
        raise UsageError(f"env holds only tables; {remedy}", path, _line_of(text, ("env",)))
    for name, overlay in overlays.items():
        if fault := fault_in(overlay):
            keys = ("env", name, *fault[0])
            raise UsageError(f"in [env.{name}], {fault[1]}", path, _line_of(text, keys))
        _check(_merged(written, overlay), ("env", name), text, path)
    chosen = chosen_environment(environment, written.get("environment"), list(overlays), path)
    named = {tier: os.environ.get(name) or None for tier, name in _MODEL_VARIABLES.items()}
    try:
        variables = _merged(_variables(), {"models": named})
        merged = _merged(_merged(written, overlays.get(chosen, {})), variables)
        return Settings.model_validate(merged | {"environment": chosen})
    except ValidationError as error:
        keys, message = explain(error, Settings)
        raise UsageError(message, "COPYDESK_" + "__".join(map(str, keys)).upper()) from error


def _parsed(text: str, path: Path) -> dict[str, Any]:
    # Text pasted from a web page or a chat often has no-break spaces around its values.
    text = _QUOTED_OR_SPACE.sub(lambda found: found[1] or " ", text)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).partition(" (at ")
        line = int(found[1]) if (found := re.match(r"line (\d+)", place)) else text.count("\n") + 1
        remedy = "write key = \"text\", and a Windows path in 'single quotes'"
        raise UsageError(f"not valid TOML ({cause}); {remedy}", path, line) from error


def _check(written: dict[str, Any], within: KeyPath, text: str, path: Path) -> None:
    try:
        Settings.model_validate(written)
    except ValidationError as error:
        keys, message = explain(error, Settings)
        place = f"in [env.{within[1]}], " if within else ""
        raise UsageError(place + message, path, _line_of(text, (*within, *keys))) from error


def _merged(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    merged = dict(under)
    for key, value in over.items():
        if isinstance(value, dict):
            below = merged.get(key)
            merged[key] = _merged(below if isinstance(below, dict) else {}, value)
        elif value is not None:
            merged[key] = value
    return merged


def _line_of(text: str, keys: KeyPath) -> int:
    """Follow the keys down the file, since tomllib keeps no positions."""
    lines, at = text.split("\n"), 0
    for key in keys:
        named = re.compile(rf"""^[^#]*(?<![\w-])["']?{re.escape(str(key))}["']?\s*[=.\]]""")
        at = next((n for n in range(at, len(lines)) if named.match(lines[n])), at)
    return at + 1
