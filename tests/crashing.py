"""Run a command in a child process that is killed at a chosen step, and check what it leaves."""

import os
import signal
import subprocess
import sys
import traceback
import warnings

from support import git

from wikimem import WikimemError

_CHANGING_GIT = {"update-index", "update-ref", "commit-tree", "checkout-index", "fetch", "push", "init"}
_CHANGING_CALLS = {"os.rename", "os.remove", "os.link", "os.mkdir", "sqlite3.connect", "ctypes.dlopen"}
KILLED, DONE, REFUSED = -signal.SIGKILL, 0, 3


def in_child(work):
    """A fork costs no imports and no model load. The embedder must have seen every text: its threads do not follow."""
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if child:
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    status = 1
    try:
        work()
        status = DONE
    except WikimemError:
        status = REFUSED
    except BaseException:  # noqa: BLE001
        traceback.print_exc()
    finally:
        os._exit(status)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def on_each_step(action):
    """For a child only. A step is whatever changes a file, a database or the repository; `action` runs before it."""
    is_acting = False

    def hook(event, arguments):
        nonlocal is_acting
        if event == "subprocess.Popen":
            step = next((word for word in arguments[1] if word in _CHANGING_GIT), None)
        elif event == "os.mkdir":
            step = None if os.path.lexists(arguments[0]) else f"{event} {arguments[0]}"
        elif event == "os.remove" and arguments[1] != -1:  # one of a scratch folder's many files
            step = None
        else:
            step = event in _CHANGING_CALLS and f"{event} {' '.join(map(str, arguments[:2]))}"
        if step and not is_acting:
            is_acting = True
            action(step)
            is_acting = False

    sys.addaudithook(hook)


def at_step(wanted, action, work):
    """`wanted` is a step's number, or words in its name. Gives how the child ended."""

    def run():
        steps, done = [], []

        def reached(step):
            steps.append(step)
            if not done and (len(steps) == wanted or (isinstance(wanted, str) and wanted in step)):
                done.append(action())

        on_each_step(reached)
        work()

    return in_child(run)


def killed_at(wanted, work):
    return at_step(wanted, die, work)


def own_work(root):
    """The lines that the person has staged, those that they have not, and their new files."""

    def changed(*options):
        lines = git(root, "diff", "--unified=0", *options).split("\n")
        return [line for line in lines if line[:1] in ("+", "-") and line[1:].strip()]

    return changed("--cached"), changed(), git(root, "ls-files", "--others", "--exclude-standard")


def assert_sound(root):
    checked = subprocess.run(["git", "-C", root, "fsck", "--no-dangling", "--strict"], capture_output=True, text=True)
    assert (checked.returncode, checked.stdout, checked.stderr) == (0, "", "")
    locks = [path for path in root.glob(".git/**/*.lock") if path.relative_to(root).parts[1] != "wikimem"]
    assert [*locks, *root.glob(".git/wikimem/landing"), *root.glob(".git/wikimem/moving.json")] == []
    assert [path for path in root.rglob(".wikimem-*") if ".git" not in path.parts] == []
