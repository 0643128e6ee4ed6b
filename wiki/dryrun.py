"""A wiki whose writes are kept in memory, to be shown as a diff."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, nullcontext
from difflib import unified_diff
from pathlib import Path

from .errors import WikimemError, explaining_os_errors
from .files import Listing, is_page
from .repository import Files, Revise, changes
from .store import Wiki


class DryRun(Wiki):
    """Stands in for the wiki that it is made from. Each write is seen by the next, and by nobody else."""

    def __init__(self, wiki: Wiki) -> None:
        super().__init__(wiki.root)
        self._fact_pages = dict(wiki._fact_pages)
        self._before: dict[str, bytes | None] = {}
        self._after: dict[str, bytes | None] = {}

    def start_from(self, files: Files) -> None:
        """Forget what was written, and show these files in place of those on disk."""
        self._before, self._after = dict(files), dict(files)

    def diff(self) -> str:
        """All that would have been written so far, as `git apply` reads it."""
        changed = sorted(path for path, data in self._after.items() if data != self._before[path])
        return "".join(line for path in changed for line in _diff(path, self._before[path], self._after[path]))

    def listing(self) -> Listing:
        listing = super().listing()
        for path, data in self._after.items():
            if data is None:
                listing.stamps.pop(path, None)
            elif is_page(path):
                listing.stamps[path] = ""
        return listing

    def read(self, path: str) -> bytes:
        if (data := self._after[path] if path in self._after else super().read(path)) is None:
            raise WikimemError(f"{path} would be deleted by this dry run. Name another page.")
        return data

    def locked(self) -> AbstractContextManager[None]:
        return nullcontext()

    def commit(
        self, paths: Collection[str], revise: Revise, message: str, author: str | None, **_: object
    ) -> tuple[str, list[str]]:
        with explaining_os_errors(f"read {self.root}"):
            on_disk = self.repository.working_files(paths)
        files: Files = {path: self._after.get(path, data) for path, data in on_disk.items()}
        changed = changes(files, revise)
        self._before = {path: files[path] for path in changed} | self._before
        self._after |= changed
        return "", sorted(changed)

    def _children(self, folder: str) -> list[Path]:
        written = {self.root / path: data for path, data in self._after.items()}
        here = {*super()._children(folder), *(path for path in written if path.parent == self.root / folder)}
        return sorted(path for path in here if written.get(path, b"") is not None)


def _diff(path: str, before: bytes | None, after: bytes | None) -> Iterator[str]:
    yield f"diff --git a/{path} b/{path}\n"
    if before is None or after is None:
        yield f"{'new' if before is None else 'deleted'} file mode 100644\n"
    old, new = ("/dev/null" if data is None else f"{side}/{path}" for side, data in (("a", before), ("b", after)))
    for line in unified_diff(_lines(before), _lines(after), old, new):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _lines(data: bytes | None) -> list[str]:
    """To git only a line feed ends a line."""
    *ended, last = (data or b"").decode(errors="replace").split("\n")
    return [f"{line}\n" for line in ended] + [last] * bool(last)
