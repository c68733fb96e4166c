"""Score passages against a question with a cross-encoder, which reads the two together."""

from collections.abc import Sequence

from copydesk.models.encoder import THREADS, load_encoder, on_threads


def rerank(model: str, question: str, passages: Sequence[str]) -> list[float]:
    """For each passage, the log-odds that it answers. Raises `EmbeddingUnavailable`."""
    encoder = load_encoder(model, "reranker")
    return on_threads(lambda text: encoder.run(question, text).item(), passages, THREADS)
