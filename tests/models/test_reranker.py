import json

import pytest

from copydesk.errors import EmbeddingUnavailable
from copydesk.models.reranker import rerank
from copydesk.settings import ModelSettings


def test_the_converted_model_scores_as_its_publishers_report():
    passages = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square"
        " kilometers.",
        "Berlin is well known for its museums.",
    ]
    scores = rerank(ModelSettings().reranker, "How many people live in Berlin?", passages)
    assert scores == pytest.approx([8.6, -4.3], abs=0.5)


def test_safetensors_of_another_architecture_are_refused_by_name(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "t5"}))
    for name in ("tokenizer.json", "model.safetensors"):
        (tmp_path / name).touch()
    with pytest.raises(EmbeddingUnavailable, match="it is a t5 model"):
        rerank(str(tmp_path), "Why?", ["Because."])
