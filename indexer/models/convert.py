"""Convert a model to int8 ONNX, and check it against the original. It runs as a process of its own, which takes
torch and a few gigabytes with it when it ends."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any, cast

import numpy as np

from ...wiki.errors import WikimemError
from ...wiki.text import shorten
from .fast import ABOUT, GRAPH, TOKENIZER, FastModel
from .output import Kind, Role
from .stock import StockModel

CANNOT_LOAD, WILL_NOT_CONVERT = 3, 4  # exit statuses; the reason is on stdout

_PUBLISHED = "onnx/model_quint8_avx2.onnx"
_LEAST_COSINE = 0.97
_MOST_LOGIT_ERROR = 1.0
# Of several lengths, since a trace can freeze the length of its example.
_PROBES = (
    "Who approves refunds?",
    "Refunds over $500 need a Team Lead's approval.",
    "배포는 매주 목요일 오후 3시에 합니다.",
    "The office closes early before a public holiday, and the last person out sets the alarm. " * 40,
)


def convert(kind: Kind, name: str, folder: Path) -> str | None:
    """Fill the folder, or tell why the model will not convert."""
    original = StockModel(kind, name, device="cpu", model_kwargs={"attn_implementation": "eager"})
    failures = []
    # Our own export goes first: its speed is measured, and it holds the model's own pooling.
    for make_graph in (_export, _take_published):
        try:
            _describe(original, folder)
            make_graph(original, kind, name, folder)
            _check(original, kind, FastModel(folder))
        except (OSError, MemoryError):
            raise  # no fault of the model's
        except Exception as error:  # noqa: BLE001  (tracing another's model can raise anything)
            failures.append(shorten(f"{type(error).__name__}: {error}", 160))
        else:
            return None
    return failures[0]


def _describe(original: StockModel, folder: Path) -> None:
    (folder / TOKENIZER).write_text(original.model.tokenizer.backend_tokenizer.to_str(), encoding="utf-8")
    pooling = next((module.pooling_mode for module in original.model if hasattr(module, "pooling_mode")), None)
    about = {"max_tokens": original.max_tokens, "prompts": original.prompts, "pooling": pooling}
    (folder / ABOUT).write_text(json.dumps(about), encoding="utf-8")


def _export(original: StockModel, kind: Kind, name: str, folder: Path) -> None:
    import torch
    from onnxruntime.quantization import QuantType, quantize_dynamic

    example = original.model.tokenizer(_PROBES[1], return_tensors="pt")
    inputs = [key for key in ("input_ids", "token_type_ids") if key in example]

    class Unpadded(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.inner = original.model if kind == "embedder" else original.model.model

        def forward(self, *tensors: Any) -> Any:
            features = dict(zip(inputs, tensors, strict=True), attention_mask=torch.ones_like(tensors[0]))
            if kind == "reranker":
                return self.inner(**features).logits
            features = self.inner(features)
            return features["token_embeddings"], features["sentence_embedding"]

    full_size = folder / "full-size"  # a model of over 2 GB is exported as many files
    full_size.mkdir()
    try:
        torch.onnx.export(
            Unpadded().float().eval(),
            tuple(example[key] for key in inputs),
            str(full_size / GRAPH),
            input_names=inputs,
            dynamic_axes={key: {1: "tokens"} for key in inputs},
            opset_version=17,
            dynamo=False,
        )
        # Without the reduced range, products overflow on processors that lack VNNI.
        quantize_dynamic(
            full_size / GRAPH, folder / GRAPH, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8
        )
    finally:
        shutil.rmtree(full_size)


def _take_published(original: StockModel, kind: Kind, name: str, folder: Path) -> None:
    from huggingface_hub import hf_hub_download

    try:
        published = Path(name) / _PUBLISHED if Path(name).is_dir() else Path(hf_hub_download(name, _PUBLISHED))
        graph = published.read_bytes()
    except OSError as error:
        raise LookupError(f"{name} has no {_PUBLISHED}") from error
    (folder / GRAPH).write_bytes(graph)


def _check(original: StockModel, kind: Kind, converted: FastModel) -> None:
    if kind == "reranker":
        error = np.abs(original.judge(_PROBES[0], _PROBES[1:]) - converted.judge(_PROBES[0], _PROBES[1:])).max()
        if not error <= _MOST_LOGIT_ERROR:
            raise ValueError(f"its scores differ from the original's by {error:.2f}")
        return
    roles: tuple[Role, ...] = ("query", "document")
    for role in roles:
        for theirs, ours in zip(original.encode(_PROBES, role), converted.encode(_PROBES, role), strict=True):
            cosine = theirs.vector @ ours.vector / np.linalg.norm(theirs.vector) / np.linalg.norm(ours.vector)
            if not cosine >= _LEAST_COSINE:
                raise ValueError(f"its vectors have a cosine of only {cosine:.3f} to the original's")


def _main(kind: str, name: str, folder: str) -> int:
    try:
        reason, status = convert(cast(Kind, kind), name, Path(folder)), WILL_NOT_CONVERT
    except WikimemError as error:
        reason, status = str(error), CANNOT_LOAD
    print(f"\n{json.dumps(reason)}")
    return status if reason else 0


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
