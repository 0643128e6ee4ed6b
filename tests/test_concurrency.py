"""Commands, the watcher, the web server and a person's editor at once, each in a process of its own."""

import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from crashing import assert_sound, own_work
from reviews import PAGE, THURSDAY, TUESDAY
from support import COMMAND, chat_file, everything, git, texts, write
from wikis import add, current, new_wiki, read

from wikimem.wiki.writing import landing, placing

CLIENTS = """if True:
    import sys, httpx2
    from concurrent.futures import ThreadPoolExecutor

    def use(user):
        web = httpx2.Client(base_url=f"{sys.argv[1]}/api", timeout=120, trust_env=False)
        for n in range(6):
            for text in (f"Locker {n} is shared.", f"Locker {user}{n} is private."):
                fact = web.post("facts", json={"text": text, "team": "ops", "topic": "lockers"}).raise_for_status()
            hits = web.get("search", params={"q": text, "limit": 50}).json()
            assert fact.json()["id"] in [hit["fact"] for hit in hits]
            web.post(f"threads/{user}", json={"text": "Which locker is shared?"}).raise_for_status()

    with ThreadPoolExecutor() as pool:
        list(pool.map(use, "ab"))
"""
# It adds to the page that the others write, and saves a second one by renaming.
EDITOR = """if True:
    import os, select, sys
    os.chdir(sys.argv[1])
    count = 0
    while not select.select([sys.stdin], [], [], 0.2)[0] and count < 200:
        count += 1
        with open("ops/lockers.md", "a") as page:
            page.write(f"\\nTyped line {count}.\\n")
        with open(".draft", "w") as draft:
            draft.write(f"Saved {count} times.\\n")
        os.replace(".draft", "diary.md")
    print(count)
"""


def test_everybody_at_once(memory, root, tmp_path):
    memory.remember("Lockers are on the second floor.", "ops", "lockers")
    chat = chat_file(tmp_path, f"Ana: {THURSDAY}", "Bo: Laptops are replaced every four years.")
    wikimem, pipes = [*COMMAND, "-C", root], {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    commands = [[*wikimem, "ingest", chat, "--team", "it"]] * 2
    commands += [[*wikimem, "remember", "Locker 3 is shared.", "--team", "ops", "--topic", "lockers"]]
    with (
        subprocess.Popen([*wikimem, "watch"], **pipes) as watcher,
        subprocess.Popen([*wikimem, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            commands += [[sys.executable, "-c", CLIENTS, server.stdout.readline().split()[-1]]]
            assert "current" in watcher.stdout.readline()
            editing = [sys.executable, "-c", EDITOR, root]
            with subprocess.Popen(editing, stdin=subprocess.PIPE, **pipes) as editor, ThreadPoolExecutor(4) as pool:
                done = list(pool.map(lambda command: subprocess.run(command, **pipes), commands))
                saves = int(editor.communicate()[0])
            assert (watcher.poll(), server.poll()) == (None, None)
        finally:
            watcher.terminate()
            server.terminate()
    assert [each.returncode for each in done] == [0] * len(done), [each.stderr for each in done]
    lockers = [f"Locker {n} is shared." for n in range(6)]
    lockers += [f"Locker {user}{n} is private." for user in "ab" for n in range(6)]
    assert sorted(texts(memory.facts("ops", outdated=True))) == sorted([*lockers, "Lockers are on the second floor."])
    assert [len(fact.sources) for fact in memory.facts("it", outdated=True)] == [1, 1]
    staged, unstaged, _ = own_work(root)
    assert (staged, sorted(unstaged[2:])) == ([], sorted(f"+Typed line {n + 1}." for n in range(saves)))
    assert [len(memory.thread(user)) for user in "ab"] == [6, 6]
    assert_sound(root)
    kept = everything(memory)
    subprocess.run(["rm", "-r", root / ".wikimem"], check=True)
    memory.refresh()
    assert everything(memory) == kept


def test_one_input_given_twice_at_once_is_put_to_the_model_once(with_model, server, tmp_path):
    def word(_):
        time.sleep(0.3)
        text = ["We ship on Thursdays.", "Thursday is release day."][len(server.requests) - 1]
        return {"edits": [{"action": "add", "text": text, "messages": ["m1"], "quote": "thursdays"}]}

    server.distil, chat = word, chat_file(tmp_path, "Ana: we ship on thursdays")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: with_model.ingest(chat), range(2)))
    assert (texts(with_model.facts()), len(server.requests)) == (["We ship on Thursdays."], 1)


def test_two_first_writes_to_one_personal_memory(tmp_path):
    with ThreadPoolExecutor() as pool:
        wikis = list(pool.map(lambda _: new_wiki(tmp_path / "own"), range(4)))
    assert git(wikis[0].root, "log", "--format=%s") == "Start a wikimem wiki\n"


@pytest.fixture
def wiki(root):
    wiki = new_wiki(root)
    add(wiki, TUESDAY)
    return wiki


def once_before(monkeypatch, module, name, action):
    real = getattr(module, name)

    def first(*args, **options):
        monkeypatch.setattr(module, name, real)
        action()
        return real(*args, **options)

    monkeypatch.setattr(module, name, first)


def typed_into(wiki):
    return read(wiki).replace("\n- ", "\nTyped.\n\n- ", 1)


@pytest.mark.parametrize("by_rename", [True, False])
@pytest.mark.parametrize("moment", [(landing, "holding_index"), (placing, "swap")])
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux swaps two files")
def test_a_save_in_the_last_instant_is_kept(wiki, root, monkeypatch, moment, by_rename):
    text = typed_into(wiki)
    once_before(monkeypatch, *moment, lambda: write(root, ".new" if by_rename else PAGE, text).replace(root / PAGE))
    add(wiki, THURSDAY)
    assert (current(wiki), own_work(root)[1][2:]) == ([TUESDAY, THURSDAY], ["+Typed."])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux swaps two files")
def test_a_save_to_the_file_that_was_just_replaced_is_kept(wiki, root, monkeypatch):
    with (root / PAGE).open("ab", buffering=0) as page:
        once_before(monkeypatch, landing, "move_ref", lambda: page.write(b"\nTyped.\n"))
        add(wiki, THURSDAY)
    assert (current(wiki), own_work(root)[1][2:]) == ([TUESDAY, THURSDAY], ["+Typed."])


def test_a_page_that_an_editor_has_emptied_is_waited_for(wiki, root, monkeypatch):
    text = typed_into(wiki).encode()
    with (root / PAGE).open("r+b", buffering=0) as page:
        saving = threading.Timer(0.2, page.write, [text])
        once_before(monkeypatch, landing, "holding_index", lambda: (page.truncate(), saving.start()))
        add(wiki, THURSDAY)
        saving.join()
    assert (current(wiki), own_work(root)[1][2:]) == ([TUESDAY, THURSDAY], ["+Typed."])


@pytest.mark.parametrize(("command", "staged"), [(["add", PAGE], ["+Typed."]), (["commit", "-am", "Mine"], [])])
def test_a_person_who_stages_or_commits_meanwhile_loses_nothing(wiki, root, monkeypatch, command, staged):
    write(root, PAGE, typed_into(wiki))
    once_before(monkeypatch, landing, "holding_index", lambda: git(root, *command))
    add(wiki, THURSDAY)
    assert (current(wiki), own_work(root)[0][2:], own_work(root)[1]) == ([TUESDAY, THURSDAY], staged, [])


def test_a_commit_of_another_file_meanwhile_is_built_upon(wiki, root, monkeypatch):
    once_before(monkeypatch, landing, "holding_index", lambda: git(root, "commit", "--allow-empty", "-m", "Mine"))
    add(wiki, THURSDAY)
    assert git(root, "log", "-2", "--format=%s").split("\n")[1] == "Mine"
    assert (current(wiki), git(root, "status", "--porcelain")) == ([TUESDAY, THURSDAY], "")
