"""The proposals' branches. Git is all that stores them, so any clone can read, join or decide any of them."""

import re
import secrets
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .. import settings
from ..errors import WikimemError
from ..names import safe_name
from ..store import Wiki
from .ledger import Ledger
from .notebook import Notebook
from .trees import Trees

_NAME = re.compile(r"(?:(?P<team>[^/]+)-)?(?P<id>[0-9a-f]{6})")


@dataclass(frozen=True)
class Branch:
    name: str  # "wikimem/payments-3fa9c1"
    local: str = ""  # its commit here
    fetched: str = ""  # and on the remote

    @property
    def id(self) -> str:
        return self.name[-6:]

    @property
    def team(self) -> str | None:
        return self.name.rpartition("/")[2][:-7] or None


class Shelf:
    def __init__(self, wiki: Wiki) -> None:
        self.wiki, self.trees = wiki, Trees(wiki.repository)
        self.notebook = Notebook.load(wiki.local_dir)
        self.readings: dict[tuple[Branch, tuple[str, str]], Any] = {}  # what `reading.read` remembers
        # One repository may hold several wikis.
        self.namespace = f"wikimem/{wiki.local_dir.name}/" if wiki.repository.prefix else "wikimem/"

    @cached_property
    def base(self) -> str:
        """The branch that proposals go into."""
        git, current = self.trees.git, self.trees.top.branch()
        if chosen := self.wiki.settings.base:
            if not self.trees.resolve(f"refs/heads/{chosen}"):
                raise WikimemError(f"There is no branch {chosen} here. Check it out, or mend `base` in wikimem.toml.")
            return chosen
        default = git("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD", may_fail=True)
        for name in (default.removeprefix("refs/remotes/origin/"), "main", "master", current):
            settings_file = f"refs/heads/{name}:{self.trees.prefix}{settings.FILE_NAME}"
            if name and not self.is_proposal(name) and git("rev-parse", "--verify", "-q", settings_file, may_fail=True):
                return name
        raise WikimemError(
            f"It is not clear which branch holds the wiki in {self.wiki.root}. Run `git switch BRANCH`, and commit "
            "wikimem.toml there; or name the branch as `base` in wikimem.toml."
        )

    @cached_property
    def remote(self) -> str:
        """The name of the base's remote; empty if there is none."""
        names = self.trees.git("remote").split()
        tracked = self.trees.git("config", f"branch.{self.base}.remote", may_fail=True)
        return next((name for name in (tracked, "origin") if name in names), names[0] if len(names) == 1 else "")

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.trees, self.namespace, self.remote or "origin")

    def base_tips(self) -> tuple[str, str]:
        """Here, and on the remote."""
        names = (f"refs/heads/{self.base}", f"refs/remotes/{self.remote or 'origin'}/{self.base}")
        tips = self.trees.refs(*names)
        return tips.get(names[0], ""), tips.get(names[1], "")

    def base_of(self, branch: Branch) -> str:
        """A pull request starts from the remote's base, or it would carry along what the person has not pushed."""
        local, fetched = self.base_tips()
        return fetched if fetched and self.is_public(branch) else local

    def is_public(self, branch: Branch) -> bool:
        return bool(branch.fetched) or self.wiki.settings.review_of(branch.team) == "pr"

    def is_proposal(self, name: str) -> bool:
        return name.startswith(self.namespace) and bool(_NAME.fullmatch(name.removeprefix(self.namespace)))

    def branches(self) -> list[Branch]:
        """Settled ones too, until they are cleared away."""
        folders = ("refs/heads/", f"refs/remotes/{self.remote or 'origin'}/")
        tips = self.trees.refs(*(folder + self.namespace for folder in folders))
        names = {ref.removeprefix(folder) for ref in tips for folder in folders}
        return [
            Branch(name, *(tips.get(folder + name, "") for folder in folders))
            for name in sorted(filter(self.is_proposal, names))
        ]

    def unsettled(self) -> list[Branch]:
        branches = self.branches()
        settled = self.ledger.names("settled") if branches else set()
        return [branch for branch in branches if branch.id not in settled]

    def again(self, branch: Branch) -> Branch:
        """As it is now."""
        return next((other for other in self.branches() if other.name == branch.name), Branch(branch.name))

    def new_branch(self, team: str | None, seed: str = "") -> Branch:
        """With a seed, two clones come to the same name."""
        return Branch(f"{self.namespace}{safe_name(team) + '-' if team else ''}{seed[:6] or secrets.token_hex(3)}")

    def is_checked_out(self, branch: Branch) -> bool:
        return f"branch refs/heads/{branch.name}" in self.trees.git("worktree", "list", "--porcelain").split("\n")

    def put(self, branch: Branch, commit: str) -> Branch:
        """Move the branch here, or delete it if the commit is empty. The caller holds the write lock."""
        if commit != branch.local:
            if self.is_checked_out(branch):
                raise WikimemError(
                    f"{branch.name} is checked out, so wikimem leaves it alone. Run `git switch {self.base}`."
                )
            self.trees.move(f"refs/heads/{branch.name}", commit, branch.local)
        return Branch(branch.name, commit, branch.fetched)
