"""Will a statement matter next month? Logistic regression over its embedding and a few cues.

It is fitted to the examples in data/ the first time that an embedder is used, so it follows a change of embedder.
"""

import io
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.resources import files

import numpy as np
from platformdirs import user_cache_path

from ...indexer.embedder import Embedder, Vectors
from ...wiki.files import write_whole
from ...wiki.text import digest
from . import cues
from .values import split_values

_CUES = (cues.PASSING, cues.HEDGE, cues.RULE, cues.CHANGE, cues.DECISION, cues.FIRST_PERSON)
# Cues are scaled down to an embedding's size, or the penalty on large weights would favour them.
_CUE_SCALE = 0.3
_INVERSE_PENALTY = 10.0


def durability(texts: Sequence[str], embedder: Embedder) -> list[float]:
    """For each text, the probability that it is worth keeping."""
    if not texts:
        return []
    weights = _weights(embedder)
    return list(map(float, 1 / (1 + np.exp(-(features(texts, embedder) @ weights[:-1] + weights[-1])))))


def examples() -> tuple[list[str], list[bool]]:
    rows = [
        (line, label == "keep")
        for label in ("keep", "drop")
        for line in (files(__package__) / "data" / f"{label}.txt").read_text(encoding="utf-8").splitlines()
        if line and not line.startswith("#")
    ]
    return [text for text, _ in rows], [keep for _, keep in rows]


def features(texts: Sequence[str], embedder: Embedder) -> Vectors:
    return np.hstack([embedder.passages(texts), _cue_features(texts)])


def fit(rows: Vectors, labels: Sequence[bool]) -> Vectors:
    """The weights, with the bias last."""
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=_INVERSE_PENALTY, class_weight="balanced", max_iter=1000).fit(rows, labels)
    return np.append(model.coef_[0], model.intercept_).astype(np.float32)


def _cue_features(texts: Sequence[str]) -> Vectors:
    rows = [
        [*(bool(cue.search(text)) for cue in _CUES), bool(split_values(text)[0]), min(len(text.encode()), 80) / 80]
        for text in texts
    ]
    return np.array(rows, dtype=np.float32) * np.float32(_CUE_SCALE)


@cache
def _weights(embedder: Embedder) -> Vectors:
    texts, labels = examples()
    # One example's vector is in the key, since another model may come to have the same name.
    probe = np.round(embedder.query(texts[0])[:8], 2)
    key = digest(embedder.name, probe, texts, labels, _cue_features(texts).tobytes(), _INVERSE_PENALTY)
    path = user_cache_path("wikimem") / f"classifier-{key}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(path), dtype=np.float32)
    weights, saved = fit(features(texts, embedder), labels), io.BytesIO()
    np.save(saved, weights)
    with suppress(OSError):  # the cache only saves a few seconds
        write_whole(path, saved.getvalue())
    return weights
