"""One adapter's records. The pages are the truth, so every read looks at them."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from ....wiki.errors import WikimemError, explaining_os_errors
from ....wiki.files import list_pages, read_if_there
from ....wiki.git import run_git
from ..errors import InvalidInputError
from .location import StrPath, open_repository, require_known_format
from .page import Indexed, Namespace, Record, as_json, folder_of, path_of, read_page, write_page

_MOST_PAGES_A_COMMIT = 2000  # git is given their names on a command line
_log = logging.getLogger("wikimem")


@dataclass
class Batch:
    """The changes of one commit. Of two to one record, the later counts."""

    changes: dict[tuple[Namespace, str], tuple[dict[str, Any], Indexed] | None] = field(default_factory=dict)

    def put(self, namespace: Namespace, key: str, value: Mapping[str, Any], indexed: Indexed = False) -> None:
        if not isinstance(value, Mapping):
            raise InvalidInputError(f"The value is a {type(value).__name__}. Give a dict, such as {{'text': ...}}.")
        self.changes[namespace, key] = as_json(value), indexed

    def delete(self, namespace: Namespace, key: str) -> None:
        self.changes[namespace, key] = None


@dataclass(frozen=True)
class Version:
    commit: str  # empty for a hand edit that is not committed
    time: datetime
    record: Record | None  # None where it was deleted


class Records:
    """Safe to share between threads, and between processes that each open their own."""

    def __init__(self, path: StrPath, section: str) -> None:
        self.wiki = open_repository(path)
        self.folder = self.wiki.root / section
        self._section = section
        self._read: dict[str, tuple[str, bytes | None, Record | None]] = {}

    def get(self, namespace: Namespace, key: str) -> Record | None:
        path = path_of(namespace, key)
        return self._parsed(path, self._bytes(path))

    def has_page(self, namespace: Namespace, key: str) -> bool:
        return (self.folder / path_of(namespace, key)).exists()

    def under(self, prefix: Namespace) -> list[Record]:
        """Oldest first. The records are shared with later calls, so copy a value before handing it out."""
        folder = folder_of(prefix)
        listing = list_pages(self.folder / folder, ())
        for problem in listing.skipped.values():
            _log.warning("In %s, %s", self.folder / folder, problem)
        records = (self.at(folder + path, stamp) for path, stamp in listing.stamps.items())
        within = (record for record in records if record and record.namespace[: len(prefix)] == prefix)
        return sorted(within, key=lambda record: (record.created, record.key))

    def at(self, path: str, stamp: str = "") -> Record | None:
        """Parsed again only when its bytes change. A damaged page is named once, and left out."""
        known_stamp, known_data, record = self._read.get(path, ("", None, None))
        if not stamp or stamp != known_stamp:
            if (data := self._bytes(path)) != known_data:
                try:
                    record = self._parsed(path, data)
                except WikimemError as error:
                    record = None
                    _log.warning("%s Until then it is left out.", error)
            self._read[path] = stamp, data, record
        return record

    def find(self, key: str) -> Record | None:
        """By a key that is unique among namespaces of one label."""
        name = path_of((), key)
        with explaining_os_errors(f"list {self.folder}"):
            folders = [folder.name for folder in self.folder.iterdir()] if self.folder.is_dir() else []
        path = next((f"{folder}/{name}" for folder in folders if (self.folder / folder / name).is_file()), None)
        return self._parsed(path, self._bytes(path)) if path else None

    def versions(self, key: str) -> list[Version]:
        """What `find` would have given, from the first commit to the page as it is now."""
        options = ("--reverse", "--no-renames", "--no-show-signature", "--name-only", "-z", "--format=%H %cI")
        pattern = f":(glob){self._section}/*/{path_of((), key)}"
        log = self.wiki.repository.git("log", *options, "--", pattern, env={"GIT_LITERAL_PATHSPECS": "0"})
        fields, versions = log.split("\0"), []
        for header, listed in zip(fields[::2], fields[1::2], strict=False):
            (commit, time), path = header.split(), listed.removeprefix("\n")
            data = run_git(self.wiki.root, "cat-file", "blob", f"{commit}:{path}", may_fail=True)
            with suppress(WikimemError):  # a damaged hand edit, mended since
                record = read_page(data, path) if data else None
                versions.append(Version(commit, datetime.fromisoformat(time).astimezone(UTC), record))
        if (now := self.find(key)) != (versions[-1].record if versions else None):
            versions.append(Version("", datetime.now(UTC), now))
        return versions

    @contextmanager
    def writing(self) -> Iterator[Batch]:
        """Nobody else writes during the block. Its changes are committed together when it ends."""
        with self.wiki.locked():
            require_known_format(self.wiki.root)
            batch = Batch()
            yield batch
            pages = list(self._pages(batch).items())
            for at in range(0, len(pages), _MOST_PAGES_A_COMMIT):
                self._commit(dict(pages[at : at + _MOST_PAGES_A_COMMIT]))

    def _pages(self, batch: Batch) -> dict[str, bytes | None]:
        pages: dict[str, bytes | None] = {}
        start = datetime.now(UTC)
        for number, ((namespace, key), change) in enumerate(batch.changes.items()):
            path, now = path_of(namespace, key), start + timedelta(microseconds=number)  # so the order is kept
            if change:
                old = self.at(path)
                pages[path] = write_page(Record(namespace, key, *change, old.created if old else now, now))
            elif self.has_page(namespace, key):
                pages[path] = None
                self._read.pop(path, None)
        return {f"{self._section}/{path}": page for path, page in pages.items()}

    def _commit(self, pages: Mapping[str, bytes | None]) -> None:
        repository, root = self.wiki.repository, self.wiki.root
        existing = [path for path in pages if (root / path).exists()]
        if existing and (by_hand := repository.working_files(sorted(repository.unsettled().intersection(existing)))):
            self.wiki.commit(by_hand, lambda _: by_hand, "Keep what was edited by hand\n\n", None, may_be_empty=True)
        commit, _ = self.wiki.commit(pages, lambda _: pages, _message(pages), None, may_be_empty=True)
        for path in (path for path, page in pages.items() if page is None):
            with suppress(OSError):  # at the first folder that is not empty
                for folder in (root / path).parents:
                    folder.rmdir()
        # Git packs its objects only after its own commands. One commit in 256 does that here.
        if commit.startswith("00"):
            repository.git("-c", "gc.auto=500", "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet", may_fail=True)

    def _bytes(self, path: str) -> bytes | None:
        with explaining_os_errors(f"read {self.folder / path}"):
            return read_if_there(self.folder / path)

    def _parsed(self, path: str, data: bytes | None) -> Record | None:
        record = None if data is None else read_page(data, str(self.folder / path))
        if record and record.path != path:
            raise WikimemError(
                f"{self.folder / path} has the namespace and key of {record.path}. Move it there, or change them back."
            )
        return record


def _message(pages: Mapping[str, bytes | None]) -> str:
    lines = [f"{'Delete' if page is None else 'Put'} {path}" for path, page in pages.items()]
    return "\n".join(lines if len(lines) == 1 else [f"Change {len(lines)} records", "", *lines]) + "\n\n"
