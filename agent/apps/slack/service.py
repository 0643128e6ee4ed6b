"""Put the assistant together, and hold its Socket Mode connection open."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPException
from pathlib import Path

from filelock import FileLock, Timeout
from slack_bolt import App
from slack_bolt.adapter.socket_mode.builtin import SocketModeHandler
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from ....wiki.errors import WikimemError
from ...memory import WikiMemory
from .assistant import Assistant
from .backlog import Backlog
from .choices import Choices
from .listening import Listener
from .rooms import Rooms
from .web import Identity, Web, web_client
from .working import Workers


@dataclass(frozen=True)
class Credentials:
    url: str
    bot_token: str = field(repr=False)
    app_token: str = field(repr=False)

    @classmethod
    def from_environment(cls) -> "Credentials":
        """Never from the wiki's files: a clone must not be able to redirect a token."""
        return cls(
            os.environ.get("SLACK_API_URL") or WebClient.BASE_URL,
            _take("SLACK_BOT_TOKEN", "xoxb-", "the Bot User OAuth Token from the app's OAuth & Permissions page"),
            _take("SLACK_APP_TOKEN", "xapp-", "an app-level token with connections:write, from Basic Information"),
        )


def assemble(
    memory: WikiMemory, backlog: Backlog, web: Web, me: Identity, url: str, choices: Choices
) -> tuple[App, Workers]:
    assistant = Assistant(Rooms(memory, web, me, choices), web, backlog, choices)
    return Listener(memory, backlog, me, choices).app(web_client(url)), Workers(assistant, web)


@contextmanager
def connected(memory: WikiMemory, folder: Path, credentials: Credentials, choices: Choices) -> Iterator[Identity]:
    """Serve the workspace until the block ends. `folder` is the wiki's own, for local state."""
    backlog, web = Backlog(folder), Web(web_client(credentials.url, credentials.bot_token))
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(folder / "slack.lock", timeout=0))
        except Timeout:
            raise WikimemError("`wikimem slack` is running on this wiki already. Stop that one first.") from None
        me = web.identify()
        app, workers = assemble(memory, backlog, web, me, credentials.url, choices)
        socket = stack.enter_context(closing(SocketModeHandler(app, credentials.app_token)))
        try:
            socket.client.wss_uri = app.client.apps_connections_open(app_token=credentials.app_token)["url"]
        except SlackApiError as error:
            raise WikimemError(
                f"Slack refused SLACK_APP_TOKEN: {error.response.get('error')}. Turn Socket Mode on, and make an "
                "app-level token with connections:write on the app's Basic Information page."
            ) from error
        except (OSError, HTTPException) as error:
            raise WikimemError(f"Cannot reach Slack: {error}. Check the network and any proxy.") from error
        socket.client.connect()
        stack.enter_context(workers.running())
        yield me


def _take(name: str, prefix: str, wanted: str) -> str:
    """Out of the environment, so that git's hooks and helpers do not inherit it."""
    token = os.environ.pop(name, "").strip()
    if not (token.startswith(prefix) and token.isascii() and token.isprintable()):
        problem = f"is not a token that starts with {prefix}" if token else "is not set"
        raise WikimemError(f"{name} {problem}. Set it to {wanted}. `wikimem slack --manifest` describes the app.")
    return token
