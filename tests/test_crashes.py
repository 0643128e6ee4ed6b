"""SIGKILL at each step of each command. The product has no hook for it."""

import os
import shutil
import signal
import sqlite3
from itertools import count

import pytest
from crashing import DONE, KILLED, REFUSED, assert_sound, at_step, die, in_child, killed_at, own_work
from reviews import PAGE, THURSDAY, TUESDAY
from scenes import SCENES, Approve, Index, Ingest, Move, Sync
from support import git, write
from wikis import add, current, edit, new_wiki, read, said

from wikimem import WikimemError
from wikimem.wiki.store import Wiki

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


@pytest.mark.slow
@pytest.mark.parametrize("kind", SCENES)
def test_a_kill_at_every_step(tmp_path, kind):
    scene = kind(tmp_path)
    for step in count(1):
        scene.reset()
        ending = killed_at(step, scene.run)
        print("step", step)
        assert ending in (KILLED, DONE)
        scene.check(acknowledged=ending == DONE)
        if ending == DONE:
            break
    assert step > 2


@pytest.mark.parametrize(
    ("kind", "steps"),
    [
        (Ingest, ["commit-tree", "ctypes", "update-ref"]),
        (Move, ["ctypes"]),
        (Approve, ["index.lock -1", "ops/backups.md"]),
        (Sync, ["ctypes", "push"]),
    ],
)
def test_a_kill_at_the_worst_steps(tmp_path, kind, steps):
    scene = kind(tmp_path)
    for step in steps:
        scene.reset()
        assert killed_at(step, scene.run) == KILLED
        scene.check(acknowledged=False)


@pytest.mark.parametrize("doing", ["Reading pages", "Embedding passages"])
def test_a_kill_while_indexing(tmp_path, doing):
    scene = Index(tmp_path)
    scene.reset()
    connect = sqlite3.connect

    def dying_inside_a_transaction(*args, **options):
        statement = "INSERT INTO passages" if doing == "Reading pages" else "INSERT INTO vectors"
        db = connect(*args, **options)
        db.set_trace_callback(lambda sql: sql.startswith(statement) and db.total_changes > 3 and die())
        return db

    def work():
        sqlite3.connect = dying_inside_a_transaction
        scene.run()

    assert in_child(work) == KILLED
    scene.check(acknowledged=False)


@pytest.fixture
def wiki(root):
    wiki = new_wiki(root)
    add(wiki, TUESDAY)
    return wiki


def add_two(wiki):
    with wiki.writing("chat.jsonl", None) as draft:
        draft.add(THURSDAY, said(THURSDAY, "m7"), "ops/new.md")
        draft.add("Freezes last a week.", said("a week", "m8"), PAGE)


ALL = sorted([TUESDAY, THURSDAY, "Freezes last a week."])


def committed(root):
    return sorted(line[2:].partition(" [^")[0] for line in git(root, "grep", "-h", "^- ", "HEAD").splitlines())


def test_a_kill_at_every_step_of_a_commit_and_then_of_its_recovery(wiki, root, tmp_path):
    shutil.copytree(root, tmp_path / "start")
    for step in count(1):
        shutil.rmtree(root)
        shutil.copytree(tmp_path / "start", root)
        if killed_at(step, lambda: add_two(wiki)) == DONE:
            break
        killed_at(step // 2, lambda: Wiki(root))
        assert sorted(current(Wiki(root))) == committed(root)
        assert committed(root) in ([TUESDAY], ALL)
        assert git(root, "status", "--porcelain") == ""
        assert_sound(root)
    assert step > 15


def test_a_kill_at_every_step_of_init(root):
    for step in count(1):
        shutil.rmtree(root, ignore_errors=True)
        write(root, "mine.md", "Mine.\n")
        if killed_at(step, lambda: new_wiki(root)) == DONE:
            break
        new_wiki(root)
        assert git(root, "log", "--format=%s") == "Start a wikimem wiki\n"
        assert git(root, "status", "--porcelain") == "?? mine.md\n"
        assert_sound(root)
    assert step > 15


@pytest.mark.parametrize("state", ["prepared", "committed"])
@pytest.mark.parametrize("with_wikimem", [True, False])
def test_git_is_killed_while_it_moves_the_branch(wiki, root, state, with_wikimem):
    def work():
        victims = f"{os.getpid()} $PPID" if with_wikimem else "$PPID"
        script = f'#!/bin/sh\nif [ "$1" = {state} ]; then rm "$0"; kill -9 {victims}; fi\n'
        write(root, ".git/hooks/reference-transaction", script).chmod(0o755)
        add_two(wiki)

    ending = in_child(work)
    assert ending == (KILLED if with_wikimem else DONE if state == "committed" else REFUSED)
    assert (root / ".git/refs/heads/main.lock").exists() == (with_wikimem and state == "prepared")
    assert sorted(current(Wiki(root))) == committed(root) == ([TUESDAY] if ending == REFUSED else ALL)
    assert git(root, "status", "--porcelain") == ""
    assert_sound(root)


@pytest.mark.parametrize("lock", ["index.lock", "HEAD.lock", "refs/heads/main.lock"])
def test_a_strangers_lock_is_kept_even_after_a_crash(wiki, root, lock, caplog):
    assert killed_at("update-ref", lambda: add_two(wiki)) == KILLED
    (root / ".git/index.lock").unlink()
    stranger = write(root, f".git/{lock}", "")
    with pytest.raises(WikimemError, match=lock):
        add(wiki, "Never written.")
    assert stranger.exists()
    stranger.unlink()
    assert sorted(current(Wiki(root))) == committed(root) == ALL


@pytest.mark.parametrize("step", ["ops/new.md", "ctypes", "update-ref"])
@pytest.mark.parametrize("then", ["edit", "stage", "commit"])
def test_what_a_person_does_after_the_crash_is_kept(wiki, root, step, then):
    assert killed_at(step, lambda: add_two(wiki)) == KILLED
    (root / ".git/index.lock").unlink()  # as git tells them to
    edit(wiki, f"- {TUESDAY}", f"Typed since.\n\n- {TUESDAY}")
    if then != "edit":
        git(root, "add", PAGE)
    if then == "commit":
        git(root, "commit", "-m", "Mine")
    assert sorted(current(Wiki(root))) == committed(root) == ALL
    assert read(wiki).count("Typed since.") == 1
    typed = [f"--- a/{PAGE}", f"+++ b/{PAGE}", "+Typed since."]
    assert own_work(root) == (typed * (then == "stage"), typed * (then == "edit"), "")
    assert_sound(root)


def test_nothing_is_committed_to_a_branch_that_was_chosen_after_the_crash(wiki, root, caplog):
    assert killed_at("ops/new.md", lambda: add_two(wiki)) == KILLED
    (root / ".git/index.lock").unlink()
    git(root, "switch", "-c", "other")
    assert current(Wiki(root)) == committed(root) == [TUESDAY]
    assert "given up" in caplog.text
    assert_sound(root)


def test_a_process_that_was_open_all_along_finishes_the_write_before_its_own(wiki, root):
    assert killed_at("ctypes", lambda: add_two(wiki)) == KILLED
    add(wiki, "A third.")
    assert sorted(current(wiki)) == committed(root) == sorted([*ALL, "A third."])


@pytest.mark.parametrize("step", ["update-index", "ctypes", "update-ref"])
def test_ctrl_c_leaves_nothing_for_the_next_command(wiki, root, step):
    def work():
        with pytest.raises(KeyboardInterrupt):
            add_two(wiki)

    assert at_step(step, lambda: signal.default_int_handler(signal.SIGINT, None), work) == DONE
    assert committed(root) == ([TUESDAY] if step == "update-index" else ALL)
    assert git(root, "status", "--porcelain") == ""
    assert_sound(root)
