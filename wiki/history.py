"""Who changed a page or a fact, and when, read from git's log."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from .git import run_git
from .repository import Repository


@dataclass(frozen=True)
class Change:
    """One commit, with the lines that it changed on the page or of the fact."""

    commit: str
    author: str
    time: datetime
    subject: str
    removed: tuple[str, ...]
    added: tuple[str, ...]


def page_history(repository: Repository, path: str) -> list[Change]:
    return _log(repository, "--follow", "--", path)


def fact_history(repository: Repository, fact_id: str) -> list[Change]:
    """Follows the id, and so a fact that was reworded, moved to another page or deleted."""
    return _fact_log(repository, fact_id, "--", ".")


def without_hidden(
    repository: Repository, changes: Sequence[Change], shows: Callable[[str], bool], page: str = "", fact_id: str = ""
) -> list[Change]:
    """A commit that also touched a hidden page is read again without it, and loses its subject."""
    touched, kept = _paths_of(repository, [change.commit for change in changes]), []
    for change in changes:
        paths = touched.get(change.commit, [])
        if all(map(shows, paths)):
            kept.append(change)
        elif shown := {path.partition("/")[0] if fact_id else path for path in paths if shows(path)}:
            alone = ("--no-walk", change.commit, "--")
            if fact_id:
                kept += (replace(part, subject="") for part in _fact_log(repository, fact_id, *alone, *shown))
            elif page in shown:
                kept += (replace(part, subject="") for part in _log(repository, "--no-renames", *alone, page))
    return kept


def last_changed(repository: Repository) -> dict[str, date]:
    """For each file, the day of its latest commit."""
    if not repository.head():
        return {}
    by_day = _paths_by(repository, "%as", "--", ".")
    return {path: date.fromisoformat(day) for day in sorted(by_day) for path in by_day[day]}


def _paths_of(repository: Repository, commits: Sequence[str]) -> dict[str, list[str]]:
    return _paths_by(repository, "%H", "--no-walk", "--stdin", stdin="\n".join(commits)) if commits else {}


def _paths_by(repository: Repository, placeholder: str, *selection: str, stdin: str = "") -> dict[str, list[str]]:
    """The paths that commits changed, grouped by what git's placeholder gives for each commit."""
    options = ["-z", "--name-only", "--no-renames", "--relative", "--no-show-signature"]
    log = run_git(repository.root, "log", *options, f"--format=/{placeholder}", *selection, stdin=stdin.encode())
    groups: dict[str, list[str]] = {}
    paths: list[str] = []
    for field in filter(None, log.decode(errors="replace").split("\0")):
        if field.startswith("/"):  # as no path does
            paths = groups.setdefault(field[1:], [])
        else:
            paths.append(field.removeprefix("\n"))
    return groups


def _fact_log(repository: Repository, fact_id: str, *selection: str) -> list[Change]:
    return _log(repository, "--no-renames", rf"-G\[\^{fact_id}(-[0-9]+)?\]", *selection, only=f"[^{fact_id}")


def _log(repository: Repository, *selection: str, only: str = "") -> list[Change]:
    if not repository.head():
        return []
    options = ["--patch", "--unified=0", "--no-color", "--no-ext-diff", "--no-show-signature"]
    log = run_git(repository.root, "log", *options, "--format=%x00%H%n%aN%n%aI%n%s", *selection)
    changes = []
    for record in log.decode(errors="replace").split("\0")[1:]:
        commit, author, time, subject, *patch = record.split("\n")
        lines: dict[str, list[str]] = {"-": [], "+": []}
        in_hunk = False
        for line in patch:
            in_hunk = line.startswith("@@") or (in_hunk and not line.startswith("diff "))
            if in_hunk and line[:1] in lines and line[1:].strip() and only in line:
                lines[line[0]].append(line[1:].rstrip())
        when = datetime.fromisoformat(time)
        changes.append(Change(commit, author, when, subject, tuple(lines["-"]), tuple(lines["+"])))
    return changes
