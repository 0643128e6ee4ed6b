"""Requests to a forge's REST API: to one host only, page by page, and within its rate limits."""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2

from ..errors import WikimemError
from ..text import shorten
from .notebook import Notebook
from .remote import OfflineError

SECONDS = 30
_LONGEST_WAIT = 60  # a limit that lasts longer is left to a later sync
_ATTEMPTS = 4


class RefusedError(WikimemError):
    def __init__(self, message: str, status: int, said: str) -> None:
        super().__init__(message)
        self.status, self.said = status, said


class Api:
    def __init__(self, url: str, variable: str, token: str, notebook: Notebook, *, write_gap: float) -> None:
        """`url` is the repository's own. `variable` is where the token came from."""
        self._url, self._variable, self._token, self._notebook = url, variable, token, notebook
        self._host = httpx2.URL(url).host
        self._write_gap, self._next_write = write_gap, 0.0
        headers = {"Authorization": f"token {token}", "Accept": "application/json", "User-Agent": "wikimem"}
        self._client = httpx2.Client(headers=headers, timeout=SECONDS)

    def close(self) -> None:
        self._client.close()

    def call(self, method: str, path: str, body: Mapping[str, object] | None = None) -> Any:
        return self._json(self._send(method, httpx2.URL(self._url + path), body))

    def each(self, path: str) -> Iterator[Any]:
        url: httpx2.URL | None = httpx2.URL(self._url + path)
        while url:
            response = self._send("GET", url, None)
            yield from (items := self._json(response) or [])
            # Only the query is taken from the link: it may name another host, as it does behind a proxy.
            following = response.links.get("next", {}).get("url")
            query = httpx2.URL(following).query if following and items else url.query
            url = url.copy_with(query=query) if query != url.query else None

    def _send(self, method: str, url: httpx2.URL, body: Mapping[str, object] | None) -> httpx2.Response:
        for attempt in range(_ATTEMPTS):
            self._wait(method)
            try:
                response = self._client.request(method, url, json=body)
            except httpx2.HTTPError as error:
                raise OfflineError(
                    f"Cannot reach {self._host}: {self._told(str(error) or type(error).__name__)}. "
                    "Run `wikimem sync` when you are back online."
                ) from None
            self._next_write = time.monotonic() + self._write_gap if method != "GET" else self._next_write
            is_limited = self._note_limit(response, attempt)
            if response.has_redirect_location:  # a repository that was renamed
                moved = url.join(response.headers["location"])
                if (moved.scheme, moved.host, moved.port) != (url.scheme, url.host, url.port):
                    raise WikimemError(
                        f"{self._host} redirects to {moved.host}, where the token is not sent. If the repository "
                        "has moved, give its address with `git remote set-url`."
                    )
                url = moved
            elif response.is_success:
                return response
            elif not is_limited:
                break
        raise self._refusal(response)

    def _wait(self, method: str) -> None:
        if (limited := self._notebook.limited_until - time.time()) > _LONGEST_WAIT:
            until = datetime.fromtimestamp(self._notebook.limited_until).astimezone()
            raise WikimemError(
                f"The rate limit of {self._host} is used up until {until:%H:%M}. Run `wikimem sync` then."
            )
        time.sleep(max(0, limited, self._next_write - time.monotonic() if method != "GET" else 0))

    def _note_limit(self, response: httpx2.Response, attempt: int) -> bool:
        """Whether the request was turned away for a rate limit."""
        headers, status = response.headers, response.status_code
        is_used_up = headers.get("x-ratelimit-remaining") == "0"
        is_limited = status == 429 or (
            status in (403, 503) and (is_used_up or "retry-after" in headers or "rate limit" in response.text.lower())
        )
        if is_limited:
            self._notebook.limited_until = time.time() + _LONGEST_WAIT * 2**attempt
        with suppress(KeyError, ValueError):
            if is_limited and (after := headers.get("retry-after")):
                until = time.time() + int(after) if after.isdigit() else parsedate_to_datetime(after).timestamp()
                self._notebook.limited_until = until
            elif is_used_up:
                self._notebook.limited_until = int(headers["x-ratelimit-reset"])
        return is_limited

    def _refusal(self, response: httpx2.Response) -> WikimemError:
        status, said = response.status_code, response.reason_phrase
        with suppress(ValueError, AttributeError, TypeError):
            reply = response.json()
            details = (
                each.get("message", "") if isinstance(each, dict) else each for each in reply.get("errors") or []
            )
            said = " ".join([reply.get("message") or said, *details])
        remedy = {
            401: f"The token in {self._variable} is wrong or has expired. Set a new one, and run `wikimem sync`.",
            403: f"Give the token in {self._variable} the right to write contents and pull requests.",
            404: f"Check the remote's address, and that the token in {self._variable} may see that repository.",
        }.get(status, "Look at the pull request there, or run `wikimem sync` later.")
        return RefusedError(f"{self._host} answered {status}: {self._told(said)}. {remedy}", status, self._told(said))

    def _json(self, response: httpx2.Response) -> Any:
        try:
            return response.json() if response.content.strip() else None
        except ValueError:
            raise WikimemError(f"{self._host} did not answer in JSON. Check WIKIMEM_FORGE, and any proxy.") from None

    def _told(self, text: str) -> str:
        return shorten(text.replace(self._token, "…"), 300).rstrip(".")
