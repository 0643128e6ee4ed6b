import os
import random
import shutil
import threading
import time
from contextlib import contextmanager
from queue import Queue

import pytest
from support import everything, git, write
from watchdog.events import EventsLostEvent
from watchdog.observers import Observer

from wikimem import Update, WikiMemory
from wikimem.indexer import watcher as watching
from wikimem.indexer.reading import PageReader


@contextmanager
def watched(memory, **options):
    stop, updates = threading.Event(), Queue()
    thread = threading.Thread(target=lambda: [updates.put(update) for update in memory.watch(stop=stop, **options)])
    thread.start()
    try:
        yield updates
    finally:
        stop.set()
        thread.join()


@pytest.fixture(autouse=True)
def events_alone(monkeypatch):
    monkeypatch.setattr(watching, "_RESCAN_SECONDS", 1000)


@pytest.mark.parametrize("poll", [False, True])
def test_the_watcher_follows_saves_moves_and_checkouts(memory, root, tmp_path, poll):
    write(root, "team/a.md", "First text.\n")
    git(root, "add", ".")
    git(root, "commit", "-m", "A")
    with watched(memory, poll=poll) as updates:
        assert updates.get(timeout=120) == Update(("team/a.md",), (), 1)
        write(root, "team/a.md.tmp", "Second text.\n").rename(root / "team/a.md")
        assert updates.get(timeout=60) == Update(("team/a.md",), (), 1)
        (root / "team").rename(tmp_path / "moved-out")
        assert updates.get(timeout=60) == Update((), ("team/a.md",), 0)
        git(root, "checkout", "--", ".")
        while updates.get(timeout=60).embedded == 0:
            pass  # it saw the file before git had filled it
    assert memory.refresh() == Update()
    assert everything(memory) == [("team/a.md", 1, 1, "First text.")]


def disturb(root, outside, chance, commits):
    pages = sorted(root.rglob("*.md"))
    folders = sorted({page.parent for page in pages} - {root})
    name = f"{chance.choice(['', 'a/', 'b/', 'a/깊은/'])}{chance.randrange(6)}.md"
    line = f"{chance.choice(['Tea is at', '회의는', 'Deploys at'])} {chance.randrange(20)}.\n\n"
    match chance.choice(["create", "create", "edit", "edit", "rename", "move", "delete", "commit", "checkout"]):
        case "edit" if pages:
            page = chance.choice(pages)
            write(root, "saving.tmp", line + page.read_text()).rename(page)
        case "rename" if pages:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            chance.choice(pages).rename(root / name)
        case "move" if folders:
            chance.choice(folders).rename(chance.choice([root, root, outside]) / f"moved-{chance.randrange(10**9)}")
        case "delete" if pages:
            chance.choice(pages).unlink()
        case "commit":
            git(root, "add", "--all")
            git(root, "commit", "--allow-empty", "-m", "More")
            commits.append(git(root, "rev-parse", "HEAD").strip())
        case "checkout" if commits:
            git(root, "checkout", "--force", chance.choice(commits))
        case _:
            write(root, name, f"# Page\n\n{line}Shared text.\n")


@pytest.mark.parametrize(("seed", "loses_events"), [(1, False), (2, False), (3, False), (4, True)])
def test_after_random_changes_the_watched_index_equals_a_fresh_build(
    memory, root, tmp_path, monkeypatch, seed, loses_events
):
    chance, commits = random.Random(seed), []
    if loses_events:
        monkeypatch.setattr(watching._Hints, "on_any_event", lambda *_: None)
        monkeypatch.setattr(watching, "_RESCAN_SECONDS", 0.5)

    def results(opened):
        return [opened.search(question, limit=1000) for question in ("When is tea?", "회의 7", "shared page")]

    with watched(memory):
        for step in range(60):
            disturb(root, tmp_path, chance, commits)
            if chance.random() < 0.2:
                time.sleep(0.15)
            if step == 30:
                results(memory)  # from here on, the copies in memory have a past too
        write(root, "last.md", "The last word.\n")
        shutil.copytree(root, tmp_path / "copy", ignore=shutil.ignore_patterns(".*"))
        with WikiMemory.init(tmp_path / "copy") as fresh:
            expected = results(fresh)
        # From here a search cannot catch up by itself, so whatever it finds is the watcher's work.
        catch_up, searching = PageReader.catch_up, threading.current_thread()
        monkeypatch.setattr(
            PageReader,
            "catch_up",
            lambda *given: Update() if threading.current_thread() is searching else catch_up(*given),
        )
        deadline = time.monotonic() + 60
        while results(memory) != expected and time.monotonic() < deadline:
            time.sleep(0.1)
        assert results(memory) == expected
        assert len(expected[0]) > 1


@pytest.mark.parametrize("fault", ["cannot start", "too deep", "dies"])
def test_without_file_events_it_polls(memory, root, monkeypatch, fault):
    class Faulty(Observer):
        def start(self):
            if fault == "cannot start":
                raise OSError(28, os.strerror(28))
            if fault == "too deep":
                raise RecursionError
            super().start()
            for emitter in list(self.emitters):
                emitter.stop()
                emitter.join()

    monkeypatch.setattr(watching, "Observer", Faulty)
    with watched(memory) as updates:
        assert updates.get(timeout=60) == Update()
        write(root, "a.md", "Tea is at four.\n")
        assert updates.get(timeout=60).changed == ("a.md",)


def test_an_overflow_of_events_makes_it_look_again(root):
    hint = threading.Event()
    watching._Hints(root, hint).dispatch(EventsLostEvent(str(root), is_directory=True))
    assert hint.is_set()
