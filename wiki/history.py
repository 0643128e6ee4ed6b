"""Who changed a page or a fact, and when, read from git's log."""

from dataclasses import dataclass
from datetime import date, datetime

from .repository import Repository, run_git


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
    return _log(repository, "--no-renames", rf"-G\[\^{fact_id}(-[0-9]+)?\]", "--", ".", only=f"[^{fact_id}")


def last_changed(repository: Repository) -> dict[str, date]:
    """For each file, the day of its latest commit."""
    if not repository.head():
        return {}
    options = ["-z", "--name-only", "--no-renames", "--relative", "--no-show-signature"]
    log = run_git(repository.root, "log", *options, "--format=/%as", "--", ".")  # no path starts with a slash
    days: dict[str, date] = {}
    day = date.min
    for field in filter(None, log.decode(errors="replace").split("\0")):
        if field.startswith("/"):
            day = date.fromisoformat(field[1:])
        else:
            path = field.removeprefix("\n")
            days[path] = max(day, days.get(path, day))
    return days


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
