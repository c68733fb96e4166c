"""Settings. A flag beats the environment, which beats copydesk.toml, which beats the default."""

import os

from pydantic import BaseModel, ConfigDict, Field

EMBEDDED = "embedded"


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Price(Table):
    """US dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class ModelSettings(Table):
    light: str | None = None
    strong: str | None = None
    embedding: str = "Xenova/all-MiniLM-L6-v2"  # a Hugging Face repository, or a folder
    concurrency: int = Field(8, ge=1)
    timeout: float = Field(120, gt=0)
    retries: int = Field(4, ge=0)
    context_tokens: int | None = Field(None, ge=1024)  # None: what LiteLLM knows of the model
    prices: dict[str, Price] = {}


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
