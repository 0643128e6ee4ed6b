"""Embedders that a program chooses in its own code, where a wiki would name one in its settings."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ....indexer.embedder import Embedder
from ....indexer.models.output import Encoder, Output, Role
from ....wiki.errors import WikimemError
from ....wiki.text import shorten

Embed = Callable[[list[str], Role], Sequence[Sequence[float]]]

OPENAI = "https://api.openai.com/v1"
_BATCH = 64


class GivenEmbedder(Embedder):
    """`name` must change when the vectors do: it chooses the index's file."""

    def __init__(self, name: str, embed: Embed) -> None:
        super().__init__(name)
        self._encoder = _GivenEncoder(embed)

    def load(self) -> Encoder:
        return self._encoder


class _GivenEncoder:
    capacity = 200

    def __init__(self, embed: Embed) -> None:
        self._embed = embed

    def count(self, text: str) -> int:
        return -(-len(text.encode()) // 3)

    def encode(self, texts: Sequence[str], role: Role) -> list[Output]:
        batches = (list(texts[at : at + _BATCH]) for at in range(0, len(texts), _BATCH))
        return [Output(np.array(vector, np.float32)) for batch in batches for vector in self._embed(batch, role)]


class ServerEmbeddings:
    """An OpenAI-compatible server, at an address and with a key that the program gives."""

    def __init__(self, model: str, address: str, key: str | None, dimensions: int | None) -> None:
        self._model, self._address, self._key, self._dimensions = model, address, key, dimensions

    def embedder(self) -> Embedder:
        return GivenEmbedder(f"openai:{self._model} {self._dimensions or ''}".strip(), self)

    def __call__(self, texts: list[str], role: Role) -> list[list[float]]:
        import openai

        try:
            reply = self._client.embeddings.create(
                model=self._model, input=texts, encoding_format="float", dimensions=self._dimensions or openai.omit
            )
            return [row.embedding for row in sorted(reply.data, key=lambda row: row.index or 0)]
        except (openai.OpenAIError, AttributeError, TypeError) as error:  # a reply may have any shape
            reason = str(error).replace(self._key, "…") if self._key else str(error)
            raise WikimemError(
                f"The server gave no embeddings for `{self._model}`: {shorten(reason, 200)} Check its address and "
                "the key; or name no embedder, to use the local one."
            ) from error

    @cached_property
    def _client(self) -> Any:
        import openai

        if not self._key and self._address == OPENAI:
            raise openai.OpenAIError("OPENAI_API_KEY is not set.")
        return openai.OpenAI(base_url=self._address, api_key=self._key or "none", timeout=60)
