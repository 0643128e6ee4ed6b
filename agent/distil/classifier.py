"""Will a statement matter next month? Logistic regression over its embedding and a few cues.

It is fitted to the examples in data/ the first time that an embedder is used, so it follows a change of embedder.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from ...indexer.embedder import Embedder, Vectors
from . import cues
from .logistic import fitted, probabilities
from .values import split_values

_CUES = (cues.PASSING, cues.HEDGE, cues.RULE, cues.CHANGE, cues.DECISION, cues.FIRST_PERSON)
# Cues are scaled down to an embedding's size, or the penalty on large weights would favour them.
_CUE_SCALE = 0.3
INVERSE_PENALTY = 10.0


def durability(texts: Sequence[str], embedder: Embedder) -> list[float]:
    """For each text, the probability that it is worth keeping."""
    if not texts:
        return []
    return probabilities(features(texts, embedder), _weights(embedder))


def examples() -> tuple[list[str], list[bool]]:
    """The facts and corrections that train the other classifier are all worth keeping, too."""
    rows = [
        (line.lstrip(">+ ") if name == "corrections" else line, name != "drop")
        for name in ("keep", "corrections", "drop")
        for line in (files(__package__) / "data" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
        if line and not line.startswith("#")
    ]
    return [text for text, _ in rows], [keep for _, keep in rows]


def features(texts: Sequence[str], embedder: Embedder) -> Vectors:
    return np.hstack([embedder.passages(texts), _cue_features(texts)])


def _cue_features(texts: Sequence[str]) -> Vectors:
    rows = [
        [*(bool(cue.search(text)) for cue in _CUES), bool(split_values(text)[0]), min(len(text.encode()), 80) / 80]
        for text in texts
    ]
    return np.array(rows, dtype=np.float32) * np.float32(_CUE_SCALE)


@cache
def _weights(embedder: Embedder) -> Vectors:
    texts, labels = examples()
    recipe = (texts, labels, _cue_features(texts).tobytes())
    return fitted(embedder, recipe, lambda: (features(texts, embedder), labels), INVERSE_PENALTY)
