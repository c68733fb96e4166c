"""Turn a BERT model's safetensors into an ONNX file with 8-bit weights, without PyTorch.

Many small models are published only as safetensors. The graph takes one text at a time, so it
needs no padding and no mask. It gives a vector for each token, or a classifier's scores.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators
_LARGEST_WEIGHT = 63  # with a full 8 bits, sums overflow on processors without VNNI


def as_onnx(config_file: Path, weights_file: Path) -> bytes:
    """Raises `ValueError` for another architecture."""
    config = json.loads(config_file.read_bytes())
    kind = (config.get("model_type"), config.get("hidden_act"))
    if kind != ("bert", "gelu") or config.get("position_embedding_type", "absolute") != "absolute":
        raise ValueError(f"it is a {kind[0]} model; only BERT runs without an ONNX file")
    weights = {name.removeprefix("bert."): each for name, each in load_file(weights_file).items()}
    graph = _Graph(weights, config["layer_norm_eps"])
    tokens = graph.embeddings()
    for layer in range(config["num_hidden_layers"]):
        tokens = graph.layer(f"encoder.layer.{layer}", tokens, config["num_attention_heads"])
    output = graph.classifier(tokens) if "classifier.weight" in weights else tokens
    return bytes(graph.model(output).SerializeToString())


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, weights: Mapping[str, NDArray[Any]], epsilon: float) -> None:
        self._weights = weights
        self._epsilon = epsilon
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def embeddings(self) -> str:
        length = self._node("Squeeze", self._node("Shape", "input_ids", start=1))
        zero, one = self._constant(np.array(0, np.int64)), self._constant(np.array(1, np.int64))
        places = self._node("Range", zero, length, one)
        total = self._node("Add", self._rows("word", "input_ids"), self._rows("position", places))
        return self._normalised("embeddings", total, self._rows("token_type", "token_type_ids"))

    def layer(self, name: str, tokens: str, heads: int) -> str:
        parts = [
            self._linear(f"{name}.attention.self.{part}", tokens)
            for part in ("query", "key", "value")
        ]
        attended = self._node("MultiHeadAttention", *parts, domain=_RUNTIME, num_heads=heads)
        attended = self._linear(f"{name}.attention.output.dense", attended)
        tokens = self._normalised(f"{name}.attention.output", attended, tokens)
        widened = self._node("Gelu", self._linear(f"{name}.intermediate.dense", tokens))
        narrowed = self._linear(f"{name}.output.dense", widened)
        return self._normalised(f"{name}.output", narrowed, tokens)

    def classifier(self, tokens: str) -> str:
        first = self._node("Gather", tokens, self._constant(np.array(0, np.int64)), axis=1)
        return self._linear("classifier", self._node("Tanh", self._linear("pooler.dense", first)))

    def model(self, output: str) -> onnx.ModelProto:
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"])
            for name in ("input_ids", "token_type_ids")
        ]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "bert", inputs, outputs, self._constants)
        operators = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=9)

    def _rows(self, table: str, numbers: str) -> str:
        rows = self._weights[f"embeddings.{table}_embeddings.weight"].astype(np.float16)
        chosen = self._node("Gather", self._constant(rows), numbers)
        return self._node("Cast", chosen, to=TensorProto.FLOAT)

    def _linear(self, name: str, given: str) -> str:
        matrix = self._weights[f"{name}.weight"].astype(np.float32).T
        scales = np.maximum(np.abs(matrix).max(axis=0), 1e-9) / np.float32(_LARGEST_WEIGHT)
        rounded = self._constant(np.round(matrix / scales).astype(np.int8))
        inputs = (given, rounded, self._constant(scales), "", self._floats(f"{name}.bias"))
        return self._node("DynamicQuantizeMatMul", *inputs, domain=_RUNTIME)

    def _normalised(self, name: str, given: str, added: str) -> str:
        scale, bias = (self._floats(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        total = self._node("Add", given, added)
        return self._node("LayerNormalization", total, scale, bias, epsilon=self._epsilon)

    def _floats(self, name: str) -> str:
        return self._constant(self._weights[name].astype(np.float32))

    def _constant(self, values: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(values, name))
        return name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"result{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name
