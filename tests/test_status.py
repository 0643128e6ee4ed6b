"""`status` names what is broken, and works while it is."""

import os
import socket
import sqlite3
import subprocess
from contextlib import closing

import pytest
from chat_server import Handler, Reply
from support import COMMAND, chat_file, git, write

from wikimem import WikimemError, WikiMemory

LOCAL = ".git/wikimem/root/local.sqlite"


@pytest.fixture
def sound(root):
    with WikiMemory.init(root) as memory:
        git(root, "config", "user.name", "Pat")
        memory.remember("Deploys go out on Thursdays.", "ops", "deploys")
        memory.ask("When do deploys go out?", thread="t")


def conflict(root):
    for text in ("Stashed.\n", "Committed.\n"):
        write(root, "ops/deploys.md", text + git(root, "show", "HEAD:ops/deploys.md"))
        git(root, *(["stash"] if text == "Stashed.\n" else ["commit", "-am", "Mine"]))
    with pytest.raises(subprocess.CalledProcessError):
        git(root, "stash", "pop")


def overwrite(path, at, data):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(data)


def index_file(root):
    return next(root.glob(".wikimem/*.sqlite"))


def in_local(root, statement):
    with closing(sqlite3.connect(root / LOCAL)) as db, db:
        db.execute(statement)


def index_in_the_way(root):
    (root / ".wikimem").rename(root / ".old")
    write(root, ".wikimem", "")


FAULTS = {
    "no identity": ("git", "user.name", lambda root: git(root, "config", "--unset", "user.name")),
    "index lock": ("git", "index.lock", lambda root: write(root, ".git/index.lock", "")),
    "branch lock": ("git", "main.lock", lambda root: write(root, ".git/refs/heads/main.lock", "")),
    "merge": ("git", "merge is in", lambda root: write(root, ".git/MERGE_HEAD", git(root, "rev-parse", "HEAD"))),
    "detached": ("git", "git switch", lambda root: git(root, "checkout", "--detach")),
    "conflict": ("git", "ops/deploys.md has a conflict", conflict),
    "git's index": ("git", "index file", lambda root: write(root, ".git/index", "x" * 99)),
    "empty branch": ("git", "git", lambda root: write(root, ".git/refs/heads/main", "")),
    "index header": ("index", "damaged", lambda root: overwrite(index_file(root), 0, b"x" * 99)),
    "index middle": ("index", "damaged", lambda root: overwrite(index_file(root), 9 * 16384, b"x" * 16384)),
    "index folder": ("index", ".wikimem", index_in_the_way),
    "local header": ("pending", "move it away", lambda root: overwrite(root / LOCAL, 0, b"x" * 99)),
    "local middle": ("pending", "it away", lambda root: overwrite(root / LOCAL, 6 * 4096, b"x" * 4096)),
    "local newer": ("pending", "Upgrade", lambda root: in_local(root, "PRAGMA user_version = 99")),
    "a job": ("pending", "cannot be read", lambda root: in_local(root, "INSERT INTO pending VALUES ('k', '{')")),
    "no server": ("embedder", "none is named", lambda root: write(root, "wikimem.toml", 'embedder = "openai:e"\n')),
}


def test_a_sound_wiki_has_no_diagnosis(sound, run):
    assert run("status", "--json").items() >= {"branch": "main", "diagnosis": {}, "pages": 1, "passages": 1}.items()


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_is_named_and_the_rest_is_still_shown(sound, run, root, fault):
    part, told, harm = FAULTS[fault]
    write(root, "bad.md", b"\xff\0\xfe")
    harm(root)
    state = run("status", "--json")
    assert list(state["diagnosis"]) == [part]
    assert told in " ".join(state["diagnosis"][part])
    assert (state["facts"], [problem[:6] for problem in state["problems"]]) == (1, ["bad.md"])
    assert (told in run("status")) == (fault not in ("index header", "index middle"))  # which the first run mended


def test_a_write_to_a_page_in_conflict_leaves_both_sides_in_git(sound, root):
    conflict(root)
    before = git(root, "ls-files", "--stage")
    with WikiMemory(root) as memory, pytest.raises(WikimemError, match="has a conflict"):
        memory.remember("Freezes last a week.", "ops", "deploys")
    assert git(root, "ls-files", "--stage") == before


def test_a_damaged_job_holds_up_no_other(with_model, root, server, tmp_path):
    server.distil = Reply("Oops", status=500)
    with pytest.raises(WikimemError):
        with_model.ingest(chat_file(tmp_path, "Ana: Deploys go out on Thursdays."))
    in_local(root, "INSERT INTO pending VALUES ('k', '{')")
    server.distil = {"edits": []}
    assert with_model.resume().messages == 1


def test_the_chat_model_is_checked_without_spending_a_token(sound, run, server, monkeypatch):
    def told():
        return " ".join(run("--model", "m", "status", "--json")["diagnosis"].get("model", []))

    assert (told(), server.requests) == ("", [])  # though this server cannot list its models
    for status, wanted in ((200, ""), (401, "Check OPENAI_API_KEY.")):
        monkeypatch.setattr(Handler, "do_GET", lambda self, s=status: self.send(s, "application/json", "{}"), False)
        assert told()[-21:] == wanted
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{unheard.getsockname()[1]}/v1")
        assert "cannot be reached" in told()
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert "named, but not where it runs" in told()


def test_nothing_is_downloaded(sound, root, server, tmp_path):
    write(root, "a.md", "---\ntitle: a: b\n---\nText.\n")
    (cache := tmp_path / "cache").mkdir()
    env = {"HOME": str(cache), "XDG_CACHE_HOME": str(cache), "HF_HOME": str(cache), "HF_ENDPOINT": server.url}
    done = subprocess.run([*COMMAND, "-C", root, "status"], env=os.environ | env, capture_output=True, text=True)
    assert (done.returncode, done.stderr, list(cache.iterdir())) == (0, "", [])
    assert all(told in done.stdout for told in ("2 pages, 1 fact", "is not ready on this machine", "Problem   a.md"))
