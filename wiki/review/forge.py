"""Pull requests on GitHub and on Gitea or Forgejo. Their APIs differ in little more than spelling."""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile
from typing import Any
from urllib.parse import quote

from ..errors import WikimemError
from .api import Api, RefusedError
from .hosting import GITHUB, api_of
from .notebook import Notebook
from .remote import Address

_RETRIES = 10
_NOT_YET = re.compile("(?i)try again|was modified")


@dataclass(frozen=True)
class Pull:
    number: int
    branch: str  # empty if it comes from a fork
    state: str  # "open", "merged" or "closed"
    url: str
    title: str
    body: str
    updated: float


class Forge:
    def __init__(self, kind: str, address: Address, variable: str, token: str, notebook: Notebook) -> None:
        self._is_github, self._web = kind == GITHUB, f"{address.site}/{address.repository}"
        # GitHub asks for a second between writes.
        self._api = Api(api_of(kind, address), variable, token, notebook, write_gap=self._is_github)
        self._page = "per_page=100" if self._is_github else "limit=50"

    def close(self) -> None:
        self._api.close()

    def open_pulls(self) -> list[Pull]:
        return list(self._pulls("state=open"))

    def closed_pulls(self, since: float) -> list[Pull]:
        order = "sort=updated&direction=desc" if self._is_github else "sort=recentupdate"
        return list(takewhile(lambda pull: pull.updated >= since, self._pulls(f"state=closed&{order}")))

    def open(self, branch: str, base: str, title: str, body: str) -> Pull:
        request = {"head": branch, "base": base, "title": title, "body": body}
        try:
            return self._read(self._patiently("POST", "/pulls", request, lambda error: error.status == 404))
        except RefusedError as error:
            # Another clone may have been quicker. GitHub's 422 has other meanings too.
            if error.status in (409, 422) and (same := [pull for pull in self.open_pulls() if pull.branch == branch]):
                return same[0]
            raise

    def describe(self, pull: Pull, title: str, body: str) -> None:
        if (pull.title, pull.body.replace("\r\n", "\n").strip()) != (title, body.strip()):
            self._api.call("PATCH", f"/pulls/{pull.number}", {"title": title, "body": body})

    def refuse(self, pull: Pull) -> None:
        self._api.call("PATCH", f"/pulls/{pull.number}", {"state": "closed"})

    def is_reviewed(self, pull: Pull) -> bool:
        # Gitea lists a request for a review, as CODEOWNERS makes, among the reviews.
        return any(review.get("state") not in ("PENDING", "REQUEST_REVIEW") for review in self._reviews(pull))

    def approvers(self, pull: Pull) -> str:
        """Who approved it, and who merged it."""
        people = [review.get("user") for review in self._reviews(pull) if review.get("state") == "APPROVED"]
        people.append(self._api.call("GET", f"/pulls/{pull.number}").get("merged_by"))
        return ", ".join(dict.fromkeys(person["login"] for person in people if person))

    def merge(self, pull: Pull, commit: str, title: str, message: str) -> None:
        """Approve and merge exactly that commit, in a way that the repository allows."""
        with suppress(RefusedError):  # nobody may approve their own
            review = {"commit_id": commit, "event": "APPROVE" if self._is_github else "APPROVED"}
            self._api.call("POST", f"/pulls/{pull.number}/reviews", review)
        allowed = self._api.call("GET", "")
        allows_merge = allowed.get("allow_merge_commit" if self._is_github else "allow_merge_commits", True)
        way = "merge" if allows_merge else "squash" if allowed.get("allow_squash_merge") else "rebase"
        keys = ("Do", "head_commit_id", "MergeTitleField", "MergeMessageField")
        keys = ("merge_method", "sha", "commit_title", "commit_message") if self._is_github else keys
        body = dict(zip(keys, (way, commit, title, message), strict=True))
        method, path = "PUT" if self._is_github else "POST", f"/pulls/{pull.number}/merge"
        self._patiently(method, path, body, lambda error: bool(_NOT_YET.search(error.said)))

    def line_url(self, commit: str, path: str, line: int) -> str:
        if self._is_github:
            return f"{self._web}/blob/{commit}/{quote(path)}?plain=1#L{line}"
        return f"{self._web}/src/commit/{commit}/{quote(path)}?display=source#L{line}"

    def _patiently(
        self, method: str, path: str, body: Mapping[str, object], is_early: Callable[[RefusedError], bool]
    ) -> Any:
        """Just after a push, a forge is still taking it in."""
        for _ in range(_RETRIES):
            try:
                return self._api.call(method, path, body)
            except RefusedError as error:
                if not is_early(error):
                    raise
                time.sleep(1)
        return self._api.call(method, path, body)

    def _pulls(self, query: str) -> Iterator[Pull]:
        try:
            yield from map(self._read, self._api.each(f"/pulls?{query}&{self._page}"))
        except RefusedError as error:
            # Gitea denies that a repository has pull requests at all, until a moment after its first push.
            if error.status != 404 or not self._api.call("GET", "").get("has_pull_requests"):
                raise

    def _reviews(self, pull: Pull) -> Iterator[Any]:
        return self._api.each(f"/pulls/{pull.number}/reviews?{self._page}")

    def _read(self, pull: Any) -> Pull:
        try:
            head, base = pull["head"], pull["base"]
            # Once the branch is deleted, Gitea has its name only in the label.
            branch = head["ref"] if self._is_github else head["label"]
            return Pull(
                int(pull["number"]),
                branch if (head["repo"] or {}).get("id") == base["repo"]["id"] else "",
                "merged" if pull.get("merged_at") else pull["state"],
                pull["html_url"],
                pull["title"],
                pull["body"] or "",
                datetime.fromisoformat(pull["updated_at"]).timestamp(),
            )
        except (KeyError, TypeError, ValueError):
            raise WikimemError(
                f"{self._web} describes a pull request in an unknown way. Check WIKIMEM_FORGE."
            ) from None
