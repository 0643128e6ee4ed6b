"""Read, merge and make commits with no working tree and no index. Paths are from the repository's root."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

from ..edition import Edition
from ..errors import WikimemError
from ..files import is_page
from ..forgotten import FOLDER, Markers
from ..repository import Blob, Changes, Files, Repository
from ..writing.lines import merge_lines
from ..writing.locks import move_ref
from .carrying import Clash
from .combining import combine, withdraw

Blobs = Mapping[str, Blob | None]

_MARKER = re.compile(rb"^(?:<{7}|>{7}) ", re.MULTILINE)


@dataclass(frozen=True)
class Merged:
    blobs: Blobs  # what differs from our side
    clashes: list[Clash]
    is_plain: bool  # git would come to the same by itself


class Trees:
    def __init__(self, repository: Repository) -> None:
        self.top, self.prefix = repository.top(), repository.prefix
        self.git = self.top.git
        # All by commit or object id, and so never stale.
        self.content = cache(self.top.content)
        self.fork = cache(self._fork)
        self.changes = cache(self.top.changes)

    def resolve(self, ref: str) -> str:
        return self.git("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}", may_fail=True)

    def refs(self, *patterns: str) -> dict[str, str]:
        listing = self.git("for-each-ref", "--format=%(objectname) %(refname)", *patterns).split("\n")
        return {name: commit for commit, _, name in (ref.partition(" ") for ref in listing if ref)}

    def move(self, ref: str, new: str, old: str | None = None) -> None:
        move_ref(self.top, ref, new, old)

    def holds(self, commit: str, ancestor: str) -> bool:
        return bool(commit and ancestor) and (commit == ancestor or self.fork(commit, ancestor) == ancestor)

    def files(self, commit: str, paths: Iterable[str]) -> Files:
        paths = list(paths)
        blobs = self.top.committed(commit, paths)
        return {path: self.content(path, blobs.get(path)) for path in paths}

    def pages(self, old: str, new: str) -> tuple[Files, Files]:
        """The pages that differ between two commits, as they are in each."""
        changes = {path: blobs for path, blobs in self.changes(old, new).items() if self._is_page(path, blobs)}
        return self._version(changes, 0), self._version(changes, 1)

    def stored(self, commit: str, files: Files) -> Blobs:
        return self.top.store(files, self.top.committed(commit, files))

    def write(self, parent: str, files: Files, message: str, author: str | None = None) -> str:
        return self.top.loose_commit([parent], self.stored(parent, files), message, author)

    def merge(self, ours: str, theirs: str, *, since: str = "", theirs_win: bool = False) -> Merged:
        """Their changes, since the two parted or since the commit given, applied afresh to our commit."""
        if not (since := since or self.fork(ours, theirs)):
            raise WikimemError(
                f"Two branches of {self.top.root} have no commit in common. Check that the remote is this wiki's; "
                "in a shallow clone, run `git fetch --unshallow`."
            )
        mine, other = self.changes(since, ours), self.changes(since, theirs)
        plain = {path: new for path, (_, new) in other.items() if path not in mine}
        versions = {
            path: (old, mine[path][1] if path in mine else old, other[path][1] if path in other else old)
            for path, (old, _) in {**mine, **other}.items()
        }
        both = [path for path in other if path in mine and mine[path] != other[path]]
        has_pages = any(map(is_page, mine)) and any(map(is_page, other))
        pages = {path: blobs for path, blobs in versions.items() if has_pages and self._is_page(path, blobs)}
        forgotten = Markers(path.rpartition("/")[2] for path, (_, new) in mine.items() if new and FOLDER in path)
        files, clashes = self._merge_pages(pages, forgotten, theirs_win)
        for path in (path for path in both if path not in pages):
            if (data := self._merge_file(path, versions[path], theirs_win)) is not None:
                files[path] = data
            elif theirs_win:
                plain[path] = versions[path][2]
            else:
                clashes.append(Clash(path, "It was changed in different ways on both sides."))
        clashes += _files_against_folders(mine, other)
        # What a merge by lines would give stays the very same object.
        unusual = {
            path: data for path, data in files.items() if data != self.content(path, plain.get(path, versions[path][1]))
        }
        blobs = {
            path: blob for path, blob in {**plain, **self.stored(ours, unusual)}.items() if blob != versions[path][1]
        }
        return Merged(blobs, clashes, not (both or unusual))

    def left_markers(self, old: str, new: str) -> list[Clash]:
        """The pages on which somebody has committed git's conflict markers."""
        before, after = self.pages(old, new)
        return [
            Clash(path, "It holds git's conflict markers. Take them out on the branch.")
            for path, data in after.items()
            if len(_MARKER.findall(data or b"")) > len(_MARKER.findall(before[path] or b""))
        ]

    def _merge_pages(
        self, pages: Mapping[str, tuple[Blob | None, ...]], forgotten: Markers, theirs_win: bool
    ) -> tuple[dict[str, bytes | None], list[Clash]]:
        common, ours, theirs = (self._version(pages, side) for side in range(3))
        known = {entry.fact.id for entry in Edition(common).entries()}
        facts = (entry.fact for entry in Edition(theirs).entries() if entry.fact.id not in known)
        try:
            if gone := [fact.id for fact in facts if forgotten.cover(fact.text, fact.sources)]:
                theirs = withdraw(common, theirs, gone)
            files, clashes = combine(common, ours, theirs, theirs_win=theirs_win)
        except WikimemError as error:
            return dict(ours), [Clash("", str(error))]
        return dict(files), clashes

    def _merge_file(self, path: str, blobs: tuple[Blob | None, ...], theirs_win: bool) -> bytes | None:
        if not all(blob and blob[0].startswith("100") for blob in blobs):
            return None
        common, ours, theirs = (self.content(path, blob) or b"" for blob in blobs)
        return merge_lines(common, ours, theirs, is_page=False, theirs_win=theirs_win)

    def _is_page(self, path: str, blobs: Iterable[Blob | None]) -> bool:
        """Whether each version is a page of this wiki that can be edited without loss."""
        there = list(filter(None, blobs))
        if not (path.startswith(self.prefix) and is_page(path) and all(mode.startswith("100") for mode, _ in there)):
            return False
        return all(is_editable(self.content(path, blob)) for blob in there)

    def _version(self, blobs: Mapping[str, tuple[Blob | None, ...]], side: int) -> Files:
        return {path: self.content(path, versions[side]) for path, versions in blobs.items()}

    def _fork(self, one: str, other: str) -> str:
        return self.git("merge-base", one, other, may_fail=True)


def _files_against_folders(mine: Changes, other: Changes) -> list[Clash]:
    """In git's index, the one that came later would silently take the other's place."""
    ours, theirs = ({path for path, (_, new) in side.items() if new} for side in (mine, other))
    contested = {
        str(folder)
        for files, rivals in ((ours, theirs), (theirs, ours))
        for path in files
        for folder in PurePosixPath(path).parents
        if str(folder) in rivals
    }
    return [
        Clash(path, "It is a folder on one side, and a submodule or a file on the other.") for path in sorted(contested)
    ]


def is_editable(data: bytes | None) -> bool:
    return data is None or (b"\0" not in data and data.decode(errors="replace").encode() == data)
