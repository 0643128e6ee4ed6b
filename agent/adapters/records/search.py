"""Rank records with the wiki's own indexer. It is shown only the texts that a record lets be searched."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ....indexer.embedder import Embedder, Vectors
from ....indexer.filling import Filler
from ....indexer.hit import Hit
from ....indexer.index import Index
from ....indexer.query import Query, Scope
from ....indexer.reading import no_progress
from ....indexer.storage import Opened, Storage
from ....wiki.errors import explaining_os_errors
from ....wiki.inline import escape
from ....wiki.settings import Settings
from ....wiki.store import Wiki
from ....wiki.text import one_line, tidy
from ..errors import InvalidInputError
from .page import Record
from .store import Records

T = TypeVar("T")
Texts = Callable[[Record], Sequence[str]]

_BEST_SCORE = 2.5  # about what the indexer gives a passage that is the query itself


@dataclass(frozen=True)
class Found:
    record: Record
    score: float  # from 0 to 1


class RecordIndex(Index):
    """`embedder` stands in for the one in the store's settings. `dimensions` is what the caller expects of it."""

    def __init__(self, records: Records, texts: Texts, embedder: Embedder | None, dimensions: int | None) -> None:
        pages = _Searchable(records, texts)
        super().__init__(pages)
        self._dimensions = dimensions
        self._storage = _Storage(pages, embedder)
        self._filler = Filler(self._storage, pages.local_dir / "vectors.lock")

    def rank(self, text: str, among: Sequence[Record], limit: int, least_similarity: float = 0) -> list[Found]:
        """The best of `among`. The caller's filters have chosen those, so no other record takes a place."""
        records = {record.path: record for record in among if record.indexed}
        if not (records and limit and tidy(text)):
            return []
        question, wanted = self._question(text), 2 * limit
        self.refresh(no_progress)
        while True:  # a record may have many passages
            hits = self.search(Query(text, wanted, Scope(folders=records)), no_progress)
            best: dict[str, Found] = {}
            for hit in self._similar(hits, question, least_similarity):
                best.setdefault(hit.path, Found(records[hit.path], min(1.0, max(0.0, hit.score / _BEST_SCORE))))
            if len(best) >= limit or len(hits) < wanted:
                return list(best.values())[:limit]
            wanted *= 4

    def _question(self, text: str) -> Vectors:
        vector = self.embedder.query(tidy(text))
        if self._dimensions not in (None, len(vector)):
            raise InvalidInputError(
                f"The configured dims are {self._dimensions}, and `{self.embedder.name}` gives {len(vector)}. "
                "Leave the dims out, or name the embedder that they belong to."
            )
        return vector

    def _similar(self, hits: list[Hit], question: Vectors, least: float) -> list[Hit]:
        if not (hits and least):
            return hits
        cosines = self.vectors_of([hit.text for hit in hits]) @ question
        return [hit for hit, cosine in zip(hits, cosines, strict=True) if cosine >= least]


class _Searchable(Wiki):
    """The records as the indexer reads them."""

    def __init__(self, records: Records, texts: Texts) -> None:
        self.root, self.local_dir = records.folder, records.wiki.local_dir / records.folder.name
        self._records, self._texts = records, texts

    @property
    def settings(self) -> Settings:
        return self._records.wiki.settings.model_copy(update={"ignore": []})

    def read(self, path: str) -> bytes:
        record = self._records.at(path)
        texts = self._texts(record) if record and record.indexed else []
        # A blank title, or the file's name would be searched and embedded with each text.
        return "\n\n".join(['---\ntitle: " "\n---', *(escape(one_line(text)) for text in texts)]).encode()


class _Storage(Storage):
    def __init__(self, pages: Wiki, embedder: Embedder | None) -> None:
        super().__init__(pages)
        self._given, self._root = embedder, pages.root

    @property
    def embedder(self) -> Embedder:
        return self._given or super().embedder

    def using(self, work: Callable[[Opened], T]) -> T:
        with explaining_os_errors(f"create {self._root}"):
            self._root.mkdir(parents=True, exist_ok=True)  # it is not there before the first record
        return super().using(work)
