"""What the pages hold that cannot be indexed, found with no model and nothing written to the index."""

from contextlib import closing, nullcontext
from pathlib import Path
from typing import cast

from filelock import BaseFileLock

from ..wiki.store import Wiki
from .catalog import Catalog
from .embedder import Embedder
from .reading import PageReader, no_progress


class _Measure(Embedder):
    """Cuts passages by their length alone."""

    @property
    def capacity(self) -> int:
        return 2000

    def count(self, text: str) -> int:
        return len(text)


def survey(wiki: Wiki) -> tuple[int, dict[str, str]]:
    """The number of pages, and the problems by path. It goes through the index's own reader, so the two agree."""
    lock = cast(BaseFileLock, nullcontext())  # nobody shares this catalog, and the disk may be read-only
    with closing(Catalog(Path(":memory:"))) as catalog:
        PageReader(wiki, catalog, _Measure(""), lock).catch_up(no_progress)
        return len(catalog.stamps()), catalog.problems()
