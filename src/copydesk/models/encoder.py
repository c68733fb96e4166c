"""A small transformer that runs on this machine, one text at a time."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from copydesk.errors import EmbeddingUnavailable
from copydesk.models.model_files import tokenizer_and_weights

Result = TypeVar("Result")

MAX_TOKENS = 256
MAX_CHARACTERS = MAX_TOKENS * 12  # spares the tokenizer text that would be cut anyway
THREADS = min(os.cpu_count() or 1, 8)


class Encoder:
    def __init__(self, name: str) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
        tokenizer, weights = tokenizer_and_weights(name)

        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        self._tokenizer = Tokenizer.from_file(tokenizer)
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._tokenizer.no_padding()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]

    def run(self, text: str, pair: str | None = None) -> NDArray[np.float32]:
        """The model's output for one text, or for a pair.

        There are no batches, since a quantised model's result depends on what shares its batch.
        """
        encoded = self._tokenizer.encode(_readable(text), pair and _readable(pair))
        columns = {
            "input_ids": encoded.ids,
            "attention_mask": encoded.attention_mask,
            "token_type_ids": encoded.type_ids,
        }
        feed = {name: np.array([columns[name]], np.int64) for name in self._inputs}
        output: NDArray[np.float32] = self._session.run(None, feed)[0][0]
        return output


def _readable(text: str) -> str:
    return text[:MAX_CHARACTERS].encode(errors="replace").decode()


@lru_cache(maxsize=2)  # the embedding model and the reranker
def load_encoder(name: str, role: str) -> Encoder:
    """Raises `EmbeddingUnavailable`, with a message that calls the model by its `role`."""
    try:
        return Encoder(name)
    except Exception as error:  # the hub and onnxruntime share no base
        cause = str(error).strip().partition("\n")[0]
        raise EmbeddingUnavailable(f"the {role} {name} cannot be loaded ({cause})") from error


def on_threads(work: Callable[[str], Result], texts: Sequence[str], threads: int) -> list[Result]:
    if min(len(texts), threads) <= 1:
        return list(map(work, texts))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, texts))
