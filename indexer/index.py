"""A wiki's index: catch up with the files, then search."""

import logging
import sqlite3
import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from filelock import FileLock

from ..wiki.errors import WikimemError, explaining_os_errors
from ..wiki.names import name_keys
from ..wiki.page import Page
from ..wiki.store import Wiki
from ..wiki.text import decode, digest, tidy
from . import ranking
from .catalog import Catalog
from .embedder import Embedder, Vectors, shared_embedder
from .hit import Hit
from .passages import cut
from .terms import query_terms
from .vectors import VectorIndex

Progress = Callable[[str, int, int], None]  # what is being done, how much is done, and of how much
T = TypeVar("T")

# Raise it whenever passages, terms or the schema change; every index is then rebuilt.
_FORMAT = 1
_CANDIDATES = 100
_BATCH = 64
_MOST_QUERY_TERMS = 200
_log = logging.getLogger("wikimem")


@dataclass(frozen=True)
class Update:
    """What catching up did."""

    changed: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    embedded: int = 0


@dataclass(frozen=True)
class Condition:
    pages: int
    passages: int
    unembedded: int
    problems: tuple[str, ...]


def no_progress(doing: str, done: int, total: int) -> None:
    pass


class Index:
    """Safe to share between threads, and between processes that each open their own."""

    def __init__(self, wiki: Wiki) -> None:
        self._wiki = wiki
        self._folder = wiki.root / ".wikimem"
        self.embedder, self._file = self._chosen()
        self._lock = threading.RLock()
        self._writing = FileLock(wiki.local_dir / "index.lock")
        self._opened: tuple[Catalog, VectorIndex, int] | None = None
        self._complete_at: tuple[int, int] | None = None

    def close(self) -> None:
        with self._lock:
            if self._opened:
                self._opened[0].close()
            self._opened = self._complete_at = None

    def refresh(self, progress: Progress = no_progress) -> Update:
        """Make the index match the files. Where nothing changed, this costs one `stat` a page."""
        return self._using(lambda catalog, _: self._refresh(catalog, progress))

    def search(self, question: str, limit: int, teams: Collection[str] | None, progress: Progress) -> list[Hit]:
        keys = None if teams is None else {key for team in teams for key in name_keys(team)}

        def search(catalog: Catalog, vectors: VectorIndex) -> list[Hit]:
            self._refresh(catalog, progress)
            with catalog.transaction(writing=False):
                return self._rank(catalog, vectors, tidy(question), limit, keys)

        return self._using(search)

    def vectors_of(self, texts: Sequence[str]) -> Vectors:
        """Embeds only what the index does not hold already, and stores nothing."""
        known = self._using(lambda catalog, _: catalog.vectors_of_texts(texts))
        new = [text for text in texts if text not in known]
        known.update(zip(new, self.embedder.passages(new), strict=True))
        return np.array([known[text] for text in texts], dtype=np.float32)

    def condition(self, progress: Progress) -> Condition:
        """Reads the pages that changed, but embeds nothing."""

        def condition(catalog: Catalog, _: VectorIndex) -> Condition:
            self._read_pages(catalog, progress)
            problems = catalog.problems() | self._wiki.listing().skipped
            counts = len(catalog.pages()), catalog.passage_count(), len(catalog.unembedded())
            return Condition(*counts, tuple(problem for _, problem in sorted(problems.items())))

        return self._using(condition)

    def _rank(
        self, catalog: Catalog, vectors: VectorIndex, question: str, limit: int, teams: set[str] | None
    ) -> list[Hit]:
        passages = catalog.passage_count()
        if not question or not passages:
            return []
        terms, vector = query_terms(question)[:_MOST_QUERY_TERMS], self.embedder.query(question)
        candidates = min(max(limit, _CANDIDATES), passages)
        bm25 = catalog.keyword_scores(terms, teams, candidates)
        ids = {*bm25, *vectors.nearest(vector, candidates, None if teams is None else catalog.ids(teams))}
        similarities = {id_: float(other @ vector) for id_, other in catalog.vectors_of_ids(ids).items()}
        weights, best = ranking.term_weights(catalog.frequencies(terms), passages), max(bm25.values(), default=1.0)
        hits = [
            replace(
                hit, score=round(ranking.score(similarities.get(id_, 0), held, weights, bm25.get(id_, 0) / best), 4)
            )
            for id_, (hit, held) in catalog.hits(ids).items()
        ]
        return sorted(hits, key=lambda hit: (-hit.score, hit.path, hit.first_line))[:limit]

    def _refresh(self, catalog: Catalog, progress: Progress) -> Update:
        update = self._read_pages(catalog, progress)
        version = catalog.version()
        if version == self._complete_at:
            return update
        texts, embedded = catalog.unembedded(), 0
        for start in range(0, len(texts), _BATCH):
            progress("Embedding passages", start, len(texts))
            # Each batch is stored at once, so an interrupted build resumes, and two processes share one.
            with self._writing:
                batch = texts[start : start + _BATCH]
                done = catalog.vectors_of_texts(batch)
                batch = [text for text in batch if text not in done]
                vectors = dict(zip(batch, self.embedder.passages(batch), strict=True))
                with catalog.transaction():
                    catalog.put_vectors(vectors)
            embedded += len(batch)
        if texts:
            progress("Embedding passages", len(texts), len(texts))
        self._complete_at = version
        return replace(update, embedded=embedded)

    def _read_pages(self, catalog: Catalog, progress: Progress) -> Update:
        stamps = self._wiki.listing().stamps
        if all(stamps.values()) and stamps == {path: stamp for path, (stamp, _) in catalog.pages().items()}:
            return Update()
        with self._writing, catalog.transaction():
            stamps, known = self._wiki.listing().stamps, catalog.pages()  # afresh: we may have waited for the lock
            removed = sorted(known.keys() - stamps.keys())
            for path in removed:
                catalog.remove_page(path)
            suspects = [path for path, stamp in stamps.items() if not stamp or stamp != known.get(path, ("",))[0]]
            changed = []
            for done, path in enumerate(sorted(suspects), 1):
                if self._read_page(catalog, path, stamps[path], known.get(path)):
                    changed.append(path)
                progress("Reading pages", done, len(suspects))
            if changed or removed:
                catalog.drop_unused_vectors()
        return Update(tuple(changed), tuple(removed))

    def _read_page(self, catalog: Catalog, path: str, stamp: str, known: tuple[str, str] | None) -> bool:
        """Whether the page's content has changed."""
        try:
            text, problem = decode(self._wiki.read(path), path), None
        except WikimemError as error:
            text, problem = "", str(error)
        content = digest(text, problem)
        if known and known[1] == content:
            if known[0] != stamp:
                catalog.put_stamp(path, stamp)
            return False
        if problem:
            _log.warning("%s It is left out of search.", problem)
        page = Page(path, text)
        problem = f"{path}, {page.problem}." if page.problem else problem
        catalog.put_page(path, stamp, content, problem, cut(page, self.embedder) if page.blocks else [])
        return True

    def _using(self, work: Callable[[Catalog, VectorIndex], T]) -> T:
        """Run `work` on the open index. One that is damaged is only a cache, so it is built again."""
        with self._lock, explaining_os_errors(f"keep the index in {self._folder}"):
            try:
                try:
                    return work(*self._open())
                except sqlite3.DatabaseError as error:
                    if not error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                        raise
                    _log.warning("The index in %s is damaged, and is being rebuilt.", self._folder)
                    self.close()
                    self._file.unlink(missing_ok=True)
                    return work(*self._open())
            except sqlite3.OperationalError as error:
                raise WikimemError(
                    f"Cannot use the index in {self._folder}: {error}. Check the permissions and the free space. "
                    "The folder is safe to delete."
                ) from error

    def _chosen(self) -> tuple[Embedder, Path]:
        """The embedder that the settings name. Each has a file of its own, so vectors never mix."""
        name = self._wiki.settings.embedder
        return shared_embedder(name, self._wiki.root), self._folder / f"index-{digest(_FORMAT, name)[:8]}.sqlite"

    def _open(self) -> tuple[Catalog, VectorIndex]:
        previous = self._file
        self.embedder, self._file = self._chosen()
        with suppress(FileNotFoundError):
            if self._opened and (previous, self._opened[2]) == (self._file, self._file.stat().st_ino):
                return self._opened[:2]
        self.close()  # never opened, deleted since, or made by another embedder
        with self._writing:
            self._folder.mkdir(exist_ok=True)
            if not self._file.exists():
                (self._folder / ".gitignore").write_text("*\n")
                for leftover in self._folder.glob("index-*.sqlite*"):
                    leftover.unlink(missing_ok=True)
            catalog = Catalog(self._file)
        self._opened = (catalog, VectorIndex(catalog), self._file.stat().st_ino)
        return self._opened[:2]
