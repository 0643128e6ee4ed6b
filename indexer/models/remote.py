"""Embeddings from an OpenAI-compatible server."""

import os
from collections.abc import Sequence

import numpy as np

from ...wiki.errors import WikimemError
from ...wiki.text import shorten
from .output import Output, Role

PREFIX = "openai:"
_BATCH = 64
_SECONDS = 60
_BYTES_A_TOKEN = 3
_MOST_BYTES = 1500  # within a window of 512 tokens, which some servers enforce with an error


class RemoteModel:
    capacity = 200

    def __init__(self, name: str) -> None:
        from openai import OpenAI

        self._name = name.removeprefix(PREFIX)
        # There is no default address: a cloned wiki's settings alone must not send anyone's questions anywhere.
        if url := os.environ.get("WIKIMEM_EMBEDDINGS_URL"):
            key = os.environ.get("WIKIMEM_EMBEDDINGS_KEY")
        elif url := os.environ.get("OPENAI_BASE_URL"):
            key = os.environ.get("OPENAI_API_KEY")
        else:
            raise WikimemError(
                f"The embedder `{name}` in wikimem.toml runs on a server, and none is named. "
                "Set WIKIMEM_EMBEDDINGS_URL or OPENAI_BASE_URL, such as https://api.openai.com/v1."
            )
        self._client = OpenAI(base_url=url, api_key=key or "none", timeout=_SECONDS, max_retries=2)

    def count(self, text: str) -> int:
        return -(-len(text.encode()) // _BYTES_A_TOKEN)

    def encode(self, texts: Sequence[str], role: Role) -> list[Output]:
        clipped = [text.encode()[:_MOST_BYTES].decode(errors="ignore") or " " for text in texts]
        return [output for at in range(0, len(texts), _BATCH) for output in self._request(clipped[at : at + _BATCH])]

    def _request(self, texts: list[str]) -> list[Output]:
        from openai import OpenAIError

        try:
            reply = self._client.embeddings.create(model=self._name, input=texts, encoding_format="float")
            rows = sorted(reply.data, key=lambda row: row.index or 0)
            vectors = np.array([row.embedding for row in rows], dtype=np.float32)
            if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
                raise ValueError("its reply does not hold one vector for each text")
        except (OpenAIError, AttributeError, TypeError, ValueError) as error:  # a reply may have any shape
            reason = shorten(str(error).replace(self._client.api_key, "…"), 200)
            raise WikimemError(
                f"The server at {self._client.base_url.host} gave no embeddings for `{self._name}`: {reason} "
                "Check its address, the key, and `embedder` in wikimem.toml."
            ) from error
        return [Output(vector) for vector in vectors]
