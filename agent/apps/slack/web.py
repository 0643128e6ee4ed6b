"""Slack's Web API: who we are, calls that obey its limits, and failures sorted by whether they will pass."""

import logging
import re
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.http_retry.builtin_handlers import ConnectionErrorRetryHandler, RateLimitErrorRetryHandler
from slack_sdk.web import SlackResponse

from ....wiki.errors import WikimemError
from .backlog import Json, thread_of
from .manifest import SCOPES

_PACE_SECONDS = 1.0
_PAGE = 200
_PASSING = {"fatal_error", "internal_error", "ratelimited", "rate_limited", "request_timeout", "service_unavailable"}
# Work waits for a new token, as it waits for Slack to come back.
_BAD_TOKEN = {"account_inactive", "invalid_auth", "not_authed", "token_expired", "token_revoked"}


class RefusedError(WikimemError):
    """Slack will give the same answer next time."""

    def __init__(self, method: str, code: str) -> None:
        super().__init__(f"Slack refused {method}: {code}. Check that the app is in the channel and may post there.")
        self.code = code


class UnavailableError(WikimemError):
    """Worth trying again, after `wait` seconds at the least."""

    def __init__(self, method: str, reason: object, wait: float = 0) -> None:
        super().__init__(f"Slack did not answer {method}: {reason}.")
        self.reason, self.wait = reason, wait


@dataclass(frozen=True)
class Identity:
    user: str
    bot: str
    team: str
    enterprise: str | None
    url: str
    workspace: str

    @property
    def mention(self) -> re.Pattern[str]:
        return re.compile(rf"<@{re.escape(self.user)}(?:\|[^<>]*)?>[,:]?[ \t]*")

    def permalink(self, channel: str, post: Json) -> str:
        """Slack's own for a message changes when it gets a reply, and a source's id must not."""
        reply = f"?thread_ts={thread_of(post)}&cid={channel}" * (thread_of(post) != post["ts"])
        return f"{self.url.rstrip('/')}/archives/{channel}/p{post['ts'].replace('.', '')}{reply}"


def web_client(url: str, token: str | None = None) -> WebClient:
    log = logging.getLogger("wikimem.slack")
    log.setLevel(logging.WARNING)
    retries = [ConnectionErrorRetryHandler(), RateLimitErrorRetryHandler(max_retry_count=2)]
    return WebClient(token, base_url=url, logger=log, retry_handlers=retries)


class Web:
    def __init__(self, client: WebClient, sleep: Callable[[float], None] = time.sleep) -> None:
        self._client, self._sleep = client, sleep
        self._turns: dict[str, threading.Lock] = {}
        self._last_post: dict[str, float] = {}

    def identify(self) -> Identity:
        try:
            found = self.call("auth.test")
        except (RefusedError, UnavailableError) as error:
            if isinstance(error, UnavailableError) and error.reason not in _BAD_TOKEN:
                raise WikimemError(f"{error} Check the network and any proxy, and start again.") from error
            reason = error.code if isinstance(error, RefusedError) else error.reason
            raise WikimemError(
                f"Slack refused SLACK_BOT_TOKEN: {reason}. Copy it again from the app's OAuth & Permissions page."
            ) from error
        granted = _header(found, "x-oauth-scopes").replace(",", " ").split()
        if granted and (missing := [scope for scope in SCOPES if scope not in granted]):
            raise WikimemError(
                f"The Slack app lacks the scopes {', '.join(missing)}. Paste the output of `wikimem slack "
                "--manifest` on its App Manifest page, and reinstall it."
            )
        ids = (found[name] for name in ("user_id", "bot_id", "team_id", "enterprise_id", "url", "team"))
        return Identity(*ids)

    def call(self, method: str, **arguments: Any) -> SlackResponse:
        try:
            if method.startswith("chat."):
                return self._client.api_call(method, json=arguments)
            return self._client.api_call(method, params=arguments)  # the methods that read take no JSON
        except SlackApiError as error:
            raise _sorted(method, error.response) from error
        except (SlackClientError, OSError, HTTPException) as error:
            raise UnavailableError(method, error) from error

    def every(self, method: str, **arguments: Any) -> Iterator[Any]:
        """The `members` of all the pages."""
        cursor = None
        while cursor != "":
            page = self.call(method, limit=_PAGE, cursor=cursor, **arguments)
            yield from page["members"]
            cursor = (page["response_metadata"] or {}).get("next_cursor") or ""

    def send(self, reply: Json) -> None:
        """About one a second for each channel."""
        channel = reply["channel"]
        with self._turns.setdefault(channel, threading.Lock()):
            if channel in self._last_post:
                self._sleep(max(0, self._last_post[channel] + _PACE_SECONDS - time.monotonic()))
            try:
                self.call(**reply)
            finally:
                self._last_post[channel] = time.monotonic()


def _sorted(method: str, response: Any) -> WikimemError:
    if not isinstance(response, SlackResponse) or not isinstance(response.data, dict):
        return UnavailableError(method, "the reply is not JSON")
    if response.status_code != 200:
        wait = _header(response, "retry-after")
        return UnavailableError(method, f"status {response.status_code}", float(wait) if wait.isdigit() else 0)
    code = str(response["error"])
    is_passing = code in _PASSING | _BAD_TOKEN or " " in code  # a sentence is the SDK's word on a proxy's page
    return UnavailableError(method, code) if is_passing else RefusedError(method, code)


def _header(response: SlackResponse, name: str) -> str:
    return next((str(value) for key, value in response.headers.items() if key.lower() == name), "")
