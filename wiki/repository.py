"""The git repository around a wiki, and commits that hold wikimem's own lines and nothing else."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from .errors import WikimemError, explaining_os_errors
from .files import read_if_there, write_whole
from .text import one_line

Rewrite = Callable[[bytes | None], bytes]
Blob = tuple[str, str]  # mode and object id

_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_LOCK_PATIENCE_SECONDS = 2


def require_git() -> None:
    if not shutil.which(os.environ.get("GIT_PYTHON_GIT_EXECUTABLE", "git")):
        raise WikimemError("git was not found on the PATH, and a wiki lives in git. Install it from git-scm.com.")


def run_git(
    folder: Path, *args: str, stdin: bytes = b"", may_fail: bool = False, env: Mapping[str, str] | None = None
) -> bytes:
    """One git command. With `may_fail`, a failure gives no output instead of an error."""
    require_git()
    from git import Git  # fails on import where git is missing

    # Paths are globs to git even after "--", and titles such as "[공지]" are common.
    env = {"GIT_LITERAL_PATHSPECS": "1", "LC_ALL": "C", **(env or {})}
    with tempfile.TemporaryFile() as given:
        given.write(stdin)
        given.seek(0)
        status, output, complaint = Git(folder).execute(
            [Git.GIT_PYTHON_GIT_EXECUTABLE, "-c", "core.quotePath=false", *args],
            istream=given,
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            strip_newline_in_stdout=False,
            env=env,
        )
    if status and not may_fail:
        raise WikimemError(f"git {args[0]} failed in {folder}: {one_line(complaint)} Mend that and try again.")
    return b"" if status else bytes(output)


class Repository:
    """Paths are relative to the wiki, which may be a subfolder of the repository."""

    def __init__(self, root: Path) -> None:
        self.root = root
        try:
            places = self._text("rev-parse", "--absolute-git-dir", "--git-common-dir", "--show-prefix").split("\n")
        except WikimemError as error:
            if "not a git repository" not in str(error):
                raise
            raise WikimemError(f"{root} is not in a git repository. Run `wikimem init` there.") from None
        self.git_dir, self.common_dir = Path(places[0]), (root / places[1]).resolve()
        self.prefix = places[2] if len(places) > 2 else ""

    @classmethod
    def init(cls, root: Path, *, own: bool) -> "Repository":
        """Join the repository around the folder, unless there is none, it ignores the folder, or `own` is set."""
        inside = run_git(root, "rev-parse", "--show-toplevel", may_fail=True)
        ignored = run_git(root, "check-ignore", "--", str(root), may_fail=True, env={"GIT_LITERAL_PATHSPECS": "0"})
        if not (root / ".git").exists() and (own or not inside or ignored):
            branch = run_git(root, "config", "init.defaultBranch", may_fail=True).decode().strip() or "main"
            run_git(root, "init", "--quiet", f"--initial-branch={branch}")
        return cls(root)

    def head(self) -> str:
        """The current commit; empty before the first."""
        return self._text("rev-parse", "--verify", "--quiet", "HEAD", may_fail=True)

    def is_committed(self, path: str) -> bool:
        return bool(self._text("ls-tree", "HEAD", "--", path, may_fail=True))

    def commit(self, rewrites: Mapping[str, Rewrite], message: str, author: str | None = None) -> str:
        """Apply each rewrite to the committed, the staged and the working file, each on its own.

        So a person's edits stay staged or unstaged as they were, even on the page that is written.
        """
        self._check_ready()
        head = self.head()
        with explaining_os_errors(f"write to {self.root}"), ExitStack() as undo:
            working = {path: self._rewrite_working(path, rewrite) for path, rewrite in rewrites.items()}
            committed = self._blobs("ls-tree", "-z", head, "--", *rewrites) if head else {}
            staged = self._blobs("ls-files", "-z", "--stage", "--", *rewrites)
            to_commit = {path: self._rewrite_blob(path, committed.get(path), rewrites[path]) for path in rewrites}
            to_stage = to_commit | {
                path: self._rewrite_blob(path, staged.get(path), rewrite)
                for path, rewrite in rewrites.items()
                if staged.get(path) != committed.get(path)
            }
            commit = self._commit_object(head, to_commit, message, author)
            self._stage(to_stage)
            undo.callback(self._stage, {path: staged.get(path) for path in rewrites})
            for path, (before, after) in working.items():
                if read_if_there(self.root / path) != before:  # saved by a person a moment ago
                    before, after = self._rewrite_working(path, rewrites[path])
                write_whole(self.root / path, after)
                undo.callback(write_whole, self.root / path, before)
            self._text("update-ref", "-m", message.partition("\n")[0], "HEAD", commit, head)
            undo.pop_all()
        return commit

    def _check_ready(self) -> None:
        for marker, work in _UNFINISHED.items():
            if (self.git_dir / marker).exists():
                raise WikimemError(f"A {work} is in progress in {self.root}. Finish or abort it, and try again.")
        if not self._text("symbolic-ref", "--quiet", "HEAD", may_fail=True):
            raise WikimemError(f"{self.root} is on no branch, where a commit is easily lost. Run `git switch BRANCH`.")
        lock, deadline = self.git_dir / "index.lock", time.monotonic() + _LOCK_PATIENCE_SECONDS
        while lock.exists():
            if time.monotonic() > deadline:
                raise WikimemError(f"Another git command holds {lock}. Wait for it; if none runs, delete that file.")
            time.sleep(0.05)

    def _rewrite_working(self, path: str, rewrite: Rewrite) -> tuple[bytes | None, bytes]:
        file = self.root / path
        if file.resolve() != file:
            raise WikimemError(f"{path} is behind a symbolic link, which wikimem does not follow. Use another name.")
        before = read_if_there(file)
        return before, rewrite(before)

    def _rewrite_blob(self, path: str, blob: Blob | None, rewrite: Rewrite) -> Blob:
        # --filters and --path apply the person's line-ending and encryption filters, as checkout and add do.
        before = run_git(self.root, "cat-file", "--filters", f"--path={self.prefix}{path}", blob[1]) if blob else None
        try:
            after = rewrite(before)
        except WikimemError as error:
            raise WikimemError(f"git holds an older {path} that cannot be edited. Commit yours first.") from error
        return blob[0] if blob else "100644", self._text("hash-object", "-w", "--stdin", f"--path={path}", stdin=after)

    def _blobs(self, *command: str) -> dict[str, Blob]:
        blobs = {}
        for entry in filter(None, self._text(*command).split("\0")):
            details, _, path = entry.partition("\t")
            mode, *rest = details.split()
            blobs[path] = (mode, max(rest, key=len))  # the two commands put the id in different columns
        return blobs

    def _stage(self, blobs: Mapping[str, Blob | None], env: Mapping[str, str] | None = None) -> None:
        arguments = []
        for path, blob in blobs.items():
            arguments += ["--cacheinfo", f"{blob[0]},{blob[1]},{self.prefix}{path}"] if blob else []
        removed = [path for path, blob in blobs.items() if not blob]
        self._text("update-index", "--add", *arguments, "--force-remove", "--", *removed, env=env)

    def _commit_object(self, head: str, blobs: Mapping[str, Blob], message: str, author: str | None) -> str:
        with tempfile.TemporaryDirectory() as folder:
            private_index = {"GIT_INDEX_FILE": str(Path(folder) / "index")}
            self._text("read-tree", head or "--empty", env=private_index)
            self._stage(blobs, private_index)
            tree = self._text("write-tree", env=private_index)
        identity = dict(self._fallback_identity)
        if author:
            name = one_line(author).strip(".,:;<>\"\\' ") or "wikimem"  # git refuses a name of these alone
            identity |= {"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": "wikimem@localhost"}
        parents = ["-p", head] if head else []
        return self._text("commit-tree", tree, *parents, stdin=message.encode(), env=identity)

    @cached_property
    def _fallback_identity(self) -> dict[str, str]:
        identity: dict[str, str] = {}
        for key, value in (("name", "wikimem"), ("email", "wikimem@localhost")):
            if not self._text("config", f"user.{key}", may_fail=True):
                identity |= {f"GIT_{role}_{key.upper()}": value for role in ("AUTHOR", "COMMITTER")}
        return {variable: value for variable, value in identity.items() if variable not in os.environ}

    def owner(self) -> str:
        return self._text("config", "user.name", may_fail=True)

    def _text(
        self, *args: str, stdin: bytes = b"", may_fail: bool = False, env: Mapping[str, str] | None = None
    ) -> str:
        return run_git(self.root, *args, stdin=stdin, may_fail=may_fail, env=env).decode(errors="replace").rstrip("\n")
