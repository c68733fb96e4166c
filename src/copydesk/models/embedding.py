"""Sentence embeddings from a small ONNX model, cached on disk by the hash of their text."""

import hashlib
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from copydesk.errors import EmbeddingUnavailable
from copydesk.models.encoder import MAX_CHARACTERS, THREADS, Encoder, load_encoder, on_threads

Vectors = NDArray[np.float32]

# Pooling changes every vector, so it is part of the name, which stored vectors are keyed by.
_FIRST_TOKEN = "#cls"
_SAVE_EVERY = 64


class Embedder:
    """Loads its model only when a text is not in the cache. Safe to share between threads."""

    def __init__(self, name: str, cache_dir: Path | None, threads: int | None = None) -> None:
        self.name = name
        self._cache_dir = cache_dir
        self._threads = threads or THREADS
        self._lock = threading.Lock()
        self._model: Encoder | EmbeddingUnavailable | None = None

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector per text. Raises `EmbeddingUnavailable`."""
        keys = [self._key(text) for text in texts]
        with closing(self._open_cache()) as cache:
            known = {
                key: row[0]
                for key in set(keys)
                for row in cache.execute("SELECT vector FROM vectors WHERE key = ?", (key,))
            }
            missing = {k: t for k, t in zip(keys, texts, strict=True) if k not in known}
            encoded = zip(missing, self.encode(list(missing.values())), strict=True)
            while fresh := dict(islice(encoded, _SAVE_EVERY)):
                with cache:
                    cache.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", fresh.items())
                known |= fresh
        if not keys:
            return np.zeros((0, 0), np.float32)
        packed = np.frombuffer(b"".join(known[key] for key in keys), np.float16)
        return packed.reshape(len(keys), -1).astype(np.float32)

    def encode(self, texts: Sequence[str]) -> Iterator[bytes]:
        """Each text's vector as it is stored, whatever the cache holds."""
        for start in range(0, len(texts), _SAVE_EVERY):
            yield from on_threads(self._pooled, texts[start : start + _SAVE_EVERY], self._threads)

    def embed_once(self, text: str) -> Vectors:
        """The vector of a text that is not worth keeping, such as a question."""
        return np.frombuffer(self._pooled(text), np.float16).astype(np.float32)

    def _key(self, text: str) -> bytes:
        named = f"{self.name}\0{text[:MAX_CHARACTERS]}"
        return hashlib.sha256(named.encode(errors="replace")).digest()[:16]

    def _open_cache(self) -> sqlite3.Connection:
        if self._cache_dir:
            self._cache_dir.mkdir(parents=True, exist_ok=True)
        path = self._cache_dir / "embeddings.db" if self._cache_dir else ":memory:"
        cache = sqlite3.connect(path, timeout=60)
        cache.execute("PRAGMA synchronous = NORMAL")
        cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
        return cache

    def _pooled(self, text: str) -> bytes:
        tokens = self._loaded().run(text)
        pooled = tokens[0] if self.name.endswith(_FIRST_TOKEN) else tokens.mean(axis=0)
        return bytes((pooled / np.linalg.norm(pooled)).astype(np.float16).tobytes())

    def _loaded(self) -> Encoder:
        with self._lock:
            if self._model is None:
                name = self.name.removesuffix(_FIRST_TOKEN)
                try:
                    self._model = load_encoder(name, "embedding model")
                except EmbeddingUnavailable as error:
                    self._model = error
            if isinstance(self._model, EmbeddingUnavailable):
                raise self._model
            return self._model
