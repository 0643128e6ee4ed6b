"""Put the best hits in order again with a cross-encoder, which reads each one together with the question."""

import threading
from dataclasses import replace
from functools import cache
from pathlib import Path

from .hit import Hit
from .models import loading
from .models.fast import FastModel
from .models.stock import StockModel

DEPTH = 40
# The first score stays in, since it knows the passage's surroundings. Logits spread about twenty times as wide.
_WEIGHT = 0.05
_lock = threading.Lock()


def rerank(name: str, root: Path, question: str, hits: list[Hit]) -> list[Hit]:
    if not hits:
        return hits
    with _lock:
        model = _model(loading.located(name, root))
    logits = model.judge(question, [f"{' > '.join(hit.headings)}: {hit.text}" for hit in hits[:DEPTH]]).tolist()
    logits += [min(logits)] * len(hits[DEPTH:])
    rescored = [replace(hit, score=round(hit.score + _WEIGHT * z, 4)) for hit, z in zip(hits, logits, strict=True)]
    return sorted(rescored, key=lambda hit: -hit.score)


@cache
def _model(name: str) -> FastModel | StockModel:
    return loading.load("reranker", name)
