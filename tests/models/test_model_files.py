import hashlib
import re
import threading
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from huggingface_hub import constants
from support.loopback import Response, serve
from tokenizers import Tokenizer

from copydesk.errors import EmbeddingUnavailable
from copydesk.models.embedding import Embedder
from copydesk.models.model_files import tokenizer_and_weights
from copydesk.settings import ModelSettings

DEFAULT = ModelSettings().embedding
TEXT = "The ramp's hoses are inspected every 90 days."
COMMIT = "c0ffee" + "0" * 34


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """Puts a hub on loopback, with an empty cache. Yields the (revision, file) pairs asked for."""

    @contextmanager
    def running(answer):
        asked = []

        def site(request):
            revision, name = re.search(r"/resolve/([^/]+)/(.*)", request.path).groups()
            asked.append((revision, name))
            return answer(revision, name)

        with serve(site) as url, monkeypatch.context() as patch:
            path = "/{repo_id}/resolve/{revision}/{filename}"
            patch.setattr(constants, "ENDPOINT", url)
            patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + path)
            patch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
            patch.setattr(constants, "HF_HUB_OFFLINE", False)
            patch.setenv("HF_HUB_ETAG_TIMEOUT", "30")
            yield asked

    return running


def holding(files, error_code="EntryNotFound"):
    def answer(revision, name):
        if name not in files:
            return Response(status=404, headers={"X-Error-Code": error_code})
        commit = revision if len(revision) == 40 else COMMIT
        etag = hashlib.sha256(files[name]).hexdigest()
        return Response(files[name], headers={"X-Repo-Commit": commit, "ETag": etag})

    return answer


@pytest.mark.parametrize(
    ("name", "revision"),
    [
        (DEFAULT, "751bff37182d3f1213fa05d7196b954e230abad9"),  # what release 0.1.0 was given
        ("ferry/small@v2", "v2"),
        ("ferry/small", "main"),
    ],
)
def test_a_model_is_fetched_once_at_its_revision(hub, name, revision):
    with hub(holding({"tokenizer.json": b"words", "onnx/model.onnx": b"weights"})) as asked:
        paths = tokenizer_and_weights(name)
        assert [Path(path).read_bytes() for path in paths] == [b"words", b"weights"]
        assert {asked_for for asked_for, _ in asked} == {revision}
        asked.clear()
        assert tokenizer_and_weights(name) == paths and asked == []


def test_a_mirror_need_not_say_why_it_lacks_a_file(hub):
    with hub(holding({"tokenizer.json": b"words", "model.onnx": b"weights"}, error_code="")):
        assert Path(tokenizer_and_weights("ferry/small")[1]).read_bytes() == b"weights"


def test_a_failing_hub_is_asked_once_and_the_ways_round_it_are_named(hub):
    embedder = Embedder("ferry/unreachable", None)
    with hub(lambda *_: Response(status=503)) as asked:
        for _ in range(2):
            with pytest.raises(EmbeddingUnavailable, match=r"503.*a folder.*HF_HUB_OFFLINE"):
                embedder.embed_once(TEXT)
    assert len(asked) == 1


def test_a_silent_hub_is_not_waited_for(hub, monkeypatch):
    released = threading.Event()
    with hub(lambda *_: released.wait(60) and Response(status=503)), monkeypatch.context() as patch:
        patch.setenv("HF_HUB_ETAG_TIMEOUT", "0.1")
        with pytest.raises(EmbeddingUnavailable, match="timed out"):
            Embedder("ferry/unreachable", None).embed_once(TEXT)
        released.set()


def test_tensors_in_a_file_of_their_own_are_fetched_too(hub, tmp_path):
    tokenizer, weights = tokenizer_and_weights(DEFAULT)
    expected = Embedder(DEFAULT, None).embed_once(TEXT)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.optimized_model_filepath = str(tmp_path / "model.onnx")
    setting = "session.optimized_model_external_initializers_file_name"
    options.add_session_config_entry(setting, "model.onnx_data")
    onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
    files = {f"onnx/{path.name}": path.read_bytes() for path in tmp_path.glob("model.*")}
    assert len(files["onnx/model.onnx_data"]) > len(files["onnx/model.onnx"])
    with hub(holding(files | {"tokenizer.json": Path(tokenizer).read_bytes()})):
        assert Embedder("ferry/large", None).embed_once(TEXT) @ expected > 0.99


def test_the_first_tokens_vector_is_kept_apart_from_the_mean(tmp_path):
    tokenizer, weights = tokenizer_and_weights(DEFAULT)
    words = Tokenizer.from_file(tokenizer)
    words.no_padding()
    ids = np.array([words.encode(TEXT).ids])
    feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
    tokens = onnxruntime.InferenceSession(weights).run(None, feed)[0][0]
    for name, vector in {f"{DEFAULT}#cls": tokens[0], DEFAULT: tokens.mean(axis=0)}.items():
        [stored] = Embedder(name, tmp_path).embed([TEXT])
        assert stored @ vector / np.linalg.norm(vector) > 0.999
