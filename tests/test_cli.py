import os
import re
import signal
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support import COMMAND, ROOT, chat_file, snapshot, write

import wikimem

COMMANDS = ["init", "index", "ingest", "remember", "search", "ask", "facts", "status", "watch", "chat", "history"]
COMMANDS += ["check", "forget", "restore", "move", "merge", "undo", "review", "sync"]
COMMANDS += ["review list", "review show", "review approve", "review reject"]
COMMANDS += ["serve", "token create", "token list", "token revoke", "slack", "mcp"]


def test_the_contracts_commands_print_json(run, root, tmp_path, monkeypatch):
    assert run("init", "--json") == {"root": str(root)}
    chat = chat_file(tmp_path, "Ana: Laptops are replaced every four years.", "Bo: thanks!")
    assert run("ingest", chat, "--team", "it", "--json").items() >= {"messages": 2, "added": 1}.items()
    fact = run("remember", "Visitors sign in.", "--team", "it", "--topic", "door", "--json")
    assert (fact["path"], fact["replaced_by"]) == ("it/door.md", None)
    assert set(fact["sources"][0]) >= {"message", "speaker", "time", "quote"}
    monkeypatch.chdir(root / "it")
    assert run("index", "--json")["embedded"] == 1  # the other was stored by the write after it
    (hit,) = run("search", "visitors", "--limit", 1, "--json")
    assert hit.items() >= {"path": "it/door.md", "text": "Visitors sign in.", "first_line": 7, "last_line": 7}.items()
    answer = run("ask", "do visitors sign in?", "--json")
    assert (answer["found"], answer["citations"][0]["fact"]) == (True, fact["id"])
    assert run("history", "door.md", "--json") != run("history", fact["id"], "--json") != []
    monkeypatch.chdir(tmp_path)
    assert fact in run("-C", "wiki", "facts", "--json")
    assert run("-C", "wiki", "status", "--json").items() >= {"pages": 2, "facts": 2, "model": None}.items()


def test_results_read_well_and_cannot_drive_the_terminal(run, root):
    run("init")
    run("remember", "Standup is at 10:00.", "--topic", "standup")
    assert "replaced by" in run("remember", "Standup is now at 11:00.")
    assert run("ask", "when is standup?").endswith("[1]\n[1] standup.md:7\n")
    assert re.search(r"Update standup: .*\n  - - Standup is at 10:00", run("history", "standup"))
    assert "1 page, 1 fact" in run("status")
    write(root, "a\x1b]0;x.md", "[bold]Red[/bold] \x1b[2J alert\n")
    assert "\x1b" not in run("search", "red alert") + run("index")


def test_chat_answers_saves_and_writes_back_at_the_end(run):
    run("init")
    lines = ["Remember that tea is at 16:00.", "", "when is tea?", "Our invoices are always paid within 30 days."]
    printed = run("chat", "--team", "ops", "--learn", stdin="\n".join([*lines, "/quit", "never read"]))
    assert re.fullmatch(r"Saved to ops/.*\n\[1\] .*\n“tea is at 16:00.” — .*\n\[1\] .*\nNoted.\n", printed)
    assert len(run("facts", "--team", "ops", "--json")) == 2


@pytest.mark.parametrize(
    ("files", "args", "complaint"),
    [
        ({}, ["ingest", "gone.jsonl"], "Cannot read gone.jsonl: No such file"),
        ({"a.jsonl": '{"text": "a"}\n{'}, ["ingest", "a.jsonl"], "a.jsonl, line 2"),
        ({"a.txt": b"\xff\0\1"}, ["ingest", "a.txt"], "Save it as UTF-8"),
        ({"a.pdf": "x"}, ["ingest", "a.pdf"], "Convert it"),
        ({"a/b.png": "x"}, ["ingest", "a"], "holds nothing"),
        ({}, ["remember", " "], "nothing to remember"),
        ({}, ["ask", ""], "question is empty"),
        ({}, ["ask", "why?", "--thread", "t", "--model", "m"], "Set OPENAI_API_KEY"),
        ({}, ["-C", "..", "search", "x"], "no wiki in .* Run `wikimem init`"),
        ({}, ["-C", "gone", "status"], "not a folder"),
        ({"file": "x"}, ["init", "file"], "Cannot create a wiki"),
        ({"wikimem.toml": "budget = \n"}, ["status"], "not valid TOML.*line 1"),
        ({"wikimem.toml": "budgit = 1\n"}, ["status"], "`budgit`: there is no such setting"),
        ({"wikimem.toml": "budget = 0\n"}, ["status"], "`budget`: input should be greater"),
        ({"wikimem.toml": "format = 2\n"}, ["status"], "Upgrade wikimem"),
        ({".git/wikimem/root/local.sqlite": "x" * 999}, ["ingest"], "move it away"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(run, root, files, args, complaint):
    run("init")
    for name, content in files.items():
        write(root, name, content)
    before = snapshot(root)
    assert re.fullmatch(f"wikimem: .*{complaint}.*\n", run(*args, status=1))
    assert snapshot(root) == before


def test_missing_git_is_named(root):
    done = subprocess.run([*COMMAND, "init", root], env=os.environ | {"PATH": ""}, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n"), root.exists()) == (1, 1, False)
    assert "git was not found" in done.stderr


def test_a_model_that_cannot_be_downloaded_is_named(memory, root, tmp_path):
    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(403)

        do_HEAD = do_GET  # noqa: N815

    with HTTPServer(("127.0.0.1", 0), Refusing) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        env = os.environ | {"HF_HOME": str(tmp_path / "hf"), "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        write(root, "wikimem.toml", 'embedder = "nobody/not-cached"\n')
        done = subprocess.run([*COMMAND, "-C", root, "remember", "Tea."], env=env, capture_output=True, text=True)
        hub.shutdown()
    assert (done.returncode, memory.facts()) == (1, [])
    assert re.fullmatch(r"Preparing .*\nwikimem: Cannot load the embedder .*wikimem\.toml.*\n", done.stderr)


def test_watch_indexes_an_edit_for_another_process_and_stops_cleanly(memory, root):
    with subprocess.Popen([*COMMAND, "-C", root, "watch"], stdout=subprocess.PIPE, text=True) as watcher:
        try:
            watcher.stdout.readline()
            write(root, "a.tmp", "The spare key is in the red box.\n").rename(root / "a.md")
            assert watcher.stdout.readline() == "The index is current: read a.md, embedded 1 passage.\n"
            assert memory.refresh().embedded == 0
            assert "red box" in memory.ask("where is the spare key?").text
        finally:
            watcher.send_signal(signal.SIGTERM)
    assert watcher.returncode == 0


def test_help_imports_nothing_heavy():
    log = subprocess.run([COMMAND[0], "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in log.stderr.split("\n")}
    assert "typer" in imported
    assert not imported & {"torch", "numpy", "faiss", "openai", "git", "markdown_it", "watchdog"}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_examples_and_every_option_is_in_the_docs(run, command):
    shown, docs = run(*command.split(), "--help"), (ROOT / "docs/cli.md").read_text()
    assert f"wikimem {command}" in shown.partition("Examples:")[2]
    assert [option for option in re.findall(r"--[a-z-]+", shown) if option not in docs] == []


def test_the_python_reference_runs_and_names_the_whole_api(tmp_path, monkeypatch):
    docs = (ROOT / "docs/python.md").read_text()
    write(tmp_path, "examples/platform.jsonl", (ROOT / "examples/platform.jsonl").read_bytes())
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in re.findall(r"(?s)```python\n(.*?)```", docs):
        exec(code, names)
    assert names["answer"].found
    public = [name for kind in (wikimem.WikiMemory, wikimem.Chat) for name in vars(kind) if name[0] != "_"]
    assert [name for name in [*wikimem.__all__, *public] if not re.search(rf"[`.]{name}\b", docs)] == []
