"""The git repository around a wiki, and commits that hold wikimem's own lines and nothing else."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from functools import cache, cached_property
from pathlib import Path

from .errors import WikimemError, explaining_os_errors
from .files import read_if_there, write_whole
from .text import one_line

Rewrite = Callable[[bytes | None], bytes | None]  # None is a file that does not exist
Files = Mapping[str, bytes | None]
Revise = Callable[[Files], Files]  # a rewrite of several files together; those that it leaves out stay
Describe = Callable[[Files, Files], str]  # the message, from the committed files and those of them that change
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


def author_name(author: str) -> str:
    """As git records it. It drops these characters, and refuses a name of them alone."""
    return one_line(author).replace("<", "").replace(">", "").strip(".,:;\"\\' ") or "wikimem"


def each_alone(rewrites: Mapping[str, Rewrite]) -> Revise:
    # The three versions of a file are mostly the same bytes, and a long page is slow to parse.
    cached = {path: cache(rewrite) for path, rewrite in rewrites.items()}
    return lambda files: {path: rewrite(files[path]) for path, rewrite in cached.items()}


def changes(files: Files, revise: Revise) -> dict[str, bytes | None]:
    return {path: data for path, data in revise(files).items() if data != files[path]}


class Repository:
    """Paths are relative to the wiki, which may be a subfolder of the repository."""

    def __init__(self, root: Path) -> None:
        self.root = root
        try:
            places = self.git("rev-parse", "--absolute-git-dir", "--git-common-dir", "--show-prefix").split("\n")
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
        return self.git("rev-parse", "--verify", "--quiet", "HEAD", may_fail=True)

    def branch(self) -> str:
        """The current branch; empty on a detached HEAD."""
        return self.git("symbolic-ref", "--quiet", "HEAD", may_fail=True).removeprefix("refs/heads/")

    def top(self) -> "Repository":
        """The same repository, with paths from its own root."""
        return Repository(self.root.parents[self.prefix.count("/") - 1]) if self.prefix else self

    def is_committed(self, path: str) -> bool:
        return bool(self.git("ls-tree", "HEAD", "--", path, may_fail=True))

    def unsettled(self) -> set[str]:
        """The tracked files whose committed, staged and working versions are not all the same."""
        listing = ("diff", "--name-only", "-z", "--no-renames", "--relative")
        return set(filter(None, (self.git(*listing) + "\0" + self.git(*listing, "--cached")).split("\0")))

    def files_at(self, commit: str, paths: Collection[str]) -> Files:
        blobs = self.blobs("ls-tree", "-z", commit, "--", *paths)
        return {path: self.content(path, blobs.get(path)) for path in paths}

    def commit(self, rewrites: Mapping[str, Rewrite], message: str, author: str | None = None) -> str:
        return self.revise(rewrites, each_alone(rewrites), lambda *_: message, author)[0]

    def revise(
        self, paths: Collection[str], revise: Revise, describe: Describe, author: str | None
    ) -> tuple[str, list[str]]:
        """Apply a revision to the committed, the staged and the working files, each on their own.

        So a person's edits stay staged or unstaged as they were, even on the page that is written.
        Gives the commit, empty if no committed file changes, and the paths that changed.
        """
        self.check_ready()
        head = self.head()
        with explaining_os_errors(f"write to {self.root}"), ExitStack() as undo:
            working = self.working_files(paths)
            to_write = changes(working, revise)
            committed = self.blobs("ls-tree", "-z", head, "--", *paths) if head else {}
            staged = self.blobs("ls-files", "-z", "--stage", "--", *paths)
            before = {path: self.content(path, committed.get(path)) for path in paths}
            after = to_write if before == working else _changes_to_older(before, revise)
            to_commit = to_stage = self.store(after, committed)
            if differing := [path for path in paths if staged.get(path) != committed.get(path)]:
                index = before | {path: self.content(path, staged.get(path)) for path in differing}
                to_stage = self.store(_changes_to_older(index, revise), staged)
            message = describe(before, after)
            commit = self._commit_object(head, to_commit, message, author) if after else ""
            self.stage(to_stage)
            undo.callback(self.stage, {path: staged.get(path) for path in to_stage})
            if (now := self.working_files(paths)) != working:  # saved by a person a moment ago
                working, to_write = now, changes(now, revise)
            # Deletions come last, so that a crash leaves moved text in two places and not in none.
            for path in sorted(to_write, key=lambda path: to_write[path] is None):
                if read_if_there(self.root / path) != working[path]:
                    raise WikimemError(f"{path} was saved while wikimem was writing it. Try again.")
                write_whole(self.root / path, to_write[path])
                undo.callback(write_whole, self.root / path, working[path])
            if commit:
                self.git("update-ref", "-m", message.partition("\n")[0], "HEAD", commit, head)
            undo.pop_all()
        return commit, sorted({*after, *to_write})

    def working_files(self, paths: Collection[str]) -> Files:
        for path in paths:
            if (self.root / path).resolve() != self.root / path:
                raise WikimemError(
                    f"{path} is behind a symbolic link, which wikimem does not follow. Use another name."
                )
        return {path: read_if_there(self.root / path) for path in paths}

    def check_ready(self) -> None:
        for marker, work in _UNFINISHED.items():
            if (self.git_dir / marker).exists():
                raise WikimemError(f"A {work} is in progress in {self.root}. Finish or abort it, and try again.")
        if not self.branch():
            raise WikimemError(f"{self.root} is on no branch, where a commit is easily lost. Run `git switch BRANCH`.")
        lock, deadline = self.git_dir / "index.lock", time.monotonic() + _LOCK_PATIENCE_SECONDS
        while lock.exists():
            if time.monotonic() > deadline:
                raise WikimemError(f"Another git command holds {lock}. Wait for it; if none runs, delete that file.")
            time.sleep(0.05)

    def content(self, path: str, blob: Blob | None) -> bytes | None:
        # --filters and --path apply the person's line-ending and encryption filters, as checkout and add do.
        return run_git(self.root, "cat-file", "--filters", f"--path={self.prefix}{path}", blob[1]) if blob else None

    def store(self, files: Files, old: Mapping[str, Blob]) -> dict[str, Blob | None]:
        def blob(path: str, data: bytes) -> Blob:
            mode = old[path][0] if path in old else "100644"
            return mode, self.git("hash-object", "-w", "--stdin", f"--path={path}", stdin=data)

        return {path: None if data is None else blob(path, data) for path, data in files.items()}

    def blobs(self, *command: str) -> dict[str, Blob]:
        blobs = {}
        for entry in filter(None, self.git(*command).split("\0")):
            details, _, path = entry.partition("\t")
            mode, *rest = details.split()
            blobs[path] = (mode, max(rest, key=len))  # the two commands put the id in different columns
        return blobs

    def stage(self, blobs: Mapping[str, Blob | None], env: Mapping[str, str] | None = None) -> None:
        arguments = []
        for path, blob in blobs.items():
            arguments += ["--cacheinfo", f"{blob[0]},{blob[1]},{self.prefix}{path}"] if blob else []
        removed = [path for path, blob in blobs.items() if not blob]
        self.git("update-index", "--add", *arguments, "--force-remove", "--", *removed, env=env)

    def _commit_object(self, head: str, blobs: Mapping[str, Blob | None], message: str, author: str | None) -> str:
        return self.loose_commit([head], blobs, message, author)

    def loose_commit(
        self, parents: Sequence[str], blobs: Mapping[str, Blob | None], message: str, author: str | None = None
    ) -> str:
        """A commit that no branch points at yet: its first parent's files, with these changed."""
        with tempfile.TemporaryDirectory() as folder:
            private_index = {"GIT_INDEX_FILE": str(Path(folder) / "index")}
            self.git("read-tree", parents[0] or "--empty", env=private_index)
            self.stage(blobs, private_index)
            tree = self.git("write-tree", env=private_index)
        identity = dict(self._fallback_identity)
        if author:
            identity |= {"GIT_AUTHOR_NAME": author_name(author), "GIT_AUTHOR_EMAIL": "wikimem@localhost"}
        options = [argument for parent in parents if parent for argument in ("-p", parent)]
        return self.git("commit-tree", tree, *options, stdin=message.encode(), env=identity)

    @cached_property
    def _fallback_identity(self) -> dict[str, str]:
        identity: dict[str, str] = {}
        for key, value in (("name", "wikimem"), ("email", "wikimem@localhost")):
            if not self.git("config", f"user.{key}", may_fail=True):
                identity |= {f"GIT_{role}_{key.upper()}": value for role in ("AUTHOR", "COMMITTER")}
        return {variable: value for variable, value in identity.items() if variable not in os.environ}

    def owner(self) -> str:
        return self.git("config", "user.name", may_fail=True)

    def git(self, *args: str, stdin: bytes = b"", may_fail: bool = False, env: Mapping[str, str] | None = None) -> str:
        return run_git(self.root, *args, stdin=stdin, may_fail=may_fail, env=env).decode(errors="replace").rstrip("\n")


def _changes_to_older(files: Files, revise: Revise) -> Files:
    try:
        return changes(files, revise)
    except WikimemError as error:
        raise WikimemError(
            f"git holds an older version that cannot be edited. Commit yours first. ({error})"
        ) from error
