import io
import json
import logging
import os
import sys
from contextlib import closing

import pytest
from chat_server import ChatServer
from hypothesis import settings
from reviews import Clones

from wikimem import WikiMemory
from wikimem.agent.apps.cli import main

_FORGE_VARIABLES = ("WIKIMEM_FORGE", "GH_", "GITHUB_", "GITEA_", "FORGEJO_", "GIT_ASKPASS", "SSH_ASKPASS")
_MODEL_VARIABLES = ("WIKIMEM_MODEL", "WIKIMEM_TIMEOUT", "WIKIMEM_TOKENIZER", "WIKIMEM_EMBEDDINGS_URL")
_MODEL_VARIABLES += ("OPENAI_BASE_URL", "OPENAI_API_KEY")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=200)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(request, tmp_path, monkeypatch):
    """No test sees the developer's git settings, tokens, chat server or personal memory. Cached models are shared."""
    own = {"WIKIMEM_HOME": str(tmp_path / "home"), "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for name, value in own.items():
        monkeypatch.setenv(name, value)
    for name in (name for name in list(os.environ) if name.startswith(_FORGE_VARIABLES)):
        monkeypatch.delenv(name)
    if not request.node.get_closest_marker("live"):
        for name in _MODEL_VARIABLES:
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


@pytest.fixture
def run(capsys, monkeypatch, root):
    """The real entry point in this process, which saves loading the embedder for each command."""
    root.mkdir(exist_ok=True)
    monkeypatch.chdir(root)

    def run(*args, stdin="", status=0):
        monkeypatch.setattr(sys, "argv", ["wikimem", *map(str, args)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(stdin))
        with pytest.raises(SystemExit) as exited:
            main()
        printed = capsys.readouterr()
        assert exited.value.code == status, printed.err
        return printed.err if status else json.loads(printed.out) if "--json" in args else printed.out

    return run


@pytest.fixture(autouse=True)
def log_reaches_pytest():
    """The command takes over wikimem's logger, and the next test must get it back."""
    yield
    log = logging.getLogger("wikimem")
    log.handlers, log.propagate = [], True
    log.setLevel(logging.NOTSET)


@pytest.fixture
def clones(tmp_path):
    with closing(Clones(tmp_path)) as made:
        yield made


@pytest.fixture
def ana(clones):
    """One clone, with one fact, under local review."""
    return clones.start("branch")
