"""The FAISS index: a copy in memory of the catalog's vectors, by passage id."""

from collections.abc import Collection
from typing import Any

import numpy as np

from .catalog import Catalog
from .embedder import Vectors


class VectorIndex:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._version: tuple[int, int] | None = None
        self._ids: set[int] = set()
        self._index: Any = None

    def nearest(self, vector: Vectors, limit: int, among: Collection[int] | None) -> list[int]:
        import faiss

        self._follow_catalog()
        if not self._ids:
            return []
        selector = None if among is None else faiss.IDSelectorBatch(_array(among))
        parameters = faiss.SearchParameters(sel=selector)  # type: ignore[call-arg]
        _, ids = self._index.search(vector[None], min(limit, len(self._ids)), params=parameters)
        return [int(id_) for id_ in ids[0] if id_ >= 0]

    def _follow_catalog(self) -> None:
        """An id is never used twice, so comparing ids finds every change, another process's too."""
        import faiss

        version = self._catalog.version()
        if version == self._version:
            return
        ids = self._catalog.ids()
        if gone := self._ids - ids:
            self._index.remove_ids(_array(gone))
            self._ids -= gone
        if new := self._catalog.vectors_of_ids(ids - self._ids):
            vectors = np.array(list(new.values()))
            # Flat, because a graph index cannot remove a vector.
            self._index = self._index or faiss.IndexIDMap2(faiss.IndexFlatIP(vectors.shape[1]))
            self._index.add_with_ids(vectors, _array(new))
            self._ids |= new.keys()
        self._version = version


def _array(ids: Collection[int]) -> Any:
    return np.fromiter(ids, np.int64, len(ids))
