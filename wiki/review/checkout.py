"""Move the current branch forward. A person's staged and unstaged edits stay as they were, even on the same page."""

from contextlib import ExitStack

from ..errors import WikimemError, explaining_os_errors
from ..files import write_whole
from ..links import is_page
from ..repository import Files
from .combining import combine
from .trees import Trees, is_editable


def require_on(trees: Trees, branch: str) -> None:
    trees.top.check_ready()
    if (current := trees.top.branch()) != branch:
        raise WikimemError(f"{trees.top.root} is on {current}, and the wiki is on {branch}. Run `git switch {branch}`.")


def advance(trees: Trees, head: str, commit: str, reason: str) -> None:
    """The caller holds the write lock."""
    top, changes = trees.top, trees.changes(head, commit)
    top.git("update-index", "-q", "--refresh", may_fail=True)  # or a file that was only touched counts as edited
    untracked = top.git("ls-files", "-z", "--others", "--exclude-standard").split("\0")
    edited = sorted(changes.keys() & {*top.unsettled(), *untracked})
    with explaining_os_errors(f"write to {top.root}"), ExitStack() as undo:
        staged = top.blobs("ls-files", "-z", "--stage", "--", *edited) if edited else {}
        old, new, working = trees.files(head, edited), trees.files(commit, edited), top.working_files(edited)
        to_write = _with_own_edits(old, new, working)
        to_stage = _with_own_edits(old, new, {path: trees.content(path, staged.get(path)) for path in edited})
        # git leaves a file alone if the index has its new version already.
        top.stage({path: changes[path][1] for path in edited})
        undo.callback(top.stage, {path: staged.get(path) for path in edited})
        top.git("read-tree", "-m", "-u", head, commit)
        undo.callback(top.git, "read-tree", "-m", "-u", commit, head, may_fail=True)
        if top.working_files(edited) != working:
            raise WikimemError("A page was saved while wikimem was bringing it up to date. Try again.")
        for path in edited:
            write_whole(top.root / path, to_write[path])
            undo.callback(write_whole, top.root / path, working[path])
        top.git("update-ref", "-m", reason, "HEAD", commit, head)
        undo.pop_all()
        top.stage(trees.stored(commit, to_stage))


def _with_own_edits(old: Files, new: Files, own: Files) -> Files:
    contested = [path for path in own if own[path] not in (old[path], new[path])]
    unfit = [path for path in contested if not (is_page(path) and all(is_editable(v[path]) for v in (old, new, own)))]
    common, ours, theirs = ({path: files[path] for path in contested if not unfit} for files in (old, own, new))
    merged, clashes = combine(common, ours, theirs)
    if stuck := unfit or [clash.path for clash in clashes if not clash.is_marked]:
        raise WikimemError(f"{stuck[0]} has uncommitted edits where new ones arrive. Commit or stash them first.")
    return {**new, **merged}
