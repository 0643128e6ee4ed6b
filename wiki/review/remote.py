"""Fetch and push. Every push is checked, nothing ever prompts, and no message shows a password."""

import os
import re
import subprocess
from dataclasses import dataclass
from urllib.parse import urlsplit

from ..errors import WikimemError
from ..git import DURABLY, own_environment
from ..text import digest, one_line, shorten
from .shelf import Shelf

_SECONDS = 100
_DENIED = re.compile(r"(?i)authentication failed|could not read (username|password)|error: 40[13]|permission denied")
_OFFLINE = re.compile(
    r"(?i)resolve host|(failed to|could ?n.t|unable to) connect|connect to host|timed out|error: 50\d"
)
_OVERTAKEN = re.compile(r"fetch first|non-fast-forward|stale info|failed to update ref|cannot lock ref|incorrect old")
# The token reaches git in its environment, and so is in no file and on no command line.
_HELPER = '!f() { test "$1" = get && printf "username=x-access-token\\npassword=%s\\n" "$WIKIMEM_GIT_TOKEN"; }; f'


class OfflineError(WikimemError):
    """The remote or its forge did not answer."""


class OvertakenError(WikimemError):
    """Another clone pushed first."""


@dataclass(frozen=True)
class Address:
    site: str  # "https://example.com", with the port and the folder that the forge is served from
    repository: str  # "owner/name"

    @property
    def host(self) -> str:
        return urlsplit(self.site).hostname or ""

    @classmethod
    def of(cls, url: str) -> "Address | None":
        """None for a folder, or an address that names no owner and repository."""
        found = re.fullmatch(r"(?:(\w[\w+]*)://)?(?:[^/]*@)?(\[[\da-fA-F:]+\]|[\w.-]+)(?(1)(:\d+)?/|:(?!//))(.+)", url)
        if not found or (not found[1] and len(found[2]) == 1):  # "C:/wiki"
            return None
        scheme, host, port, path = found.groups("")
        *folders, name = path.strip("/").removesuffix(".git").split("/")
        if not folders:
            return None
        host = "github.com" if host.lower() in ("ssh.github.com", "www.github.com") else host.lower()
        site = (
            "/".join([f"{scheme}://{host}{port}", *folders[:-1]]) if scheme in ("http", "https") else f"https://{host}"
        )
        return cls(site, f"{folders[-1]}/{name}")


class Remote:
    def __init__(self, shelf: Shelf) -> None:
        self.name, self._shelf, self._git = shelf.remote, shelf, shelf.trees.git
        self._url = self._git("remote", "get-url", "--", self.name)
        self.address = Address.of(self._url)
        self.key = digest(_hidden(self._url))
        self.token = ""  # for when git's own credentials fail
        self.takes_token = self._url.startswith(("http://", "https://"))
        self._needs_token = False

    def fetch(self) -> None:
        # With a "*", a branch that the remote does not have yet is no error.
        names = (f"{self._shelf.base}*", f"{self._shelf.namespace}*")
        self._fetch("--prune", *(f"+refs/heads/{name}:refs/remotes/{self.name}/{name}" for name in names))

    def fetch_pull(self, number: int) -> str:
        """The last commit of a pull request, which outlives its branch."""
        ref = f"refs/wikimem/{self._shelf.wiki.local_dir.name}/pull"
        self._fetch("--quiet", f"+refs/pull/{number}/head:{ref}")
        commit = self._shelf.trees.resolve(ref)
        self._shelf.trees.move(ref, "")
        return commit

    def push(self, commit: str, branch: str) -> None:
        """Never by force."""
        self._push(branch, "--", self.name, f"{commit}:refs/heads/{branch}")
        self._shelf.trees.move(f"refs/remotes/{self.name}/{branch}", commit)

    def delete(self, branch: str, commit: str) -> None:
        """Only if it is still at that commit."""
        self._push(branch, f"--force-with-lease=refs/heads/{branch}:{commit}", "--", self.name, f":refs/heads/{branch}")
        self._shelf.trees.move(f"refs/remotes/{self.name}/{branch}", "")

    def _fetch(self, option: str, *refspecs: str) -> None:
        done = self._run("fetch", "--no-tags", "--no-recurse-submodules", option, "--", self.name, *refspecs)
        if done.returncode:
            raise self._failure("fetch from", done.stderr)

    def _push(self, branch: str, *arguments: str) -> None:
        done = self._run("push", "--porcelain", "--no-follow-tags", *arguments)
        verdict = next((line for line in done.stdout.split("\n") if line.startswith("!")), "").rpartition("\t")[2]
        if verdict and _OVERTAKEN.search(verdict):
            raise OvertakenError(f"Others keep pushing to {branch} on {self.name}. Run `wikimem sync` again.")
        if verdict:
            said = " ".join(line[7:] for line in done.stderr.split("\n") if line.startswith("remote:"))
            raise WikimemError(
                f"{self.name} rejected the push of {branch}: {self._told(f'{verdict} {said}')}. Check your right to "
                "write there and the branch's protection, and run `wikimem sync`."
            )
        if done.returncode:
            raise self._failure("push to", done.stderr)

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        env, options = {**own_environment(), "GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "LC_ALL": "C"}, []
        if self._needs_token:
            # The empty helper turns off the person's own, which would store the token.
            origin = "{}://{}".format(*urlsplit(_hidden(self._url))[:2])
            options = ["-c", "credential.helper=", "-c", f"credential.{origin}.helper={_HELPER}"]
            env["WIKIMEM_GIT_TOKEN"] = self.token
        command = [os.environ.get("GIT_PYTHON_GIT_EXECUTABLE", "git"), *DURABLY, *options, *arguments]
        try:
            # Not through GitPython, which cannot time out everywhere. In a session of its own, ssh cannot prompt.
            done = subprocess.run(
                command,
                cwd=self._shelf.trees.top.root,
                env=env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_SECONDS,
                start_new_session=True,
            )
        except subprocess.TimeoutExpired:
            raise self._failure("reach", f"timed out after {_SECONDS} s") from None
        except OSError as error:
            raise WikimemError(f"Cannot run git {arguments[0]}: {error}. Mend that and try again.") from error
        if (
            done.returncode
            and self.token
            and self.takes_token
            and not self._needs_token
            and _DENIED.search(done.stderr)
        ):
            self._needs_token = True
            return self._run(*arguments)
        return done

    def _failure(self, doing: str, complaint: str) -> WikimemError:
        cause = f"Cannot {doing} {self.name}: {self._told(complaint)}."
        if _DENIED.search(complaint):
            whose = "the forge's token, which may have expired," if self._needs_token else "git's credentials"
            return WikimemError(f"{cause} Check {whose} and run `wikimem sync`.")
        if _OFFLINE.search(complaint):
            return OfflineError(f"{cause} Run `wikimem sync` when you are back online.")
        return OfflineError(f"{cause} Check `git remote -v` and the network, and run `wikimem sync`.")

    def _told(self, text: str) -> str:
        text = _hidden(text.replace(self.token, "…") if self.token else text)
        return shorten(one_line(re.sub(r"(?m)^(fatal|error): ", "", text)), 300).rstrip(".")


def _hidden(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)
