"""What every way of running a model gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Role = Literal["query", "document"]
Kind = Literal["embedder", "reranker"]


@dataclass(frozen=True)
class Output:
    vector: Vectors
    tokens: Vectors | None = None  # one row a token, where the runtime shows them
    spans: Sequence[tuple[int, int]] = ()  # each token's place in the text


class Encoder(Protocol):
    @property
    def capacity(self) -> int:
        """How many tokens of a passage the model reads. It drops the rest in silence."""

    def count(self, text: str) -> int: ...

    def encode(self, texts: Sequence[str], role: Role) -> list[Output]: ...
