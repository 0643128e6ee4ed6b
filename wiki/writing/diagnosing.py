"""What in the git repository would stop a write, or surprise its owner."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..errors import WikimemError
from ..repository import Repository
from .landing import journal_of
from .locks import BusyError, holding

_BRIEF_SECONDS = 1  # most git commands hold a lock for far less


def git_faults(repository: Repository) -> Iterator[str]:
    """Each with its remedy."""
    if not (repository.owner() or os.environ.get("GIT_AUTHOR_NAME")):
        yield 'git has no user.name, so your commits are by "wikimem". Set it with `git config --global user.name`.'
    try:
        repository.check_branch()
    except WikimemError as error:
        yield str(error)
    for lock in _lasting_locks(repository):
        yield f"A git command holds {lock}, or was killed while it did. If none is running, delete that file."
    if _has_write_waiting(repository):
        folder = journal_of(repository).parent
        yield f"An interrupted write waits in {folder}. It is finished once git is ready for a commit."
    for entry in repository.entries("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--", "."):
        if "U" in entry[:2] or entry[:2] in ("AA", "DD"):
            path = entry[3:].removeprefix(repository.prefix)
            yield f"{path} has a conflict in git. Resolve it, and `git add` the file."


def _has_write_waiting(repository: Repository) -> bool:
    if journal_of(repository).exists():
        with suppress(BusyError), holding(repository, "write", wait=False):
            return journal_of(repository).exists()
    return False


def _lasting_locks(repository: Repository) -> list[Path]:
    def locks() -> set[tuple[Path, int]]:
        own, common, found = repository.git_dir, repository.common_dir, set()
        for lock in (*own.glob("*.lock"), *common.glob("packed-refs.lock"), *common.glob("refs/**/*.lock")):
            with suppress(OSError):
                found.add((lock, lock.stat().st_mtime_ns))
        return found

    if first := locks():
        time.sleep(_BRIEF_SECONDS)
    return sorted(lock for lock, _ in first & locks())
