"""Change the working files, git's index and the branch together. A journal lets the next command finish the job."""

import json
import os
import shutil
import tempfile
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from ..disk import flush, write_whole
from ..errors import WikimemError, explaining_os_errors
from ..repository import Blob, Repository
from .keeping import keeping_untracked
from .locks import holding_index, move_ref
from .placing import Placement, Version


class StaleError(WikimemError):
    """A person changed something after it was read, and nothing was written."""


@dataclass(frozen=True)
class Landing:
    """Paths are from the repository's root, and each has what was there and what is to be."""

    branch: str
    head: str
    commit: str  # empty if the branch stays
    reason: str
    staged: Mapping[str, tuple[Blob | None, Blob | None]]
    files: Mapping[str, tuple[Version, Version]]
    unwritten: tuple[str, ...] = ()  # left out of a sparse checkout

    def dump(self) -> bytes:
        return json.dumps(vars(self), default=lambda data: b64encode(data).decode()).encode()

    @classmethod
    def load(cls, data: bytes) -> "Landing":
        def version(text: str | None, mode: str) -> Version:
            return Version(None if text is None else b64decode(text), mode)

        saved = json.loads(data)
        saved["staged"] = {
            path: tuple(blob and tuple(blob) for blob in blobs) for path, blobs in saved["staged"].items()
        }
        saved["files"] = {path: (version(*old), version(*new)) for path, (old, new) in saved["files"].items()}
        return cls(**saved)


def journal_of(repository: Repository) -> Path:
    """Its folder is there only during a write, or after one that was cut short."""
    return repository.git_dir / "wikimem" / "landing" / "journal.json"


@contextmanager
def scratch_folder(repository: Repository) -> Iterator[Path]:
    """Each has a new name, since a git that outlived its wikimem may still be writing to the last."""
    journal = journal_of(repository)
    journal.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield Path(tempfile.mkdtemp(dir=journal.parent))
    finally:
        if not journal.exists():
            shutil.rmtree(journal.parent, ignore_errors=True)


def land(repository: Repository, landing: Landing, *, resuming: bool = False) -> list[str]:
    """All of it or, on an error, none of it. The caller holds the write lock.

    When `resuming`, a file that a person has since changed in the same lines stays theirs. Gives those paths.
    """
    top, journal = repository.top(), journal_of(repository)
    with (
        explaining_os_errors(f"write to {repository.root}"),
        nullcontext() if resuming else keeping_untracked(top, landing.staged, landing.files),
        scratch_folder(top) as scratch,
    ):
        placements = {path: Placement(top.root / path, *landing.files[path], scratch) for path in _in_order(landing)}
        with holding_index(top):
            _prepare_index(top, landing, scratch)
            made, is_staged = list[str](), False
            try:
                write_whole(journal, landing.dump())
                for path, placement in placements.items():
                    if placement.make():
                        made.append(path)
                    elif not resuming:
                        raise StaleError(f"{path} was saved while wikimem was writing it. Try again.")
                for folder in {top.root / parent for path in made for parent in PurePosixPath(path).parents}:
                    flush(folder)
                # The branch moves last. Ahead of the index, it would have a person's next commit take the write back.
                if is_staged := bool(landing.staged):
                    _refresh_index(top, [path for path in made if landing.staged.get(path, (None, None))[1]], scratch)
                    (scratch / "index").replace(top.git_dir / "index")
                    flush(top.git_dir)
                _move_branch(top, landing)
            except (WikimemError, OSError):
                if not resuming:
                    _take_back(top, [placements[path] for path in made], scratch if is_staged else None)
                raise
            journal.unlink()
        with suppress(WikimemError, OSError):  # the write stands, and must not be reported as failed
            for placement in placements.values():
                placement.keep_late_save()
    return sorted(placements.keys() - set(made))


def _prepare_index(top: Repository, landing: Landing, scratch: Path) -> None:
    """On a copy, so that the lock which a killed git leaves is not in anybody's way."""
    if not landing.staged:
        return
    now = top.staged(landing.staged)
    if restaged := [path for path, (before, _) in landing.staged.items() if now.get(path) != before]:
        raise StaleError(f"{restaged[0]} was staged while wikimem was writing it. Try again.")
    private = {"GIT_INDEX_FILE": str(scratch / "index")}
    if (top.git_dir / "index").exists():
        for name in ("index", "old-index"):
            shutil.copy2(top.git_dir / "index", scratch / name)  # by its time, git knows which entries to doubt
    top.stage({path: after for path, (_, after) in landing.staged.items()}, private)
    if unwritten := [os.fsencode(path) + b"\0" for path in landing.unwritten if path in landing.staged]:
        top.git("update-index", "--skip-worktree", "-z", "--stdin", stdin=b"".join(unwritten), env=private)


def _refresh_index(top: Repository, paths: list[str], scratch: Path) -> None:
    """Note the new files' times, or git's plumbing takes them for edited. It stages nothing, and may fail unharmed."""
    if paths:
        listed, private = (
            b"".join(os.fsencode(path) + b"\0" for path in paths),
            {"GIT_INDEX_FILE": str(scratch / "index")},
        )
        command = ("add", "--refresh", "--pathspec-from-file=-", "--pathspec-file-nul")
        top.git(*command, stdin=listed, env=private, may_fail=True)
    flush(scratch / "index")


def _move_branch(top: Repository, landing: Landing) -> None:
    try:
        if landing.commit:
            move_ref(top, f"refs/heads/{landing.branch}", landing.commit, landing.head, landing.reason)
    except WikimemError as error:
        if top.head() != landing.head:
            raise StaleError(f"{landing.branch} got another commit while wikimem was writing. Try again.") from error
        raise


def _take_back(top: Repository, made: list[Placement], scratch: Path | None) -> None:
    """If this fails too, the journal stays, and the write is finished later."""
    with suppress(WikimemError, OSError):
        if scratch and (scratch / "old-index").exists():
            flush(scratch / "old-index")
            (scratch / "old-index").replace(top.git_dir / "index")
        elif scratch:
            (top.git_dir / "index").unlink(missing_ok=True)
        for placement in reversed(made):
            placement.reversed().make()
        journal_of(top).unlink(missing_ok=True)


def _in_order(landing: Landing) -> list[str]:
    """Deletions come last, so that moved text is never in no place; but first where a new file needs the name."""
    written = [path for path, (_, after) in landing.files.items() if after.data is not None]
    names = set(map(same_name, written))
    folders = {str(parent) for name in names for parent in PurePosixPath(name).parents}

    def turn(path: str) -> int:
        if landing.files[path][1].data is not None:
            return 1
        name = same_name(path)
        return 0 if name in folders or names & {name, *map(str, PurePosixPath(name).parents)} else 2

    return sorted(landing.files, key=turn)


def same_name(path: str) -> str:
    """As macOS and Windows compare paths."""
    return normalize("NFC", path).casefold()
