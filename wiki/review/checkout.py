"""Move the current branch forward. A person's staged and unstaged edits stay as they were, even on the same page."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path, PurePosixPath

from ..errors import WikimemError, explaining_os_errors
from ..files import is_page, on_disk
from ..repository import SUBMODULE, Blob, Changes, Files, Repository
from ..writing.admitting import ignoring_rules, require_in_this_repository
from ..writing.landing import Landing, land, same_name, scratch_folder
from ..writing.placing import Version
from .combining import combine
from .trees import Trees, is_editable


def require_on(trees: Trees, branch: str) -> None:
    if (current := trees.top.check_ready()) != branch:
        raise WikimemError(f"{trees.top.root} is on {current}, and the wiki is on {branch}. Run `git switch {branch}`.")


def advance(trees: Trees, head: str, commit: str, reason: str) -> None:
    """The caller holds the write lock. git's own checkout is not used, since a crash in it leaves half a page."""
    top, changes = trees.top, trees.changes(head, commit)
    with explaining_os_errors(f"write to {top.root}"):
        working = _working_files(top, changes)  # before git is asked, so that a save after that is noticed too
        staged, unwatched = top.staged(changes), _unwatched(top) & changes.keys()
        absent = {path for path in unwatched if working[path] is None}
        arriving = _checked_out(top, commit, [path for path, (_, new) in changes.items() if _is_file(new)])
        _require_room(top, commit, {path: data for path, data in arriving.items() if path not in staged}, working)
        in_the_way = {path for path, (old, _) in changes.items() if not old and working[path] is not None}
        suspects = (top.unsettled() | unwatched | in_the_way) - absent
        edited = [path for path, blobs in changes.items() if path in suspects and any(map(_is_file, blobs))]
        old, new = trees.files(head, edited), trees.files(commit, edited)
        to_write = {**arriving, **_with_own_edits(old, new, {path: working[path] for path in edited})}
        to_stage = _with_own_edits(old, new, {path: trees.content(path, staged.get(path)) for path in edited})
        blobs = {path: blob for path, (_, blob) in changes.items()}
        blobs |= trees.stored(commit, {path: data for path, data in to_stage.items() if data != new[path]})
        files = {}
        for path, pair in changes.items():
            was, will = (blob[0] if blob else "" for blob in pair)
            if path not in absent and any(map(_is_file, pair)):
                is_plain = was == will and will.startswith("100")
                before, after = ("", "") if is_plain else (was, will)
                files[path] = (Version(working[path], before), Version(to_write.get(path), after))
        entries = {path: (staged.get(path), blob) for path, blob in blobs.items()}
        unwritten = tuple(path for path in absent if blobs[path])
        land(top, Landing(top.branch(), head, commit, reason, entries, files, unwritten))
    _tidy_folders(top, changes)


def _require_room(top: Repository, commit: str, untracked: Files, working: Files) -> None:
    """What git has been kept away from does not become part of a tracked file."""
    require_in_this_repository(top, commit, untracked, "Move that folder away, and try again")
    own = [path for path, data in untracked.items() if working[path] not in (None, data)]
    for path, rule in ignoring_rules(top, own).items():
        raise WikimemError(
            f"A committed {path} arrives where you have a file that git ignores, by {rule}. Rename yours first."
        )


def _is_file(blob: Blob | None) -> bool:
    return bool(blob and blob[0] != SUBMODULE)


def _working_files(top: Repository, changes: Changes) -> Files:
    """What is found only through a file that goes, such as one whose name changes its letter case, does not count."""
    going = {same_name(path): top.root / path for path, (_, new) in changes.items() if not new}

    def is_other(path: str) -> bool:
        place, twin = top.root / path, going.get(same_name(path))
        is_twin = twin and not changes[path][0] and twin.exists() and place.exists() and twin.samefile(place)
        return bool(is_twin) or place.parent.resolve() != place.parent

    return {path: None if is_other(path) else on_disk(top.root / path) for path in changes}


def _unwatched(top: Repository) -> set[str]:
    """The files that git has been told not to look at, and so never reports as edited."""
    return {entry[2:] for entry in top.entries("ls-files", "-z", "-v") if entry[0] != "H"}


def _checked_out(top: Repository, commit: str, paths: Collection[str]) -> Files:
    """With the person's filters applied. git refuses a commit with a path such as `../x` or `.git/x` here."""
    with scratch_folder(top) as scratch:
        private, listed = {"GIT_INDEX_FILE": str(scratch / "index")}, b"".join(os.fsencode(p) + b"\0" for p in paths)
        whole = ("-c", "core.sparseCheckout=false", "-c", "index.sparse=false")
        top.git(*whole, "read-tree", commit, env=private)
        top.git(*whole, "checkout-index", "-f", f"--prefix={scratch}/new/", "-z", "--stdin", stdin=listed, env=private)
        return {path: on_disk(scratch / "new" / path) for path in paths}


def _tidy_folders(top: Repository, changes: Changes) -> None:
    """As git does: a submodule gets a folder, and one that is emptied goes."""
    for path, (_, new) in changes.items():
        with suppress(OSError):
            if new and not _is_file(new):
                (top.root / path).mkdir(parents=True)
            for folder in PurePosixPath(path).parents[:-1] if not new else ():
                if (top.root / folder).resolve() != Path.cwd():
                    (top.root / folder).rmdir()


def _with_own_edits(old: Files, new: Files, own: Files) -> Files:
    contested = [path for path in own if own[path] not in (old[path], new[path])]
    unfit = [path for path in contested if not (is_page(path) and all(is_editable(v[path]) for v in (old, new, own)))]
    common, ours, theirs = ({path: files[path] for path in contested if not unfit} for files in (old, own, new))
    merged, clashes = combine(common, ours, theirs)
    if stuck := unfit or [clash.path for clash in clashes if not clash.is_marked]:
        raise WikimemError(f"{stuck[0]} has uncommitted edits where new ones arrive. Commit or stash them first.")
    return {**new, **merged}
