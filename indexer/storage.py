"""The index's file: opened on use, chosen by the embedder, and made again when it is deleted or damaged."""

import logging
import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from ..wiki.errors import WikimemError, explaining_os_errors
from ..wiki.store import Wiki
from ..wiki.text import digest
from .catalog import SCHEMA, Catalog
from .embedder import Embedder, shared_embedder
from .reading import PageReader
from .searcher import Searcher

T = TypeVar("T")

# Raise it whenever passages or terms change; every index is then rebuilt.
_FORMAT = 3
_log = logging.getLogger("wikimem")


@dataclass(frozen=True)
class Opened:
    file: Path
    inode: int
    embedder: Embedder
    catalog: Catalog
    pages: PageReader
    searcher: Searcher


class Storage:
    def __init__(self, wiki: Wiki) -> None:
        self._wiki = wiki
        self._folder = wiki.root / ".wikimem"
        self._lock = threading.RLock()
        self._writing = FileLock(wiki.local_dir / "index.lock")
        self._opened: Opened | None = None

    @property
    def embedder(self) -> Embedder:
        return shared_embedder(self._wiki.settings.embedder, self._wiki.root)

    def close(self) -> None:
        with self._lock:
            if self._opened:
                self._opened.catalog.close()
            self._opened = None

    def using(self, work: Callable[[Opened], T]) -> T:
        """Run `work`, one thread at a time. A damaged index is only a cache, so `work` runs again on an empty one."""
        with self._lock, explaining_os_errors(f"keep the index in {self._folder}"):
            embedder = self.embedder
            kind = digest(_FORMAT, SCHEMA, embedder.identity)[:8]  # each has a file of its own, so vectors never mix
            file = self._folder / f"index-{kind}.sqlite"
            try:
                try:
                    return work(self._open(file, embedder))
                except sqlite3.DatabaseError as error:
                    if not error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                        raise
                    _log.warning("The index in %s is damaged, and is being rebuilt.", self._folder)
                    self.close()
                    file.unlink(missing_ok=True)
                    return work(self._open(file, embedder))
            except sqlite3.OperationalError as error:
                raise WikimemError(
                    f"Cannot use the index in {self._folder}: {error}. Check the permissions and the free space. "
                    "The folder is safe to delete."
                ) from error

    def _open(self, file: Path, embedder: Embedder) -> Opened:
        with suppress(FileNotFoundError):
            if self._opened and (self._opened.file, self._opened.inode) == (file, file.stat().st_ino):
                return self._opened
        self.close()  # never opened, deleted since, or made by another embedder
        with self._writing:
            self._folder.mkdir(exist_ok=True)
            if not file.exists():
                (self._folder / ".gitignore").write_text("*\n")
                for leftover in self._folder.glob("index-*.sqlite*"):
                    leftover.unlink(missing_ok=True)
            catalog = Catalog(file)
        pages = PageReader(self._wiki, catalog, embedder, self._writing)
        self._opened = Opened(file, file.stat().st_ino, embedder, catalog, pages, Searcher(catalog))
        return self._opened
