"""A model as sentence-transformers runs it: the original that a conversion is checked against, and the fallback."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...wiki.errors import WikimemError
from ...wiki.text import shorten
from .output import Kind, Output, Role, Vectors

_USUAL_WINDOW = 512


class StockModel:
    def __init__(self, kind: Kind, name: str, *, may_download: bool = True, **options: Any) -> None:
        self.model = _load(kind, name, options, may_download)
        self.max_tokens = int(min(self.model.max_seq_length or _USUAL_WINDOW, _USUAL_WINDOW))
        declared = {role: self.model.prompts.get(role) or "" for role in ("query", "document")}
        # E5 models were trained with these prefixes, but do not declare them.
        is_e5 = "e5" in Path(name).name.lower().split("-") and not any(declared.values())
        self.prompts = {"query": "query: ", "document": "passage: "} if is_e5 else declared
        self._lock = threading.Lock()  # its tokenizer cannot be used by two threads at once

    @property
    def capacity(self) -> int:
        return self.max_tokens - self._count(self.prompts["document"], special=True)

    def count(self, text: str) -> int:
        return self._count(text, special=False)

    def encode(self, texts: Sequence[str], role: Role) -> list[Output]:
        encode = self.model.encode_query if role == "query" else self.model.encode_document
        with self._lock:
            vectors = encode(list(texts), prompt=self.prompts[role] or None, batch_size=16, show_progress_bar=False)
        return [Output(vector) for vector in np.asarray(vectors, dtype=np.float32)]

    def judge(self, question: str, texts: Sequence[str]) -> Vectors:
        import torch

        pairs = [(question, text) for text in texts]
        with self._lock:
            logits = self.model.predict(pairs, activation_fn=torch.nn.Identity(), show_progress_bar=False)
        return np.asarray(logits, dtype=np.float32)

    def _count(self, text: str, *, special: bool) -> int:
        with self._lock:
            return len(self.model.tokenizer.encode(text, add_special_tokens=special))


def _load(kind: Kind, name: str, options: dict[str, Any], may_download: bool) -> Any:
    from sentence_transformers import CrossEncoder, SentenceTransformer
    from transformers.utils import logging as transformers_logging

    loader = SentenceTransformer if kind == "embedder" else CrossEncoder
    bars_were_on = transformers_logging.is_progress_bar_enabled()
    transformers_logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        try:
            return loader(name, local_files_only=True, **options)  # a cached model costs no request
        except Exception:  # whatever is missing, the download fetches or reports
            if not may_download:
                raise
            return loader(name, **options)
    except Exception as error:  # the hub, its HTTP client and the model loaders share no base class
        raise WikimemError(
            f"Cannot load the {kind} `{name}`: {shorten(str(error), 200)} Check your connection to "
            f"huggingface.co and the `{kind}` line of wikimem.toml, which may also name a folder."
        ) from error
    finally:
        if bars_were_on:
            transformers_logging.enable_progress_bar()  # type: ignore[no-untyped-call]
