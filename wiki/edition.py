"""One version (committed, staged or working) of the files that a repair may touch."""

from collections import Counter
from collections.abc import Callable

from .editing import editable_text, encoded_like
from .errors import WikimemError
from .files import is_page
from .page import Entry, Page
from .repository import Files, Revise
from .text import decode


class Edition:
    def __init__(self, files: Files) -> None:
        self.files = dict(files)
        self._pages: dict[str, Page | None] = {}

    def page(self, path: str) -> Page | None:
        if path not in self._pages:
            data = self.files[path]
            try:
                self._pages[path] = None if data is None or not is_page(path) else Page(path, decode(data, path))
            except WikimemError:
                self._pages[path] = None  # `check` names it
        return self._pages[path]

    def pages(self) -> list[Page]:
        return list(filter(None, map(self.page, sorted(self.files))))

    def entries(self) -> list[Entry]:
        return [entry for page in self.pages() for entry in page.entries]

    def census(self) -> Counter[tuple[str, bool]]:
        """Which facts there are, and whether each is outdated."""
        return Counter((entry.fact.id, entry.fact.outdated) for entry in self.entries())

    def put(self, path: str, text: str | None) -> None:
        page, old = self.page(path), self.files[path] or b""
        if page and text == "".join(page.lines):
            return
        editable_text(path, old)  # refuses what could not be written back as it was
        self.files[path] = None if text is None else encoded_like(old, text)
        del self._pages[path]


def revision(work: Callable[[Edition], None]) -> Revise:
    def revise(files: Files) -> Files:
        edition = Edition(files)
        work(edition)
        return edition.files

    return revise
