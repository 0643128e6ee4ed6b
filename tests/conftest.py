import os

import pytest
from chat_server import ChatServer
from hypothesis import settings

from wikimem import WikiMemory

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=200)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(request, tmp_path, monkeypatch):
    """No test sees the developer's git settings, chat server or personal memory. Cached models are shared."""
    own = {"WIKIMEM_HOME": str(tmp_path / "home"), "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for name, value in own.items():
        monkeypatch.setenv(name, value)
    if not request.node.get_closest_marker("live"):
        for name in ("WIKIMEM_MODEL", "WIKIMEM_TIMEOUT", "OPENAI_BASE_URL", "OPENAI_API_KEY", "WIKIMEM_EMBEDDINGS_URL"):
            monkeypatch.delenv(name, raising=False)


@pytest.fixture
def root(tmp_path):
    return tmp_path / "wiki"


@pytest.fixture
def memory(root):
    with WikiMemory.init(root) as opened:
        yield opened


@pytest.fixture
def server(monkeypatch):
    running = ChatServer()
    monkeypatch.setenv("OPENAI_BASE_URL", running.url)
    yield running
    running.stop()


@pytest.fixture
def with_model(root, server):
    with WikiMemory.init(root, model="stand-in") as opened:
        yield opened
