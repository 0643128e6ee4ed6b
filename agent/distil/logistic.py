"""Logistic regression that is fitted the first time that an embedder is used, and then kept in the user's cache."""

import io
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
from platformdirs import user_cache_path

from ...indexer.embedder import Embedder, Vectors
from ...wiki.disk import write_whole
from ...wiki.text import digest

_log = logging.getLogger("wikimem")


def probabilities(rows: Vectors, weights: Vectors) -> list[float]:
    return list(map(float, 1 / (1 + np.exp(-(rows @ weights[:-1] + weights[-1])))))


def fit(rows: Vectors, labels: Sequence[bool], inverse_penalty: float) -> Vectors:
    """The weights, with the bias last."""
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=inverse_penalty, class_weight="balanced", max_iter=1000).fit(rows, labels)
    return np.append(model.coef_[0], model.intercept_).astype(np.float32)


def fitted(
    embedder: Embedder, recipe: object, examples: Callable[[], tuple[Vectors, Sequence[bool]]], inverse_penalty: float
) -> Vectors:
    """`recipe` must differ whenever the examples would, the embedder apart."""
    # One vector is in the key, since another model may come to have the same name.
    probe = np.round(embedder.query("Deploys go out on Thursdays.")[:8], 2)
    path = user_cache_path("wikimem") / f"classifier-{digest(embedder.name, probe, recipe, inverse_penalty)}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(path), dtype=np.float32)
    _log.info("Fitting a classifier to %s, once.", embedder.name)
    weights, saved = fit(*examples(), inverse_penalty), io.BytesIO()
    np.save(saved, weights)
    with suppress(OSError):  # the cache only saves a few seconds
        write_whole(path, saved.getvalue())
    return weights
