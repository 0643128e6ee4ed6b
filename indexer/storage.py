"""The index's file: opened on use, chosen by the embedder, and made again when it is deleted or damaged."""

import logging
import os
import sqlite3
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from ..wiki.errors import WikimemError, explaining_os_errors
from ..wiki.store import Wiki
from ..wiki.text import digest
from .catalog import SCHEMA, Catalog, DamagedError
from .embedder import Embedder, shared_embedder
from .reading import PageReader
from .searcher import Searcher

T = TypeVar("T")

# Raise it whenever passages or terms change; every index is then rebuilt.
_FORMAT = 3
_SYMPTOMS = (sqlite3.Error, DamagedError, ValueError, LookupError, TypeError, AttributeError, AssertionError)
_NOT_DAMAGE = tuple(
    f"SQLITE_{code}" for code in ("BUSY", "LOCKED", "FULL", "IOERR", "CANTOPEN", "PERM", "NOMEM", "TOOBIG", "INTERRUPT")
)
_log = logging.getLogger("wikimem")


@dataclass(frozen=True)
class Opened:
    file: Path
    inode: int | None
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
        self.rebuilds = 0  # after damage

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
            inode = _inode(file)
            try:
                try:
                    return work(self._open(file, embedder))
                except _SYMPTOMS as error:
                    if self._is_damaged(error, file):
                        self._discard(file, inode)
                    elif file.exists() or not isinstance(error, sqlite3.Error):
                        raise
                    return work(self._open(file, embedder))
            except (sqlite3.Error, DamagedError) as error:
                raise WikimemError(
                    f"Cannot use the index in {self._folder}: {error}. Check the permissions and the free space. "
                    "The folder is safe to delete."
                ) from error

    def _is_damaged(self, error: Exception, file: Path) -> bool:
        if isinstance(error, sqlite3.Error):
            code = getattr(error, "sqlite_errorname", "")
            if code.startswith("SQLITE_READONLY"):  # which a damaged header may claim
                return os.access(file, os.W_OK) and os.access(self._folder, os.W_OK)
            return code == "SQLITE_IOERR_SHORT_READ" or not code.startswith(_NOT_DAMAGE)
        if isinstance(error, DamagedError):
            return True
        # SQLite hands on a damaged value as it is. But the error may be the caller's, and a rebuild takes minutes.
        try:
            if self._opened:
                self._opened.catalog.verify()
        except (sqlite3.Error, DamagedError):
            return True
        return not self._opened

    def _discard(self, file: Path, inode: int | None) -> None:
        _log.warning("The index in %s is damaged, and is being rebuilt.", self._folder)
        self.rebuilds += 1
        with self._writing:
            if _inode(file) == inode:  # or another process has already made it again
                file.unlink(missing_ok=True)
        self.close()

    def _open(self, file: Path, embedder: Embedder) -> Opened:
        if self._opened and (self._opened.file, self._opened.inode) == (file, _inode(file)):
            return self._opened
        self.close()  # never opened, deleted since, or made by another embedder
        with self._writing:
            self._folder.mkdir(exist_ok=True)
            if not file.exists():
                _hide_from_git(self._folder)
                for leftover in self._folder.glob("index-*.sqlite*"):
                    leftover.unlink(missing_ok=True)
            catalog, inode = Catalog(file), _inode(file)
        pages = PageReader(self._wiki, catalog, embedder, self._writing)
        self._opened = Opened(file, inode, embedder, catalog, pages, Searcher(catalog))
        return self._opened


def _hide_from_git(folder: Path) -> None:
    """Written in place, since `git status` would show a temporary file that a crash left."""
    try:
        (folder / ".gitignore").write_text("*\n")
    except OSError:
        (folder / ".gitignore").unlink(missing_ok=True)
        raise


def _inode(file: Path) -> int | None:
    try:
        return file.stat().st_ino
    except FileNotFoundError:
        return None
