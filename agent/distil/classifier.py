"""Will a statement matter next month? Logistic regression over its embedding, its wording and a few cues.

It is fitted to the examples in data/ the first time that an embedder is used, so it follows a change of embedder.
"""

import re
import zlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise

import numpy as np

from ...indexer.embedder import Embedder, Vectors
from . import cues
from .logistic import fitted, probabilities
from .values import split_values

_CUES = (cues.PASSING, cues.HEDGE, cues.RULE, cues.CHANGE, cues.DECISION, cues.FIRST_PERSON)
# Cues are scaled down to an embedding's size, or the penalty on large weights would favour them.
_CUE_SCALE = 0.3
_BUCKETS, _WORDING_SCALE = 8192, 1.5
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
    return np.hstack([embedder.passages(texts), _cue_features(texts), np.array([_wording(text) for text in texts])])


def fingerprint(texts: Sequence[str]) -> tuple[bytes, bytes]:
    """Changes with the way that features are made, and needs no embedding."""
    return _cue_features(texts[::20]).tobytes(), _wording(texts[0]).tobytes()


def _wording(text: str) -> Vectors:
    """Small words and endings, hashed. They carry tense and mood, which a vector of the meaning mostly loses."""
    words = ["^", *re.findall(r"[^\W\d]+|\d|[^\w\s]", re.sub(r"\d[\d,.:]*", "0", text.lower())), "$"]
    endings = [
        f"-{word[-size:]}" for word in words for size in ((2, 3) if word.isascii() else (1, 2, 3)) if len(word) > size
    ]
    starts = [f"{word[:2]}-" for word in words if not word.isascii()]
    row = np.zeros(_BUCKETS, np.float32)
    row[
        [zlib.crc32(part.encode()) % _BUCKETS for part in {*words, *map(" ".join, pairwise(words)), *endings, *starts}]
    ] = 1
    return row * np.float32(_WORDING_SCALE / np.sqrt(row.sum()))


def _cue_features(texts: Sequence[str]) -> Vectors:
    rows = [
        [*(bool(cue.search(text)) for cue in _CUES), bool(split_values(text)[0]), min(len(text.encode()), 80) / 80]
        for text in texts
    ]
    return np.array(rows, dtype=np.float32) * np.float32(_CUE_SCALE)


@cache
def _weights(embedder: Embedder) -> Vectors:
    texts, labels = examples()
    recipe = (texts, labels, *fingerprint(texts))
    return fitted(embedder, recipe, lambda: (features(texts, embedder), labels), INVERSE_PENALTY)
