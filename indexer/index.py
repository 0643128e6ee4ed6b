"""A wiki's index: catch up with the files, then search."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ..wiki.store import Wiki
from ..wiki.text import tidy
from .embedder import Embedder, Question, Vectors
from .filling import Filler, require_same_model, store_vectors
from .hit import Hit
from .query import Query, Scope
from .reading import Progress, Update
from .searcher import Searcher
from .storage import Opened, Storage
from .survey import survey

T = TypeVar("T")

# A search embeds what waits if that takes a few seconds at most. With more, it embeds the keywords' favourites only.
_MOST_TEXTS_AT_ONCE, _MOST_CHARS_AT_ONCE = 1000, 50_000
_FAVOURITES = 20
_log = logging.getLogger("wikimem")


@dataclass(frozen=True)
class Condition:
    pages: int
    passages: int
    unembedded: int
    problems: dict[str, str]  # by path
    was_damaged: bool = False


class Index:
    """Safe to share between threads, and between processes that each open their own."""

    def __init__(self, wiki: Wiki) -> None:
        self._wiki = wiki
        self._storage = Storage(wiki)
        self._filler = Filler(self._storage, wiki.local_dir / "vectors.lock")
        self._questions = ThreadPoolExecutor(thread_name_prefix="wikimem-question")

    @property
    def embedder(self) -> Embedder:
        return self._storage.embedder

    @property
    def is_filling(self) -> bool:
        return bool(self._storage.using(lambda opened: opened.catalog.waiting(1)))

    def close(self) -> None:
        self._filler.stop()
        self._questions.shutdown()
        self._storage.close()

    def refresh(self, progress: Progress) -> Update:
        """Make the index match the files, vectors included."""
        update = self._storage.using(lambda opened: opened.pages.catch_up(progress))
        return replace(update, embedded=self._filler.fill(progress))

    def search(self, query: Query, progress: Progress) -> list[Hit]:
        query = replace(query, text=tidy(query.text), context=tidy(query.context))
        hits, waiting = self._storage.using(lambda opened: self._search(opened, query, progress))
        if waiting and self._filler.fill_behind():
            _log.warning(
                "%s passages are not embedded yet, so results go mostly by keywords. `wikimem index` completes them.",
                f"{waiting:,}",
            )
        return hits

    def doubting(self, hit: Hit, scope: Scope) -> list[Hit]:
        """The facts that are marked as conflicting with a hit's fact, or with its page. They take its score."""

        def doubting(opened: Opened) -> list[Hit]:
            with opened.catalog.transaction(writing=False):
                return opened.searcher.doubting(hit, scope)

        return self._storage.using(doubting)

    def facts(self, progress: Progress) -> tuple[Hit, ...]:
        """Every current fact, whoever may read it."""
        return self._caught_up(Searcher.facts, progress)

    def passages_of(self, path: str, progress: Progress) -> list[Hit]:
        return self._caught_up(lambda searcher: searcher.passages_of(path), progress)

    def prose_near(
        self, texts: Sequence[str], vectors: Vectors, limit: int, scope: Scope, progress: Progress
    ) -> list[list[Hit]]:
        """For each text, the nearest passages that are not facts."""

        def near(searcher: Searcher) -> list[list[Hit]]:
            if not searcher.has_prose():
                return [[] for _ in texts]
            queries = (Query(text, limit, scope) for text in texts)
            return [
                searcher.hits(query, Question(vector, None), searcher.coverage(query), prose_only=True)
                for query, vector in zip(queries, vectors, strict=True)
            ]

        return self._caught_up(near, progress)

    def vectors_of(self, texts: Sequence[str]) -> Vectors:
        """Embeds only what the index does not hold already, and stores those that it was waiting for."""
        embedder, known = self._storage.using(lambda opened: (opened.embedder, opened.catalog.vectors_of_texts(texts)))
        if new := [text for text in texts if text not in known]:
            known.update(zip(new, embedder.passages(new), strict=True))
            self._storage.using(lambda opened: store_vectors(opened, new))
        return np.array([known[text] for text in texts], dtype=np.float32)

    def condition(self, progress: Progress, *, verify: bool = False) -> Condition:
        """Reads the pages that changed, but embeds nothing and downloads nothing."""
        rebuilds = self._storage.rebuilds

        def condition(opened: Opened) -> Condition:
            catalog = opened.catalog
            if verify:
                catalog.verify()
            listing = self._wiki.listing()
            is_current = listing.stamps == catalog.stamps() and all(listing.stamps.values())
            if not is_current and not opened.embedder.obstacle() and opened.embedder.load_if_prepared():
                opened.pages.catch_up(progress)  # which cuts passages with the model's tokenizer
                is_current = True
            pages, problems = (len(catalog.stamps()), catalog.problems()) if is_current else survey(self._wiki)
            problems = dict(sorted((problems | listing.skipped).items()))
            was_damaged = self._storage.rebuilds > rebuilds
            return Condition(pages, catalog.passage_count(), catalog.waiting_count(), problems, was_damaged)

        return self._storage.using(condition)

    def _caught_up(self, read: Callable[[Searcher], T], progress: Progress) -> T:
        def work(opened: Opened) -> T:
            opened.pages.catch_up(progress)
            with opened.catalog.transaction(writing=False):
                return read(opened.searcher)

        return self._storage.using(work)

    def _search(self, opened: Opened, query: Query, progress: Progress) -> tuple[list[Hit], int]:
        """The hits, and how many passages still wait for a vector."""
        catalog, searcher = opened.catalog, opened.searcher
        # The question is embedded on another core while the files and the keywords are looked at.
        asking = None if catalog.is_empty() or not query.text else self._ask(opened.embedder, query)
        opened.pages.catch_up(progress)
        if catalog.is_empty() or not query.text or not query.limit:
            return [], 0
        waiting = self._embed_what_is_needed(opened, query)
        with catalog.transaction(writing=False):
            coverage = searcher.coverage(query)
            question = (asking or self._ask(opened.embedder, query)).result()
            require_same_model(opened, question.vector)
            return searcher.hits(query, question, coverage), waiting

    def _embed_what_is_needed(self, opened: Opened, query: Query) -> int:
        texts = opened.catalog.waiting(_MOST_TEXTS_AT_ONCE + 1)
        if not texts:
            return 0
        if len(texts) > _MOST_TEXTS_AT_ONCE or sum(map(len, texts)) > _MOST_CHARS_AT_ONCE:
            with opened.catalog.transaction(writing=False):
                texts = opened.searcher.unembedded_matches(query, _FAVOURITES)
        store_vectors(opened, texts)
        return opened.catalog.waiting_count()

    def _ask(self, embedder: Embedder, query: Query) -> Future[Question]:
        def embed() -> Question:
            alone = embedder.question(query.text)
            if not query.context:
                return alone
            # Half of it is the follow-up alone, or the answer to what it follows would simply win again.
            in_full = embedder.question(query.in_full)
            words = [rows * weight for rows, weight in ((in_full.words, 1), (alone.words, 2)) if rows is not None]
            return Question((alone.vector + in_full.vector) / 2, np.vstack(words) if words else None)

        return self._questions.submit(embed)
