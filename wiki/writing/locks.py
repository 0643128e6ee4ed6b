"""wikimem's own locks, which the system frees, and git's, which stay behind when their holder is killed.

One of git's is only ever deleted with proof that wikimem made it.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..disk import flush, write_new, write_whole
from ..errors import WikimemError, explaining_os_errors
from ..files import read_if_there
from ..repository import Repository, wait_for

_LOCK_SECONDS = 120
_ORPHAN_SECONDS = 1  # for a git that has outlived wikimem to finish
_CLAIM = b"Made by wikimem. If none is running, any wikimem command removes this lock and finishes its write.\n"


class BusyError(WikimemError):
    """Another wikimem holds the lock."""


@contextmanager
def holding(repository: Repository, name: str, *, wait: bool = True) -> Iterator[None]:
    """One lock of each name a repository, across threads and processes."""
    path = repository.common_dir / "wikimem" / f"{name}.lock"
    with explaining_os_errors(f"lock {path}"):
        path.parent.mkdir(exist_ok=True)  # but never a git folder that has been moved away
        lock = FileLock(path, timeout=_LOCK_SECONDS * wait)
        try:
            lock.acquire()
        except Timeout:
            raise BusyError(
                f"Another wikimem has held {path} for {_LOCK_SECONDS} s. Let it finish, and try again."
            ) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def holding_index(repository: Repository) -> Iterator[None]:
    """git's lock on its index, made with words in it that show whose it is. The caller holds the write lock."""
    lock, claim = repository.git_dir / "index.lock", repository.git_dir / "wikimem" / "claim"
    if read_if_there(claim) != _CLAIM:
        write_whole(claim, _CLAIM)
    try:
        while not _claimed(lock, claim):
            wait_for(lock)
        yield
    finally:
        release_index(repository)


def release_index(repository: Repository) -> None:
    """The caller holds the write lock, so no wikimem that lives can own this one."""
    if is_ours(lock := repository.git_dir / "index.lock"):
        lock.unlink(missing_ok=True)


def is_ours(lock: Path) -> bool:
    return read_if_there(lock) == _CLAIM


def _claimed(lock: Path, claim: Path) -> bool:
    try:
        try:
            os.utime(claim)
            os.link(claim, lock)  # so that it is never there without its words
        except FileExistsError:
            raise
        except OSError:  # a file system with no hard links
            _create(lock)
    except FileExistsError:
        return False
    return True


def _create(lock: Path) -> None:
    lock.touch(exist_ok=False)
    try:
        lock.write_bytes(_CLAIM)
    except OSError:
        lock.unlink()
        raise


def move_ref(repository: Repository, ref: str, new: str, old: str | None = None, reason: str = "") -> None:
    """An empty `new` deletes it. With `old`, only from there; an empty one means that it must not exist."""
    note, via = ref_note(repository), "HEAD" if reason else ref  # a reason is for the current branch's log
    change = [*(["-m", reason] if reason else []), *([via, new] if new else ["-d", via])]
    with holding(repository, "refs"), explaining_os_errors(f"move {ref} in {repository.common_dir}"):
        _release_noted(repository)
        try:
            write_new(note, json.dumps([ref, new, str(repository.git_dir)]).encode(), like=note)
            repository.git("update-ref", *change, *([] if old is None else [old]))
        except (WikimemError, OSError):
            _release_noted(repository)
            if repository.git("rev-parse", "--verify", "--quiet", via, may_fail=True) != new:
                raise
        flush((repository.common_dir / ref).parent)
        note.unlink(missing_ok=True)


def ref_note(repository: Repository) -> Path:
    """It says which ref is being moved, and where to."""
    return repository.common_dir / "wikimem" / "moving.json"


def release_refs(repository: Repository) -> None:
    if ref_note(repository).exists():
        with holding(repository, "refs"):
            _release_noted(repository)


def _release_noted(repository: Repository) -> None:
    deadline = time.monotonic() + _ORPHAN_SECONDS
    while (locks := _noted_locks(repository)) and time.monotonic() < deadline:
        time.sleep(0.02)
    for lock in locks:
        lock.unlink(missing_ok=True)
    ref_note(repository).unlink(missing_ok=True)


def _noted_locks(repository: Repository) -> list[Path]:
    """A ref's lock holds the commit that it moves to. HEAD's is empty, but git held it while it wrote that commit."""
    note, ours = ref_note(repository), []
    with suppress(FileNotFoundError, NotADirectoryError, ValueError):
        ref, commit, git_dir = json.loads(note.read_bytes())
        lock, head = repository.common_dir / f"{ref}.lock", Path(git_dir) / "HEAD.lock"
        for witness in (lock, repository.common_dir / ref) if commit else ():
            if (read_if_there(witness) or b"").strip() == commit.encode():
                ours += [lock] * (witness == lock)
                is_current = head.with_name("HEAD").read_bytes().strip() == f"ref: {ref}".encode()
                if is_current and note.stat().st_mtime_ns <= head.stat().st_mtime_ns <= witness.stat().st_mtime_ns:
                    ours.insert(0, head)  # first, while its witness is still there
                break
    return ours
