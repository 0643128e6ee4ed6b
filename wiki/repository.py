"""The git repository around a wiki: reading it, and making objects. `landing` is what changes the checkout."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from copy import copy
from functools import cache, cached_property
from pathlib import Path

from .errors import WikimemError, explaining_os_errors
from .files import on_disk
from .git import run_git
from .text import one_line

Rewrite = Callable[[bytes | None], bytes | None]  # None is a file that does not exist
Files = Mapping[str, bytes | None]
Revise = Callable[[Files], Files]  # a rewrite of several files together; those that it leaves out stay
Blob = tuple[str, str]  # mode and object id
Changes = Mapping[str, tuple[Blob | None, Blob | None]]  # before and after

SUBMODULE = "160000"  # its mode

_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_LOCK_PATIENCE_SECONDS = 2
_ASIDE = ".wikimem-init-"
_PATH_CHARS_A_COMMAND = 24_000  # Windows takes 32,767 in all


def wait_for(lock: Path) -> None:
    deadline = time.monotonic() + _LOCK_PATIENCE_SECONDS
    while lock.exists():
        if time.monotonic() > deadline:
            raise WikimemError(f"Another git command holds {lock}. Wait for it; if none runs, delete that file.")
        time.sleep(0.02)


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
            asked = ("--absolute-git-dir", "--git-common-dir", "--show-object-format", "--show-prefix")
            places = os.fsdecode(run_git(root, "rev-parse", *asked)).split("\n")
        except WikimemError as error:
            if "not a git repository" not in str(error):
                raise
            raise WikimemError(f"{root} is not in a git repository. Run `wikimem init` there.") from None
        self.git_dir, self.common_dir = Path(places[0]), (root / places[1]).resolve()
        self._no_object = "0" * (64 if places[2] == "sha256" else 40)
        self.prefix = places[3]

    @classmethod
    def init(cls, root: Path, *, own: bool) -> "Repository":
        """Join the repository around the folder, unless there is none, it ignores the folder, or `own` is set."""
        inside = run_git(root, "rev-parse", "--show-toplevel", may_fail=True)
        ignored = run_git(root, "check-ignore", "--", str(root), may_fail=True, env={"GIT_LITERAL_PATHSPECS": "0"})
        if not (root / ".git").exists() and (own or not inside or ignored):
            _create(root)
        for aside in root.glob(f"{_ASIDE}*"):
            shutil.rmtree(aside, ignore_errors=True)
        return cls(root)

    def head(self) -> str:
        """The current commit; empty before the first."""
        return self.git("rev-parse", "--verify", "--quiet", "HEAD", may_fail=True)

    def branch(self) -> str:
        """The current branch; empty on a detached HEAD."""
        return self.git("symbolic-ref", "--quiet", "HEAD", may_fail=True).removeprefix("refs/heads/")

    def top(self) -> "Repository":
        """The same repository, with paths from its own root."""
        if not self.prefix:
            return self
        top = copy(self)
        top.root, top.prefix = self.root.parents[self.prefix.count("/") - 1], ""
        return top

    def is_committed(self, path: str) -> bool:
        return bool(self.git("ls-tree", "HEAD", "--", path, may_fail=True))

    def unsettled(self) -> set[str]:
        """The tracked files whose committed, staged and working versions are not all the same."""
        listing = self.entries("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--", ".")
        return {entry[3:].removeprefix(self.prefix) for entry in listing}

    def files_at(self, commit: str, paths: Collection[str]) -> Files:
        blobs = self.committed(commit, paths)
        return {path: self.content(path, blobs.get(path)) for path in paths}

    def working_files(self, paths: Collection[str]) -> Files:
        is_direct = cache(lambda folder: folder.resolve() == folder)
        for path in paths:
            if not is_direct((self.root / path).parent) or (self.root / path).is_symlink():
                raise WikimemError(
                    f"{path} is behind a symbolic link, which wikimem does not follow. Use another name."
                )
        return {path: on_disk(self.root / path) for path in paths}

    def unfinished(self) -> str:
        """What git is in the middle of, such as "merge"."""
        return next((work for marker, work in _UNFINISHED.items() if (self.git_dir / marker).exists()), "")

    def check_ready(self) -> str:
        branch = self.check_branch()
        wait_for(self.git_dir / "index.lock")
        return branch

    def check_branch(self) -> str:
        """Gives the branch that a commit would go to."""
        if work := self.unfinished():
            raise WikimemError(f"A {work} is in progress in {self.root}. Finish or abort it, and try again.")
        if not (branch := self.branch()):
            raise WikimemError(f"{self.root} is on no branch, where a commit is easily lost. Run `git switch BRANCH`.")
        return branch

    def content(self, path: str, blob: Blob | None) -> bytes | None:
        # --filters and --path apply the person's line-ending and encryption filters, as checkout and add do.
        return run_git(self.root, "cat-file", "--filters", f"--path={self.prefix}{path}", blob[1]) if blob else None

    def store(self, files: Files, old: Mapping[str, Blob]) -> dict[str, Blob | None]:
        def blob(path: str, data: bytes) -> Blob:
            mode = old[path][0] if path in old else "100644"
            return mode, self.git("hash-object", "-w", "--stdin", f"--path={path}", stdin=data)

        return {path: None if data is None else blob(path, data) for path, data in files.items()}

    def committed(self, commit: str, paths: Collection[str]) -> dict[str, Blob]:
        """An empty commit is the one before the first."""
        listed = self._listed(paths if commit else [], "ls-tree", "-z", commit)
        return {path: (mode, object_id) for path, (mode, kind, object_id) in listed if kind != "tree"}

    def staged(self, paths: Collection[str]) -> dict[str, Blob]:
        blobs = {}
        for path, (mode, object_id, stage) in self._listed(paths, "ls-files", "-z", "--stage"):
            if stage != "0":  # as after `git stash pop`, which leaves no other sign
                raise WikimemError(f"{path} has a conflict in git. Resolve it, `git add` the file, and try again.")
            blobs[path] = (mode, object_id)
        return blobs

    def changes(self, old: str, new: str) -> Changes:
        """Paths are from the repository's root."""
        fields = self.entries("diff-tree", "-r", "-z", "--no-renames", old, new) if old != new else []
        changed = {}
        for details, path in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old_id, new_id, _ = details.removeprefix(":").split()
            changed[path] = (_blob(old_mode, old_id), _blob(new_mode, new_id))
        return changed

    def stage(self, blobs: Mapping[str, Blob | None], private_index: Mapping[str, str]) -> None:
        removals_first = sorted(blobs.items(), key=lambda item: bool(item[1]))
        lines = (f"{' '.join(blob or ('0', self._no_object))}\t{self.prefix}{path}\0" for path, blob in removals_first)
        self.git("update-index", "-z", "--index-info", stdin=os.fsencode("".join(lines)), env=private_index)

    def _listed(self, paths: Collection[str], *command: str) -> Iterator[tuple[str, list[str]]]:
        """Neither command reads paths from its input, and a command line holds only so many."""
        batches, room = list[list[str]](), 0
        for path in paths:
            if (room := room - len(path) - 1) < 0:
                batches.append([])
                room = _PATH_CHARS_A_COMMAND
            batches[-1].append(path)
        for batch in batches:
            for entry in self.entries(*command, "--", *batch):
                details, _, path = entry.partition("\t")
                yield path, details.split()

    def loose_commit(
        self, parents: Sequence[str], blobs: Mapping[str, Blob | None], message: str, author: str | None = None
    ) -> str:
        """A commit that no branch points at yet: its first parent's files, with these changed."""
        with explaining_os_errors("make a temporary folder"), tempfile.TemporaryDirectory(prefix="wikimem-") as folder:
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

    def entries(self, *args: str) -> list[str]:
        """What a command lists with -z. A name that is not UTF-8 still leads to its file."""
        return os.fsdecode(run_git(self.root, *args)).split("\0")[:-1]


def _blob(mode: str, object_id: str) -> Blob | None:
    return (mode, object_id) if int(mode) else None


def _create(root: Path) -> None:
    """Made aside and then moved in, so that neither a crash nor a second process finds half a repository."""
    branch = run_git(root, "config", "init.defaultBranch", may_fail=True).decode().strip() or "main"
    try:
        aside = Path(tempfile.mkdtemp(prefix=_ASIDE, dir=root))
        (aside / ".gitignore").write_text("*\n")
        run_git(aside, "init", "--quiet", f"--initial-branch={branch}", "new")
        (aside / "new" / ".git").rename(root / ".git")
    except (WikimemError, OSError):
        if not (root / ".git").exists():  # or the other process was quicker
            raise
