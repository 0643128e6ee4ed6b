"""Give vectors to the passages that wait for one: at once, or on a thread behind the searches."""

import logging
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..wiki.errors import WikimemError, explaining_os_errors
from .embedder import Vectors
from .reading import Progress
from .storage import Opened, Storage

_BATCH = 96
_BATCH_BEHIND = 16  # closing waits for the batch in hand
_log = logging.getLogger("wikimem")


class Filler:
    def __init__(self, storage: Storage, lock_file: Path) -> None:
        self._storage, self._lock_file = storage, lock_file
        self._lock, self._stop = threading.Lock(), threading.Event()
        self._thread: threading.Thread | None = None

    def fill(self, progress: Progress) -> int:
        """Until none waits. Each batch is stored at once, so an interrupted build resumes. Tells how many it did."""
        self.stop()
        embedded = total = 0
        while left := self._storage.using(lambda opened: opened.catalog.waiting_count()):
            total = max(total, left)
            progress("Embedding passages", total - left, total)
            embedded += self._next_batch(_BATCH, alone=left <= _BATCH_BEHIND)
        if total:
            progress("Embedding passages", total, total)
        return embedded

    def fill_behind(self) -> bool:
        """Whether this call started the thread."""
        with self._lock:
            if self._thread and self._thread.is_alive():
                return False
            self._stop.clear()
            self._thread = threading.Thread(target=self._run, name="wikimem-vectors", daemon=True)
            self._thread.start()
            return True

    def stop(self) -> None:
        with self._lock:
            self._stop.set()
            if self._thread:
                self._thread.join()

    def _run(self) -> None:
        try:
            while not self._stop.is_set() and self._storage.using(lambda opened: opened.catalog.waiting_count()):
                self._next_batch(_BATCH_BEHIND, alone=False)
        except WikimemError as error:
            _log.warning("Some passages are not embedded, and the next search will try again. %s", error)
        except RuntimeError:
            if threading.main_thread().is_alive():  # otherwise Python is exiting, and starts no more workers
                raise

    def _next_batch(self, size: int, *, alone: bool) -> int:
        if alone:
            return self._embed_waiting(size)
        # Processes take turns at a long build, so that none repeats another's work.
        with explaining_os_errors(f"lock {self._lock_file}"), suppress(Timeout), FileLock(self._lock_file, timeout=0.2):
            return self._embed_waiting(size)
        return 0

    def _embed_waiting(self, size: int) -> int:
        embedder, texts = self._storage.using(lambda opened: (opened.embedder, opened.catalog.waiting(size)))
        embedder.embed(texts)  # the slow part, with the index left free; the embedder remembers the results
        self._storage.using(lambda opened: _store_waiting(opened, texts))
        return len(texts)


def _store_waiting(opened: Opened, texts: Sequence[str]) -> None:
    before = opened.catalog.version()
    store_vectors(opened, texts)
    if opened.catalog.version() == before and opened.catalog.waiting_count():
        opened.catalog.verify()  # only damage, or a race, lets a batch change nothing


def store_vectors(opened: Opened, texts: Sequence[str]) -> None:
    if texts:
        embedded = opened.embedder.embed(texts)
        require_same_model(opened, embedded[0].vector)
        with opened.catalog.transaction():
            opened.catalog.put_vectors(dict(zip(texts, embedded, strict=True)))


def require_same_model(opened: Opened, vector: Vectors) -> None:
    """A server can put another model behind the same name."""
    if opened.catalog.dimension() not in (None, len(vector)):
        raise WikimemError(
            f"`{opened.embedder.name}` now gives vectors of another size than the index holds. "
            f"Delete {opened.file.parent}, and it is built again."
        )
