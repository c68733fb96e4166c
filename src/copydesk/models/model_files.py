"""Find a local model's files: in its folder, in the hub's cache, or on the hub."""

import hashlib
import mmap
import os
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from copydesk.records.files import replace_file

# Stored vectors are keyed by the model's name alone, so a pin must never change.
_PINNED = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
}
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx", "model.safetensors")
# These are run as they were measured, whatever else their repositories hold.
_MEASURED_WEIGHTS = {"cross-encoder/ms-marco-MiniLM-L6-v2": ["model.safetensors"]}
# How ONNX names a file that holds a tensor: the key "location", then the name's length in a byte.
_LOCATION = re.compile(rb"\n\x08location\x12([\x01-\x7f])")
_HUB_TIMEOUT = 3.0  # a query in the prompt hook has 8 s in all


def tokenizer_and_weights(model: str) -> tuple[str, str]:
    """Their paths. `model` is a folder, a repository, or `repository@revision`."""
    folder = Path(model).expanduser()
    if folder.is_dir():
        tokenizer, weights = _in_folder(folder, ["tokenizer.json"]), _in_folder(folder, _WEIGHTS)
        if weights.endswith(".safetensors"):
            weights = _converted(_in_folder(folder, ["config.json"]), weights)
        return tokenizer, weights

    repository, _, revision = model.partition("@")
    hub = _Hub(repository, revision or _PINNED.get(repository))
    _, tokenizer = hub.first_of(["tokenizer.json"])
    name, weights = hub.first_of(_MEASURED_WEIGHTS.get(model, _WEIGHTS))
    if name.endswith(".safetensors"):
        return tokenizer, _converted(hub.first_of(["config.json"])[1], weights)
    if model not in _PINNED:  # those have one file, so a query is spared the search
        for location in _external_data(weights):
            hub.first_of([posixpath.join(posixpath.dirname(name), location)])
    return tokenizer, weights


def _converted(config: str, weights: str) -> str:
    """The ONNX file for some safetensors, which is made once and kept beside the hub's cache."""
    from huggingface_hub import cached_assets_path

    original = Path(weights).resolve()
    version = hashlib.sha256(f"{original} {original.stat().st_mtime_ns}".encode()).hexdigest()
    converted = cached_assets_path("copydesk", "onnx") / f"{version[:16]}.onnx"
    if not converted.exists():
        from copydesk.models.bert import as_onnx

        replace_file(converted, as_onnx(Path(config), original))
    return str(converted)


def _in_folder(folder: Path, candidates: Sequence[str]) -> str:
    for candidate in candidates:
        if (folder / candidate).is_file():
            return str(folder / candidate)
    raise FileNotFoundError(f"{folder} has no {candidates[0]}")


def _external_data(weights: str) -> set[str]:
    """The files beside it in which a large model keeps its tensors."""
    with (
        Path(weights).open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        places = [(found.end(), ord(found[1])) for found in _LOCATION.finditer(data)]
        return {data[start : start + length].decode() for start, length in places}


class _Hub:
    def __init__(self, repository: str, revision: str | None) -> None:
        self._repository = repository
        self._revision = revision
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
        os.environ.setdefault("HF_HUB_VERBOSITY", "error")

    def first_of(self, candidates: Sequence[str]) -> tuple[str, str]:
        """The name and the local path of the first that is cached, or else that the hub has."""
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        for name in candidates:
            cached = try_to_load_from_cache(self._repository, name, revision=self._revision)
            if isinstance(cached, str):
                return name, cached
        for name in candidates:
            if self._has(name):
                return name, hf_hub_download(self._repository, name, revision=self._revision)
        raise FileNotFoundError(f"{self._repository} has no {candidates[0]}")

    def _has(self, name: str) -> bool:
        """Asks once, whereas a download keeps trying an unreachable hub for half a minute."""
        from huggingface_hub import get_hf_file_metadata, hf_hub_url
        from huggingface_hub.errors import (
            HfHubHTTPError,
            OfflineModeIsEnabled,
            RemoteEntryNotFoundError,
        )

        url = hf_hub_url(self._repository, name, revision=self._revision)
        timeout = float(os.environ.get("HF_HUB_ETAG_TIMEOUT") or _HUB_TIMEOUT)
        try:
            get_hf_file_metadata(url, timeout=timeout)
        except OfflineModeIsEnabled as error:
            raise OSError("it has not been downloaded, and HF_HUB_OFFLINE is set") from error
        except Exception as error:  # the hub's client and its HTTP library share no base
            # A mirror may answer a bare 404, without the hub's code for a missing file.
            is_bare = type(error) is HfHubHTTPError and error.response.status_code == 404
            if is_bare or isinstance(error, RemoteEntryNotFoundError):
                return False
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise OSError(
                f"the hub did not supply it: {cause}. Without the hub, name a folder that holds "
                "the model as embedding under [models], or set HF_HUB_OFFLINE=1 to stop asking"
            ) from error
        return True
