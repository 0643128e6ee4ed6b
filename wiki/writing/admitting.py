"""The paths that a write must not bring into git: those that it ignores, and those of another repository."""

import os
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from ..errors import WikimemError
from ..files import is_page
from ..git import run_git
from ..repository import SUBMODULE, Repository

_ELSEWHERE = "Use another team or topic"


def require_in_this_repository(
    repository: Repository, commit: str, untracked: Collection[str], remedy: str = _ELSEWHERE
) -> None:
    """git would put such a file in the place of the submodule."""
    folders = {str(folder): path for path in untracked for folder in PurePosixPath(path).parents[:-1]}
    linked = {folder for folder, (mode, _) in repository.committed(commit, folders).items() if mode == SUBMODULE}
    for folder, path in folders.items():
        if folder in linked or os.path.lexists(repository.root / folder / ".git"):
            raise WikimemError(
                f"{path} is in {folder}, a submodule or a git repository of its own, which this wiki does not write "
                f"to. {remedy}."
            )


def require_not_git_ignored(repository: Repository, untracked: Collection[str]) -> None:
    """Only pages are asked about: wikimem's own files are committed whatever the rules say."""
    for path, rule in ignoring_rules(repository, list(filter(is_page, untracked))).items():
        raise WikimemError(
            f"git ignores {path}, by {rule}, and a write would make it tracked. {_ELSEWHERE}, or take that rule out."
        )


def ignoring_rules(repository: Repository, untracked: Collection[str]) -> dict[str, str]:
    """For each path that git ignores, the rule and where it stands."""
    if not untracked:
        return {}
    # This command refuses literal paths, and with "./" none reads as an option or as magic.
    command, asked = ("check-ignore", "--no-index", "-v", "-z", "--stdin"), "".join(f"./{p}\0" for p in untracked)
    told = run_git(
        repository.root, *command, stdin=os.fsencode(asked), may_fail=True, env={"GIT_LITERAL_PATHSPECS": "0"}
    )
    fields = iter(os.fsdecode(told).split("\0")[:-1])
    return {
        path.removeprefix("./"): f"the rule `{rule}` in {_named(source)}, line {line}"
        for source, line, rule, path in zip(fields, fields, fields, fields, strict=True)
        if not rule.startswith("!")
    }


def _named(source: str) -> str:
    """A server's users are not shown its folders."""
    if not Path(source).is_absolute():
        return source
    return ".git/info/exclude" if Path(source).match("info/exclude") else "git's global ignore file"
