"""One score from meaning, keywords and what stands around a passage."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from . import words
from .catalog import Ids
from .embedder import Vectors
from .keywords import Coverage
from .layout import Layout, Mask

# Coverage counts squared. A fixed weight lets a few stray words outrank a good paraphrase.
_KEYWORDS = 0.9
_PAGE_KEYWORDS = 0.15
_BLANDNESS = 0.7
# How far a passage rises toward a better one. An answer follows its question more often than it leads up to it.
# Together they stay under 1, so no passage overtakes the one that lifts it.
_TOWARD_NEIGHBOUR = {-1: 0.3, 1: 0.2, -2: 0.1, 2: 0.1}
_TOWARD_PAGE = 0.15
_MATCHED_BY_WORD = 200


@dataclass(frozen=True)
class Evidence:
    """For every position in the layout."""

    cosines: Vectors
    blandness: Vectors
    coverage: Coverage
    within: Mask
    question_words: Vectors | None
    words_of: Callable[[Ids], dict[int, bytes]]


def rank(layout: Layout, evidence: Evidence, limit: int) -> tuple[Ids, Vectors]:
    """The best positions, in order, and their scores."""
    coverage = evidence.coverage
    scores = evidence.cosines + _KEYWORDS * coverage.passages**2 + _PAGE_KEYWORDS * coverage.pages[layout.page_of]
    scores -= _BLANDNESS * evidence.blandness
    candidates = best(layout, scores, evidence.within, max(limit, _MATCHED_BY_WORD))
    if evidence.question_words is not None:
        _add_word_matches(scores, candidates[:_MATCHED_BY_WORD], layout, evidence.question_words, evidence.words_of)
    pool = np.unique([candidates, *(layout.beside(candidates, step) for step in _TOWARD_NEIGHBOUR)])
    pool = pool[evidence.within[pool]]
    own, page_best = scores[pool], np.zeros(layout.page_count, np.float32)
    np.maximum.at(page_best, layout.page_of[pool], own)
    lifted = own + _TOWARD_PAGE * (page_best[layout.page_of[pool]] - own)
    for step, share in _TOWARD_NEIGHBOUR.items():
        lifted += share * np.maximum(scores[layout.beside(pool, step)] - own, 0)
    chosen = np.lexsort((layout.order[pool], -lifted))[:limit]
    return pool[chosen], lifted[chosen]


def best(layout: Layout, scores: Vectors, within: Mask, count: int) -> Ids:
    positions = np.flatnonzero(within)
    if len(positions) > count:
        eligible = scores[positions]
        positions = positions[eligible >= np.partition(eligible, -count)[-count]]
    return positions[np.lexsort((layout.order[positions], -scores[positions]))[:count]]


def _add_word_matches(
    scores: Vectors, candidates: Ids, layout: Layout, question: Vectors, words_of: Callable[[Ids], dict[int, bytes]]
) -> None:
    stored = {id_: packed for id_, packed in words_of(layout.ids[candidates]).items() if packed}
    if stored:
        matches = words.matches(question, list(stored.values()))
        # The passages that were not compared are taken to match as the poorer ones do.
        poor = np.sort(matches)[len(matches) // 10]
        scores += poor
        scores[layout.positions(np.array(list(stored)))] += matches - poor
