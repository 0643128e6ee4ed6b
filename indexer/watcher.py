"""Tell when the pages may have changed. Events are only hints: the index then looks at the disk."""

import logging
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from ..wiki.files import PAGE_SUFFIXES
from ..wiki.settings import FILE_NAME

# An editor's save is several events; the index should see its end, not the gap between delete and rename.
_SETTLE_SECONDS = 0.1
_POLL_SECONDS = 1.0
_RESCAN_SECONDS = 30.0  # makes up for an event that was lost
_log = logging.getLogger("wikimem")


def changes(root: Path, stop: threading.Event, *, poll: bool = False) -> Iterator[None]:
    """Yield at once, then whenever it is worth looking again, until `stop` is set."""
    hint = threading.Event()
    observer = None if poll else _start_observer(root, hint)
    try:
        while not stop.is_set():
            hint.clear()
            yield
            deadline = time.monotonic() + (_RESCAN_SECONDS if _is_listening(observer) else _POLL_SECONDS)
            while not (hint.wait(_SETTLE_SECONDS) or stop.is_set() or time.monotonic() > deadline):
                pass
            stop.wait(_SETTLE_SECONDS)
    finally:
        if observer:
            observer.stop()
            observer.join()


def _is_listening(observer: BaseObserver | None) -> bool:
    """An emitter can die by itself, as when the system runs out of watches."""
    return bool(observer and observer.is_alive() and observer.emitters and all(e.is_alive() for e in observer.emitters))


def _start_observer(root: Path, hint: threading.Event) -> BaseObserver | None:
    observer = Observer()
    try:
        observer.schedule(_Hints(root, hint), str(root), recursive=True)
        observer.start()
    except (OSError, RecursionError) as error:  # the second from a thousand nested folders
        _log.warning("File events are not available (%s), so the pages are checked every second.", error)
        return None
    return observer


class _Hints(FileSystemEventHandler):
    def __init__(self, root: Path, hint: threading.Event) -> None:
        self._root, self._hint = str(root), hint

    def on_any_event(self, event: FileSystemEvent) -> None:
        # Reading a page raises events too, and the index's own reads must not wake it.
        if event.event_type in ("opened", "closed_no_write") or (event.is_directory and event.event_type == "modified"):
            return
        for path in filter(None, (event.src_path, event.dest_path)):
            inside = str(path).removeprefix(self._root)
            is_hidden = any(part.startswith(".") for part in Path(inside).parts)
            # An overflow of the system's queue comes as an event on the root folder.
            if not is_hidden and (event.is_directory or inside.lower().endswith((*PAGE_SUFFIXES, FILE_NAME))):
                self._hint.set()
