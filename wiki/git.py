"""Run one git command, on the folder that is named and no other."""

import os
import shutil
import tempfile
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from pathlib import Path

from .errors import WikimemError, explaining_os_errors
from .text import one_line

# git sets the first of these for its hooks, and they would turn every command on the hook's repository.
_NOT_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_IMPLICIT_WORK_TREE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE"),
    *("GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_CONFIG", "GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
)
# By default git leaves new objects and refs to the system's cache, and a power cut can then empty them.
DURABLY = ("-c", "core.fsync=loose-object,reference")


def require_git() -> None:
    if not shutil.which(os.environ.get("GIT_PYTHON_GIT_EXECUTABLE", "git")):
        raise WikimemError("git was not found on the PATH, and a wiki lives in git. Install it from git-scm.com.")


def own_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}


def run_git(
    folder: Path, *args: str, stdin: bytes = b"", may_fail: bool = False, env: Mapping[str, str] | None = None
) -> bytes:
    """With `may_fail`, a failure gives no output instead of an error."""
    require_git()
    from git import Git  # fails on import where git is missing

    # Paths are globs to git even after "--", and titles such as "[공지]" are common.
    env = {"GIT_LITERAL_PATHSPECS": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C", **(env or {})}
    # With -C, since GitPython falls back on the process's own folder when this one is gone.
    options = ["-C", str(folder.absolute()), "-c", "core.quotePath=false", *DURABLY]
    name = next(arg for arg in args if arg != "-c" and "=" not in arg)
    with explaining_os_errors(f"run git {name}"), ExitStack() as closing:
        given = closing.enter_context(tempfile.TemporaryFile()) if stdin else None
        if given:
            given.write(stdin)
            given.seek(0)
        status, output, complaint = Git().execute(
            [*_unsetting(env), Git.GIT_PYTHON_GIT_EXECUTABLE, *options, *args],
            istream=given,
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            strip_newline_in_stdout=False,
            env=env,
            # Killed along with wikimem's process group, it would leave its locks behind.
            start_new_session=name == "update-ref",
        )
    if status < 0:  # no answer, even where a failure is one
        raise WikimemError(f"git {name} was ended by signal {-status} in {folder}. Check the free space, and retry.")
    if status and not may_fail:
        raise WikimemError(f"git {name} failed in {folder}: {one_line(complaint)} Mend that and try again.")
    return b"" if status else bytes(output)


def _unsetting(own: Collection[str]) -> list[str]:
    """GitPython can only add to the environment."""
    inherited = [name for name in _NOT_INHERITED if name in os.environ and name not in own]
    return ["env", *(part for name in inherited for part in ("-u", name))] if inherited else []
