"""Finish a write that was cut short, around whatever a person has done since."""

import logging
import shutil
from collections.abc import Mapping
from dataclasses import replace

from ..disk import remove_partials
from ..errors import WikimemError, explaining_os_errors
from ..files import is_page, read_if_there
from ..repository import Blob, Repository
from .keeping import keeping_untracked
from .landing import Landing, journal_of, land
from .lines import carry_change
from .locks import ref_note, release_index, release_refs

_log = logging.getLogger("wikimem")


def is_interrupted(repository: Repository) -> bool:
    """Also true while another process is writing."""
    return journal_of(repository).parent.exists() or ref_note(repository).exists()


def recover(repository: Repository) -> None:
    """The caller holds the write lock. Where there is nothing to do, no git command runs."""
    top, journal = repository.top(), journal_of(repository)
    with explaining_os_errors(f"finish an interrupted write to {repository.root}"):
        release_refs(top)
        if not journal.parent.exists():
            return
        release_index(top)
        if data := read_if_there(journal):
            if top.unfinished() or not top.branch():
                return  # nothing is written until that is over
            try:
                _finish(top, Landing.load(data))
            except (WikimemError, OSError, ValueError) as error:
                raise WikimemError(
                    f"An interrupted write cannot be finished yet. {error} To give it up, delete {journal.parent}."
                ) from error
        shutil.rmtree(journal.parent, ignore_errors=True)


def _finish(top: Repository, landing: Landing) -> None:
    for folder in {(top.root / path).parent for path in landing.files}:
        remove_partials(folder)
    head = top.head()
    keeping = keeping_untracked(top, landing.staged, landing.files)  # only the journal knows what was untracked
    if top.branch() == landing.branch and _holds(top, head, landing.commit):
        with keeping:
            return
    if (commit := _commit_on(top, head, landing)) is None:
        _log.warning(
            "An interrupted write is given up, since the branch has changed meanwhile. Run that command again. "
            "`git status` shows any part of it that had reached the pages."
        )
        return
    now = top.staged(landing.staged)
    staged = {path: (now.get(path), blob) for path, blob in _carried(top, landing.staged, now).items()}
    with keeping:
        kept = land(top, replace(landing, head=head, commit=commit, staged=staged), resuming=True)
    _log.info("Finished a write that had been interrupted.")
    if kept:
        _log.warning("%d of its files had been edited since, and stay as they are: see `git diff`.", len(kept))


def _commit_on(top: Repository, head: str, landing: Landing) -> str | None:
    """Where the branch is to go; None if the write no longer fits it."""
    is_pruned = landing.commit and not top.git("cat-file", "-t", landing.commit, may_fail=True)
    if top.branch() != landing.branch or is_pruned:
        return None
    if head == landing.head:
        return landing.commit
    if not (landing.commit and _holds(top, head, landing.head)):
        return None
    changes = top.changes(landing.head, landing.commit)
    blobs = _carried(top, changes, top.committed(head, changes))
    if blobs.keys() != changes.keys():
        return None
    return top.loose_commit([head, landing.commit], blobs, "Merge a write that was interrupted\n")


def _carried(
    top: Repository, changes: Mapping[str, tuple[Blob | None, Blob | None]], now: Mapping[str, Blob]
) -> dict[str, Blob | None]:
    """Each file as it is now, with its change made. Those on which the change clashes are left out."""
    carried = {}
    for path, (before, after) in changes.items():
        if now.get(path) in (before, after):
            carried[path] = after
            continue
        old, new, own = (top.content(path, blob) for blob in (before, after, now.get(path)))
        if (data := carry_change(old, new, own, is_page=is_page(path))) is not None:
            carried |= top.store({path: data}, now)
    return carried


def _holds(top: Repository, commit: str, ancestor: str) -> bool:
    return bool(commit and ancestor) and top.git("merge-base", commit, ancestor, may_fail=True) == ancestor
