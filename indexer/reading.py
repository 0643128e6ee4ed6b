"""Bring the catalog's pages up to date with the files."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from filelock import BaseFileLock

from ..wiki.errors import WikimemError
from ..wiki.page import Page
from ..wiki.store import Wiki
from ..wiki.text import decode, digest
from .catalog import Catalog, Entry
from .embedder import Embedder
from .metadata import metadata
from .passages import cut

Progress = Callable[[str, int, int], None]  # what is being done, how much is done, and of how much

_log = logging.getLogger("wikimem")


@dataclass(frozen=True)
class Update:
    """What catching up did."""

    changed: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    embedded: int = 0


def no_progress(doing: str, done: int, total: int) -> None:
    pass


class PageReader:
    def __init__(self, wiki: Wiki, catalog: Catalog, embedder: Embedder, lock: BaseFileLock) -> None:
        self._wiki, self._catalog, self._embedder, self._lock = wiki, catalog, embedder, lock
        self._stamps: dict[str, str] = {}
        self._version: tuple[int, int] | None = None

    def catch_up(self, progress: Progress) -> Update:
        """Where nothing changed, this costs one `stat` a page."""
        stamps = self._wiki.listing().stamps
        if stamps == self._known() and all(stamps.values()):
            return Update()
        with self._lock, self._catalog.transaction():
            stamps, known = self._wiki.listing().stamps, self._known()  # afresh: we may have waited for the lock
            removed = sorted(known.keys() - stamps.keys())
            for path in removed:
                self._catalog.remove_page(path)
            suspects = sorted(path for path, stamp in stamps.items() if not stamp or stamp != known.get(path))
            changed = []
            for done, path in enumerate(suspects, 1):
                if self._read(path, stamps[path]):
                    changed.append(path)
                progress("Reading pages", done, len(suspects))
        return Update(tuple(changed), tuple(removed))

    def _known(self) -> dict[str, str]:
        if (version := self._catalog.version()) != self._version:
            self._stamps, self._version = self._catalog.stamps(), version
        return self._stamps

    def _read(self, path: str, stamp: str) -> bool:
        """Whether the page's content has changed."""
        try:
            text, problem = decode(self._wiki.read(path), path), None
        except WikimemError as error:
            text, problem = "", str(error)
        content = digest(text, problem)
        if self._catalog.digest_of(path) == content:
            self._catalog.put_stamp(path, stamp)
            return False
        try:
            page = Page(path, text)
        except WikimemError as error:
            page, problem = Page(path, ""), str(error)
        if problem:
            _log.warning("%s It is left out of search.", problem)
        problem = f"{path}, {page.problem}." if page.problem else problem
        passages = cut(page, self._embedder) if page.blocks else []
        self._catalog.put_page(Entry(path, stamp, content, problem, metadata(page), passages))
        return True
