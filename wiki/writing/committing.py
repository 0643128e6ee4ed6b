"""Commits that hold wikimem's own lines and nothing else. The caller holds the write lock."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress

from ..errors import WikimemError, explaining_os_errors
from ..repository import Files, Repository, Revise, Rewrite, changes, each_alone
from .admitting import require_in_this_repository, require_not_git_ignored
from .landing import Landing, StaleError, land
from .placing import Version

Describe = Callable[[Files, Files], str]  # the message, from the committed files and those of them that change

_RETRIES = 4


def commit_rewrites(repository: Repository, rewrites: Mapping[str, Rewrite], message: str) -> str:
    return commit_revised(repository, rewrites, each_alone(rewrites), lambda *_: message, None)[0]


def commit_revised(
    repository: Repository,
    paths: Collection[str],
    revise: Revise,
    describe: Describe,
    author: str | None,
    *,
    heeds_gitignore: bool = True,
) -> tuple[str, list[str]]:
    """Apply a revision to the committed, the staged and the working files, each on their own.

    So a person's edits stay staged or unstaged as they were, even on the page that is written.
    Gives the commit, empty if no committed file changes, and the paths that changed.
    """
    with explaining_os_errors(f"write to {repository.root}"):
        for _ in range(_RETRIES):
            with suppress(StaleError):
                return _attempt(repository, paths, revise, describe, author, heeds_gitignore)
        return _attempt(repository, paths, revise, describe, author, heeds_gitignore)


def _attempt(
    repository: Repository,
    paths: Collection[str],
    revise: Revise,
    describe: Describe,
    author: str | None,
    heeds_gitignore: bool,
) -> tuple[str, list[str]]:
    branch, head, prefix = repository.check_ready(), repository.head(), repository.prefix
    working = repository.working_files(paths)
    to_write = changes(working, revise)
    committed, staged = repository.committed(head, paths), repository.staged(paths)
    before = {path: repository.content(path, committed.get(path)) for path in paths}
    after = to_write if before == working else _changes_to_older(before, revise)
    index = {
        path: repository.content(path, staged.get(path)) for path in paths if staged.get(path) != committed.get(path)
    }
    after_in_index = _changes_to_older(before | index, revise) if index else after
    require_in_this_repository(repository, head, sorted({*to_write, *after} - staged.keys()))
    if heeds_gitignore:
        entering = (path for path, data in after_in_index.items() if data is not None and path not in staged)
        require_not_git_ignored(repository, sorted(entering))
    to_commit = repository.store(after, committed)
    to_stage = repository.store(after_in_index, staged) if index else to_commit
    message = describe(before, after)
    commit = repository.loose_commit([head], to_commit, message, author) if after else ""
    if (now := repository.working_files(paths)) != working:  # saved by a person a moment ago
        working, to_write = now, changes(now, revise)
    entries = {prefix + path: (staged.get(path), blob) for path, blob in to_stage.items()}
    files = {prefix + path: (Version(working[path]), Version(data)) for path, data in to_write.items()}
    land(repository, Landing(branch, head, commit, message.partition("\n")[0], entries, files))
    return commit, sorted({*after, *to_write})


def _changes_to_older(files: Files, revise: Revise) -> Files:
    try:
        return changes(files, revise)
    except WikimemError as error:
        raise WikimemError(
            f"git holds an older version that cannot be edited. Commit yours first. ({error})"
        ) from error
