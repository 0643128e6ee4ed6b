"""Keep the index level with the pages, and the pages with the remote."""

import logging
import threading
from collections.abc import Iterator

from ..indexer.reading import Update
from ..indexer.watcher import changes
from ..wiki.errors import WikimemError
from .reader import Reader
from .syncing import in_background

_log = logging.getLogger("wikimem")


def watch(reader: Reader, stop: threading.Event, *, poll: bool) -> Iterator[Update]:
    with in_background(reader.shared, refresh=False):
        for count, _ in enumerate(changes(reader.shared.wiki.root, stop, poll=poll)):
            reader.shared.wiki.recover()
            try:
                update = reader.shown(reader.shared.index.refresh(reader.progress))
            except WikimemError as error:
                if not count:
                    raise
                _log.warning("%s", error)
                continue
            if not count:
                reader.shared.index.embedder.load()  # or the first edit would wait for it
            if not count or update != Update():
                yield update
