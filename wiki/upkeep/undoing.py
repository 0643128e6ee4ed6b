"""Find wikimem's last write that still stands, and the revision that takes it back."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ..edition import Edition
from ..errors import WikimemError
from ..git import run_git
from ..references import ID
from ..repository import Files, Repository, author_name
from ..seal import TRAILER, UNDO, WRITE, seal
from .reverting import revert

MENTION = re.compile(rf"(?<!\\)\[(?:\^|fact )({ID})(?:-\d+)?\]")


@dataclass(frozen=True)
class Write:
    commit: str
    subject: str
    seal: str
    before: Files
    after: Files

    def facts_added(self) -> set[str]:
        before, after = ({fact_id for fact_id, _ in Edition(files).census()} for files in (self.before, self.after))
        return after - before

    def take_back(self, files: Files, added: set[str]) -> Files:
        try:
            reverted = {path: revert(path, self.before[path], data, files[path]) for path, data in self.after.items()}
            for path, data in {**files, **reverted}.items():
                if mentioned := added.intersection(MENTION.findall((data or b"").decode(errors="replace"))):
                    raise WikimemError(f"{path} has come to refer to its fact {min(mentioned)}")
        except WikimemError as obstacle:
            raise self.refusal(str(obstacle).rstrip(".")) from None
        return reverted

    def refusal(self, reason: str) -> WikimemError:
        return WikimemError(
            f'Cannot undo "{self.subject}" ({self.commit[:7]}): {reason}. '
            f"Use `wikimem forget`, `restore` or `move`, or `git revert {self.commit[:7]}`."
        )


def last_write(repository: Repository, author: str | None, wanted: str | None = None) -> Write:
    """With an author, the last of that user's own writes. With a `wanted` commit, that one, whoever made it."""
    undone, reverted = Counter[str](), set[str]()
    for commit, name, message in _sealed_or_reverting(repository):
        trailers = TRAILER.findall(message)
        if commit in reverted:
            continue
        if not trailers:
            reverted.update(re.findall(r"This reverts commit ([0-9a-f]+)", message))
            continue
        kind, sealed = trailers[-1]
        if kind == UNDO:
            undone[sealed] += 1
        elif undone[sealed]:
            undone[sealed] -= 1
        elif commit == wanted if wanted is not None else not author or name == author_name(author):
            return _read(repository, commit, message.partition("\n")[0], sealed)
    if wanted is not None:
        raise WikimemError("That write is undone already, or is not one of wikimem's. See the page's history.")
    whose = f"made for {author}" if author else "of wikimem's"
    raise WikimemError(f"There is no write {whose} left to undo. For a person's own commit, use `git revert`.")


def _sealed_or_reverting(repository: Repository) -> Iterator[tuple[str, str, str]]:
    if not repository.head():
        return
    wanted = [f"--grep={words}" for words in (f"{WRITE}: ", f"{UNDO}: ", "This reverts commit ")]
    options = ["-z", "--topo-order", "--no-merges", "--no-show-signature", "--fixed-strings", "--encoding=UTF-8"]
    log = run_git(repository.root, "log", *options, *wanted, "--format=%H%n%an%n%B", "--", ".")
    for record in filter(None, log.decode(errors="replace").split("\0")):
        commit, name, message = record.split("\n", 2)
        yield commit, name, message


def _read(repository: Repository, commit: str, subject: str, sealed: str) -> Write:
    listing = ["diff-tree", "-r", "-z", "--no-commit-id", "--name-only", "--no-renames", "--relative", commit]
    paths = list(filter(None, run_git(repository.root, *listing).decode(errors="replace").split("\0")))
    before, after = (repository.files_at(at, paths) if paths else {} for at in (f"{commit}^", commit))
    write = Write(commit, subject, sealed, before, after)
    if not paths:
        raise write.refusal("this shallow clone lacks the commit before it (`git fetch --unshallow` fetches that)")
    if seal(before, after) != sealed:
        raise write.refusal("it has been amended or squashed, and may hold a person's own changes")
    if repository.files_at("HEAD", paths) == before:
        raise write.refusal("a later commit has already taken it back")
    return write
