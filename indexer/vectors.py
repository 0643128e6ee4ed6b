"""The FAISS index: a copy in memory of the catalog's vectors, by passage id."""

from typing import Any

import numpy as np

from .catalog import Catalog, Ids
from .embedder import Vectors
from .layout import Layout, Mask

_FEW = 10  # in a wiki of so few passages, being like the others says little


class VectorIndex:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._index: Any = None
        self._ids: Ids = np.empty(0, np.int64)  # of the rows of the FAISS index
        self._last_ids = (0, 0)
        self._positions: Ids = np.empty(0, np.int64)  # in the layout, of each row
        self._passages = 0
        self._total = np.zeros(0)  # of all vectors; they are stored in half precision, so this sum is exact
        self._blandness: Vectors | None = None

    @property
    def is_complete(self) -> bool:
        return len(self._ids) == self._passages

    def follow(self, layout: Layout) -> None:
        import faiss

        if not (live := np.isin(self._ids, layout.ids)).all():
            self._total -= self._index.reconstruct_batch(np.flatnonzero(~live)).sum(axis=0, dtype=np.float64)
            self._index.remove_ids(np.flatnonzero(~live))  # the rest keep their order
            self._ids = self._ids[live]
        for ids, vectors in self._catalog.vectors_after(self._last_ids):
            if not len(self._ids):
                self._index = faiss.IndexFlatIP(vectors.shape[1])  # flat, since a graph index cannot remove a vector
                self._total = np.zeros(vectors.shape[1])
            self._index.add(vectors)
            self._total += vectors.sum(axis=0, dtype=np.float64)
            self._ids = np.concatenate([self._ids, ids])
        self._last_ids = self._catalog.last_ids()
        self._positions, self._passages = layout.positions(self._ids), len(layout)
        self._blandness = None

    def blandness(self) -> Vectors:
        """How much nearer than the average each passage is to all others. Such a one comes up for any question."""
        if self._blandness is None:
            self._blandness = np.zeros(self._passages, np.float32)
            if (count := len(self._ids)) > 1:
                mean = (self._total / count).astype(np.float32)
                nearness = self.similarities(mean, np.ones(self._passages, bool))[self._positions]
                self._blandness[self._positions] = (nearness - mean @ mean) * count / (count + _FEW)
        return self._blandness

    def similarities(self, vector: Vectors, within: Mask) -> Vectors:
        """The cosine at each position; 0 where it is negative, out of scope or not yet embedded."""
        import faiss

        cosines = np.zeros(self._passages, np.float32)
        if not len(self._ids):
            return cosines
        in_scope = None if within.all() else np.packbits(within[self._positions], bitorder="little")
        selector = None if in_scope is None else faiss.IDSelectorBitmap(in_scope)  # type: ignore[call-arg,arg-type]
        parameters = faiss.SearchParameters(sel=selector)  # type: ignore[call-arg]
        # One scan is bound by memory, and OpenMP's idle threads would spin on the cores that the embedder needs.
        threads = faiss.omp_get_max_threads()
        faiss.omp_set_num_threads(1)
        try:
            _, found, rows = self._index.range_search(vector[None], 0.0, params=parameters)
        finally:
            faiss.omp_set_num_threads(threads)
        cosines[self._positions[rows]] = found
        return cosines
