"""Text to unit vectors, with any sentence-transformers model or an embeddings server. The model loads on first use."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np

from ..wiki.errors import WikimemError
from ..wiki.text import is_korean
from . import words
from .models import loading, remote
from .models.output import Encoder, Output, Vectors

__all__ = ["Embedded", "Embedder", "Question", "Vectors", "shared_embedder"]

_REMEMBERED_TEXTS = 10_000
# The default model puts all Korean that it does not understand in one spot, where any two texts have a cosine of 0.9.
# These phrases mean nothing, and so find that spot; what a question shares with it counts for less.
_NONSENSE = ("그건 뭐 그렇고요", "아무튼 그런 셈이죠", "쿵짝 뾰롱 삐릭")
_NONSENSE_DISCOUNT = 0.6


@dataclass(frozen=True)
class Embedded:
    vector: Vectors
    words: bytes  # packed word vectors; empty where the model does not show them


@dataclass(frozen=True)
class Question:
    vector: Vectors
    words: Vectors | None


class Embedder:
    def __init__(self, name: str) -> None:
        self.name = name
        self.identity = loading.identity(name)
        self._lock = threading.Lock()
        self._loaded: Encoder | None = None
        self._recent: OrderedDict[str, Embedded] = OrderedDict()
        # One turn asks the wiki and the personal memory the same question, alone and in its context.
        self.question = lru_cache(maxsize=2)(self._question)

    @property
    def capacity(self) -> int:
        return self.load().capacity

    def count(self, text: str) -> int:
        return self.load().count(text)

    def passages(self, texts: Sequence[str]) -> Vectors:
        return np.array([embedded.vector for embedded in self.embed(texts)], dtype=np.float32)

    def query(self, text: str) -> Vectors:
        return self.question(text).vector

    def embed(self, texts: Sequence[str]) -> list[Embedded]:
        with self._lock:
            known = {text: self._recent[text] for text in texts if text in self._recent}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            for text, output in zip(new, self.load().encode(new, "document"), strict=True):
                known[text] = Embedded(_unit(output), words.packed(words.word_vectors(text, output)))
            with self._lock:
                self._recent.update(known)
                while len(self._recent) > _REMEMBERED_TEXTS:
                    self._recent.popitem(last=False)
        return [known[text] for text in texts]

    def _question(self, text: str) -> Question:
        output = self.load().encode([text], "query")[0]
        vector = _unit(output)
        if is_korean(text):
            vector = vector - np.float32(_NONSENSE_DISCOUNT * (vector @ self._nonsense)) * self._nonsense
        return Question(vector, words.word_vectors(text, output))

    @cached_property
    def _nonsense(self) -> Vectors:
        total = sum(map(_unit, self.load().encode(_NONSENSE, "query")))
        return _unit(Output(np.asarray(total, dtype=np.float32)))

    def obstacle(self) -> str | None:
        """Why it cannot be used at once. Nothing is downloaded, converted or sent to find out."""
        try:
            if loading.is_converted("embedder", self.name) or self.load_if_prepared():
                return None
        except WikimemError as error:
            return str(error)
        return (
            f"`{self.name}` is not ready on this machine. `wikimem index` downloads it if need be, and prepares it, "
            "once; so does the first search."
        )

    def load_if_prepared(self) -> bool:
        if self.name.startswith(remote.PREFIX):
            self.load()
        elif not self._loaded and (model := loading.prepared("embedder", self.name)):
            self._loaded = model
        return self._loaded is not None

    def load(self) -> Encoder:
        with self._lock:
            if self._loaded is None:
                is_remote = self.name.startswith(remote.PREFIX)
                self._loaded = remote.RemoteModel(self.name) if is_remote else loading.load("embedder", self.name)
            return self._loaded


def shared_embedder(name: str, root: Path) -> Embedder:
    """One copy of each model a process."""
    return _embedder(loading.located(name, root))


@cache
def _embedder(name: str) -> Embedder:
    return Embedder(name)


def _unit(output: Output) -> Vectors:
    return output.vector / np.float32(np.linalg.norm(output.vector) or 1)
