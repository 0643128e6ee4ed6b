"""What every app that runs long does: ask for its extra, and keep the index and the remote in step."""

import logging
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from ...wiki.errors import WikimemError

if TYPE_CHECKING:
    from ..memory import WikiMemory

_RETRY_SECONDS = 30
_log = logging.getLogger("wikimem")


def require_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if not find_spec(module)]:
        raise WikimemError(
            f"This needs the `{extra}` extra, and {missing[0]} is not installed. "
            f"In a clone of wikimem, run: pip install '.[{extra}]'"
        )


@contextmanager
def keeping_current(memory: "WikiMemory") -> Iterator[None]:
    """Run the watcher and sync behind the block, which starts at once and waits for no model."""
    stop = threading.Event()
    thread = threading.Thread(target=_watch, args=(memory, stop), name="wikimem-watch", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(timeout=5)  # a first build may have minutes to go, and keeps what it has done


def exit_if_still_busy() -> None:
    """For the end of a command. Python aborts if it shuts down around a thread inside the model's native code."""
    if any(thread.daemon and thread.name.startswith("wikimem-") for thread in threading.enumerate()):
        sys.stderr.flush()
        os._exit(0)


def _watch(memory: "WikiMemory", stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            for _ in memory.watch(stop=stop):
                pass
        except WikimemError as error:
            if not stop.is_set():
                _log.warning("%s The watcher tries again in %d s.", error, _RETRY_SECONDS)
            stop.wait(_RETRY_SECONDS)
