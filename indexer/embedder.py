"""Text to unit vectors, with any sentence-transformers model. The model loads on first use."""

import logging
import threading
from collections import OrderedDict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..wiki.errors import WikimemError
from ..wiki.text import shorten

Vectors = NDArray[np.float32]

_REMEMBERED_TEXTS = 10_000
_log = logging.getLogger("wikimem")


class Embedder:
    def __init__(self, name: str) -> None:
        self.name = name
        self._lock = threading.RLock()  # a tokenizer cannot be used by two threads at once
        self._loaded: Any = None
        self._recent: OrderedDict[str, Vectors] = OrderedDict()
        # E5 models were trained with these prefixes, but do not declare them.
        self._is_e5 = "e5" in Path(name).name.lower().split("-")

    @property
    def capacity(self) -> int:
        """How many tokens of a passage the model reads. It drops the rest in silence."""
        model = self._model()
        prefix = "passage: " if self._is_e5 else model.prompts.get("document", "")
        return int(model.max_seq_length or 512) - int(model.tokenizer.num_special_tokens_to_add()) - self.count(prefix)

    def count(self, text: str) -> int:
        with self._lock:
            return len(self._model().tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"])

    def passages(self, texts: Sequence[str]) -> Vectors:
        with self._lock:
            if new := [text for text in dict.fromkeys(texts) if text not in self._recent]:
                self._recent.update(
                    zip(new, self._encode(self._model().encode_document, new, "passage: "), strict=True)
                )
            vectors = np.array([self._recent[text] for text in texts], dtype=np.float32)
            while len(self._recent) > _REMEMBERED_TEXTS:
                self._recent.popitem(last=False)
        return vectors

    def query(self, text: str) -> Vectors:
        with self._lock:
            vector: Vectors = self._encode(self._model().encode_query, [text], "query: ")[0]
        return vector

    def _encode(self, encode: Any, texts: list[str], e5_prefix: str) -> Vectors:
        prompt = e5_prefix if self._is_e5 else None
        vectors = encode(texts, prompt=prompt, batch_size=16, normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, dtype=np.float32)

    def _model(self) -> Any:
        with self._lock:
            if self._loaded is None:
                self._loaded = _load(self.name)
        return self._loaded


def shared_embedder(name: str, root: Path) -> Embedder:
    """One copy of each model a process. A folder may be given relative to the wiki."""
    folder = root / Path(name).expanduser()
    return _embedder(str(folder) if folder.is_dir() else name)


@cache
def _embedder(name: str) -> Embedder:
    return Embedder(name)


def _load(name: str) -> Any:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging as transformers_logging

    bars_were_on = transformers_logging.is_progress_bar_enabled()
    transformers_logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        return SentenceTransformer(name, local_files_only=True)  # a cached model costs no request
    except Exception:  # noqa: BLE001  (whatever is missing, the download below fetches or reports)
        _log.info("Downloading the embedding model %s, once.", name)
    finally:
        if bars_were_on:
            transformers_logging.enable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        return SentenceTransformer(name)
    except Exception as error:  # the hub, its HTTP client and the model loaders share no base class
        raise WikimemError(
            f"Cannot load the embedding model `{name}`: {shorten(str(error), 200)} Check your connection to "
            "huggingface.co and the `embedder` line of wikimem.toml, which may also name a folder."
        ) from error
