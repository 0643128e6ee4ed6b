"""The real server on a free loopback port, for the tests of `wikimem serve`."""

import json
import threading
from contextlib import contextmanager
from pathlib import Path

import httpx2
import pytest
from support import git, write

from wikimem.agent.apps.web.credentials import Credentials
from wikimem.agent.apps.web.listening import Address, Server, url_of
from wikimem.agent.apps.web.site import Site
from wikimem.wiki.store import Wiki

EVENTS = {"Accept": "text/event-stream"}
RELEASES = "Production releases go out on Wednesdays."
SALARIES = "Salaries are reviewed every November."


@contextmanager
def serving(memory, root: Path, **options):
    """A client for it, with the wiki's `credentials` and the `server` and its `url`."""
    credentials = Credentials(Wiki(root).local_dir)
    server = Server(Site(memory, root.name, credentials, **options))
    with Address.of("127.0.0.1", 0).listen() as listener:
        url, thread = url_of(listener), threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx2.Client(base_url=url, timeout=120, trust_env=False) as client:
                client.credentials, client.url, client.server = credentials, url, server
                client.get("/health")
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(name="web")
def _web(memory, root):
    with serving(memory, root) as client:
        yield client


@pytest.fixture(name="modelled")
def _modelled(with_model, root):
    """With a chat model, and one fact."""
    with_model.remember(RELEASES, "platform", "releases")
    with serving(with_model, root) as client:
        yield client


@pytest.fixture(name="guarded")
def _guarded(memory, root):
    """With tokens. Mina is in the restricted team `people`, and Tom is not."""
    memory.remember(RELEASES, "platform", "releases")
    memory.remember(SALARIES, "people", "salaries")
    configure(root, '[teams.people]\nrestricted = true\nmembers = ["mina"]\nreview = "branch"\n')
    with serving(memory, root, needs_tokens=True) as client:
        client.mina, client.tom = (client.credentials.create(*who)[1] for who in (("mina", "Mina Seo"), ("tom",)))
        yield client


def configure(root, lines):
    write(root, "wikimem.toml", f"{(root / 'wikimem.toml').read_text()}\n{lines}")
    git(root, "commit", "-m", "Configure", "wikimem.toml")


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def events(response):
    """Each event's name and data."""
    assert response.headers["content-type"].startswith("text/event-stream"), response.text
    blocks = (block.split("\n") for block in response.text.strip().split("\n\n") if not block.startswith(":"))
    return [(name.removeprefix("event: "), json.loads(data.removeprefix("data: "))) for name, data in blocks]


def refusal(response, status):
    assert response.status_code == status, response.text
    error = response.json()["error"]
    assert set(error) == {"message", "type", "param", "code"}
    return error["message"]
