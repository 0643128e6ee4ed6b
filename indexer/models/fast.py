"""A converted model under onnxruntime. Nothing here imports torch."""

import json
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from .output import Output, Role, Vectors

GRAPH, TOKENIZER, ABOUT = "model.onnx", "tokenizer.json", "about.json"
T = TypeVar("T")

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# Well over what a token holds, so the rest of a long text need not be tokenized only to be dropped.
_MOST_CHARS_A_TOKEN = 32


class FastModel:
    """Texts run one at a time, a core each. That beats padded batches, and a vector never depends on its batch."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self._about = json.loads((folder / ABOUT).read_text(encoding="utf-8"))
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        self._session = onnxruntime.InferenceSession(folder / GRAPH, options, ["CPUExecutionProvider"])
        self._inputs = [declared.name for declared in self._session.get_inputs()]

    @property
    def capacity(self) -> int:
        return self._room(pair=False) - self.count(self._about["prompts"]["document"])

    def count(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def encode(self, texts: Sequence[str], role: Role) -> list[Output]:
        prompt = self._about["prompts"][role]

        def encode(text: str) -> Output:
            encoding = self._tokenizer.post_process(self._tokens(prompt + text, self._room(pair=False)))
            tokens, *pooled = (output[0] for output in self._run(encoding))
            vector = pooled[0] if pooled else tokens[0] if self._about["pooling"] == "cls" else tokens.mean(axis=0)
            return Output(vector, tokens, [(a - len(prompt), b - len(prompt)) for a, b in encoding.offsets])

        return _on_every_core(encode, texts)

    def judge(self, question: str, texts: Sequence[str]) -> Vectors:
        """A cross-encoder's logit for each text."""
        room = self._room(pair=True)
        asked = self._tokens(question, room // 2)

        def judge(text: str) -> float:
            pair = self._tokenizer.post_process(asked, self._tokens(text, room - len(asked)))
            return float(self._run(pair)[0][0, 0])

        return np.array(_on_every_core(judge, texts), dtype=np.float32)

    def _room(self, *, pair: bool) -> int:
        return int(self._about["max_tokens"] - self._tokenizer.num_special_tokens_to_add(pair))

    def _tokens(self, text: str, most: int) -> Any:
        encoding = self._tokenizer.encode(text[: most * _MOST_CHARS_A_TOKEN], add_special_tokens=False)
        encoding.truncate(most)
        return encoding

    def _run(self, encoding: Any) -> list[Vectors]:
        ids = np.array([encoding.ids], dtype=np.int64)
        types = np.array([encoding.type_ids], dtype=np.int64)
        given = {"input_ids": ids, "token_type_ids": types, "attention_mask": np.ones_like(ids)}
        return list(self._session.run(None, {name: given[name] for name in self._inputs}))


def _on_every_core(work: Callable[[str], T], texts: Sequence[str]) -> list[T]:
    if len(texts) < 2:
        return [work(text) for text in texts]
    with ThreadPoolExecutor(_CORES, "wikimem-model") as pool:
        return list(pool.map(work, texts))
