"""Search one catalog, through copies in memory that follow it."""

from collections.abc import Mapping

import numpy as np

from ..wiki.text import is_korean
from . import ranking
from .catalog import Catalog, Ids
from .embedder import Question
from .fit import doubt, fit
from .hit import Hit
from .keywords import Coverage, Keywords
from .layout import Layout
from .query import EVERYWHERE, Query, Scope
from .terms import query_terms
from .vectors import VectorIndex

_MOST_TERMS = 200
_CONTEXT_EMPHASIS = 0.3


class Searcher:
    """Call it inside a transaction, so that all its reads see the same catalog."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._version: tuple[int, int] | None = None
        self._state: tuple[Layout, Keywords, VectorIndex] | None = None
        self._facts: tuple[Layout | None, tuple[Hit, ...]] = None, ()

    def coverage(self, query: Query) -> Coverage:
        return self._current()[1].coverage(_terms(query))

    def unembedded_matches(self, query: Query, count: int) -> list[str]:
        """Of the passages that the keywords favour, the texts that have no vector yet."""
        layout, scores = self._current()[0], self.coverage(query).passages
        favoured = ranking.best(layout, scores, layout.within(query.scope), count)
        return self._catalog.waiting_among(layout.ids[favoured[scores[favoured] > 0]])

    def has_prose(self) -> bool:
        return bool(self._current()[0].prose.any())

    def facts(self) -> tuple[Hit, ...]:
        """The very same tuple, until a page changes."""
        if (layout := self._current()[0]) is not self._facts[0]:
            self._facts = layout, tuple(self._unscored(layout.ids[layout.within(EVERYWHERE) & ~layout.prose]))
        return self._facts[1]

    def passages_of(self, path: str) -> list[Hit]:
        return self._unscored(self._catalog.ids_on(path))

    def doubting(self, hit: Hit, scope: Scope) -> list[Hit]:
        layout, ids = self._current()[0], self._catalog.doubting(hit.fact or hit.path)
        ids = ids[layout.within(scope)[layout.positions(ids)]]
        return self._catalog.hits(ids, [hit.score] * len(ids), [hit.fit] * len(ids), provisional=hit.provisional)

    def hits(self, query: Query, question: Question, coverage: Coverage, *, prose_only: bool = False) -> list[Hit]:
        layout, _, vectors = self._current()
        within = layout.within(query.scope) & layout.prose if prose_only else layout.within(query.scope)
        cosines = vectors.similarities(question.vector, within)
        if not vectors.is_complete:
            within &= (cosines > 0) | (coverage.passages > 0)
        evidence = ranking.Evidence(
            cosines, vectors.blandness(), coverage, within, question.words, self._catalog.words_of
        )
        positions, scores = ranking.rank(layout, evidence, query.limit)
        same_language = layout.korean == is_korean(query.text)
        fits = fit(cosines[positions], coverage.passages[positions])
        fits -= same_language[positions] * np.float32(doubt(coverage.unknown, int(same_language.sum())))
        scored = ([round(value, 4) for value in values.tolist()] for values in (scores, fits))
        return self._catalog.hits(layout.ids[positions], *scored, provisional=not vectors.is_complete)

    def _unscored(self, ids: Ids) -> list[Hit]:
        return self._catalog.hits(ids, [0.0] * len(ids), [0.0] * len(ids), provisional=False)

    def _current(self) -> tuple[Layout, Keywords, VectorIndex]:
        version = self._catalog.version()
        if self._state and version == self._version:
            return self._state
        # Dropped first, so that an interrupt cannot leave it half caught up.
        (previous, keywords, vectors), self._state = self._state or (None, None, VectorIndex(self._catalog)), None
        layout = Layout.of(self._catalog, previous)
        vectors.follow(layout)
        self._state = layout, keywords if keywords and layout is previous else Keywords(self._catalog, layout), vectors
        self._version = version
        return self._state


def _terms(query: Query) -> Mapping[str, float]:
    context = dict.fromkeys(query_terms(query.context)[:_MOST_TERMS], _CONTEXT_EMPHASIS)
    return context | dict.fromkeys(query_terms(query.text)[:_MOST_TERMS], 1.0)
