"""BM25 for passages and for pages, as the share of the question that each one covers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from .catalog import Catalog, Ids
from .embedder import Vectors
from .layout import Layout

# BM25's k1 and b. In a passage a word's second mention adds little; pages have the usual values.
_PASSAGE, _PAGE = (0.3, 0.5), (1.2, 0.75)
# A reply or a pronoun leaves its subject in the passage beside it, so a word counts in part there too.
_LENT = 0.6
# A word that the wiki never uses may be a paraphrase or another language, so its absence is only partly held against.
_UNKNOWN = 0.3
_REMEMBERED_POSTINGS = 4_000_000


@dataclass(frozen=True)
class Coverage:
    passages: Vectors
    pages: Vectors
    unknown: float  # the share of the question that no passage holds


@dataclass(frozen=True)
class _Postings:
    holders: int
    positions: Ids
    strengths: Vectors
    pages: Ids
    page_strengths: Vectors


class Keywords:
    """For one layout. FTS5 holds the terms; its own ranking knows no neighbours, and is near zero on a small wiki."""

    def __init__(self, catalog: Catalog, layout: Layout) -> None:
        self._catalog, self._layout = catalog, layout
        self._postings: dict[str, _Postings] = {}
        self._remembered = 0
        self._mean_length = max(layout.lengths.sum() / max(len(layout), 1), 1)
        self._mean_page_length = max(layout.lengths.sum() / max(layout.page_count, 1), 1)

    def coverage(self, terms: Mapping[str, float]) -> Coverage:
        layout = self._layout
        postings = {term: self._postings_of(term) for term in terms}
        holders = {term: each.holders for term, each in postings.items()}
        weights = term_weights(holders, len(layout), terms)
        passages, pages = np.zeros(len(layout), np.float32), np.zeros(layout.page_count, np.float32)
        for term, each in postings.items():
            passages[each.positions] += weights[term] * each.strengths
            pages[each.pages] += weights[term] * each.page_strengths
        unknown = sum(weight for term, weight in weights.items() if not holders[term]) / _UNKNOWN
        return Coverage(passages, pages, unknown / (1 + unknown * (1 - _UNKNOWN)))

    def _postings_of(self, term: str) -> _Postings:
        if term not in self._postings:
            if self._remembered > _REMEMBERED_POSTINGS:
                self._postings, self._remembered = {}, 0
            self._postings[term] = self._read(term)
            self._remembered += 100 + len(self._postings[term].positions)
        return self._postings[term]

    def _read(self, term: str) -> _Postings:
        layout = self._layout
        each_time = layout.positions(self._catalog.occurrences(term))
        holders, counts = np.unique(each_time, return_counts=True)
        own = _saturated(counts, layout.lengths[holders] / self._mean_length, *_PASSAGE)
        strengths = np.zeros(len(layout), np.float32)
        for step, share in ((-1, _LENT), (1, _LENT), (0, 1.0)):
            np.maximum.at(strengths, layout.beside(holders, step), np.float32(share) * own)
        positions = np.flatnonzero(strengths > 0)
        pages, page_counts = np.unique(layout.page_of[each_time], return_counts=True)
        page_strengths = _saturated(page_counts, layout.page_lengths[pages] / self._mean_page_length, *_PAGE)
        return _Postings(len(holders), positions, strengths[positions], pages, page_strengths)


def term_weights(holders: Mapping[str, int], passages: int, emphasis: Mapping[str, float]) -> dict[str, float]:
    """Each term's share of the question, by its rarity."""
    rarity = {
        term: emphasis.get(term, 1) * math.log(1 + (passages + 1) / (count + 1)) * (1 if count else _UNKNOWN)
        for term, count in holders.items()
    }
    total = sum(rarity.values())
    return {term: value / total for term, value in rarity.items()}


def _saturated(counts: Ids, relative_lengths: Vectors, k1: float, b: float) -> Vectors:
    """1 for one mention in a text of the usual length."""
    return np.asarray(counts * (k1 + 1) / (counts + k1 * (1 - b + b * relative_lengths)), dtype=np.float32)
