"""A full disk, and an index that is damaged or deleted, also under a process that has it open."""

import os
import random
import resource
import shutil
import subprocess
from contextlib import suppress

import pytest
from chat_server import Reply
from crashing import DONE, REFUSED, at_step, in_child
from scenes import Approve, Index, Ingest, Remember, Sync
from support import chat_file, everything, write

from wikimem import WikimemError, WikiMemory


def overwrite(path, at, data):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(data)


def beside(file, suffix):
    return file.with_name(file.name + suffix)


HARMS = {
    "header": lambda file: overwrite(file, 0, b"\xff" * 100),
    "says read-only": lambda file: overwrite(file, 18, b"\x09"),
    "says another format": lambda file: overwrite(file, 47, b"\x09"),
    "middle": lambda file: overwrite(file, file.stat().st_size // 3, b"\xa5" * (file.stat().st_size // 3)),
    "cut": lambda file: os.truncate(file, file.stat().st_size // 2 + 7),
    "emptied": lambda file: os.truncate(file, 0),
    "text": lambda file: overwrite(file, 0, file.read_bytes().replace(b"Paragraph", b"Par\xff\xffraph")),
    "values": lambda file: overwrite(file, 0, file.read_bytes().replace(b'["A"]', b'{"A"]')),
    "log": lambda file: write(file.parent, f"{file.name}-wal", b"\xa5" * 50_000),
    "log cut": lambda file: write(file.parent, f"{file.name}-wal", b""),
    "log deleted": lambda file: beside(file, "-wal").unlink(missing_ok=True),
    "file deleted": lambda file: file.unlink(),
    "folder deleted": lambda file: shutil.rmtree(file.parent),
}


@pytest.mark.parametrize("is_open", [False, True])
def test_a_damaged_index_is_rebuilt_and_costs_no_thread_or_input(root, server, tmp_path, is_open):
    paragraphs = [f"Paragraph {n}." for n in range(40)]
    write(root, "a.md", "# A\n\n" + "\n\n".join(paragraphs))
    server.distil = Reply("Oops", status=500)
    with WikiMemory.init(root, model="stand-in") as memory:
        memory.ask("My desk is by the window.", thread="t")
        with pytest.raises(WikimemError):
            memory.ingest(chat_file(tmp_path, "Ana: Deploys go out on Thursdays."))
    for name, harm in HARMS.items():
        shutil.rmtree(root / ".wikimem")
        with WikiMemory(root) as memory:
            memory.refresh()
        with WikiMemory(root) as memory:
            if is_open:
                write(root, "b.md", "Goes into the log.")
                everything(memory)
            # From another process: closing a file here would drop the locks that SQLite holds on it.
            assert in_child(lambda harm=harm: harm(next(root.glob(".wikimem/*.sqlite")))) == DONE
            write(root, "b.md", name)
            assert sorted(text for *_, text in everything(memory)) == sorted([*paragraphs, name]), name
            assert (memory.status().pending, len(memory.thread("t"))) == (("chat.jsonl: 1 message",), 1)
        with WikiMemory(root) as memory:
            assert sorted(text for *_, text in everything(memory)) == sorted([*paragraphs, name]), name


@pytest.mark.parametrize("rounds", [40, pytest.param(1000, marks=pytest.mark.slow)])
def test_no_stray_bytes_in_the_index_make_a_command_fail(root, rounds):
    write(root, "a.md", "---\ntags: [x]\n---\n# A\n\n" + "\n\n".join(f"Paragraph {n}." for n in range(12)))
    with WikiMemory.init(root) as memory:
        memory.remember("Deploys go out on Thursdays.")
        memory.refresh()
    file, chance = next(root.glob(".wikimem/*.sqlite")), random.Random(1)
    sound = file.read_bytes()
    used = [at for at, byte in enumerate(sound) if byte and sound[at - at % 16384 :][:16384].count(0) > 8000]
    for _ in range(rounds):
        file.write_bytes(sound)
        overwrite(file, chance.choice(used), chance.randbytes(chance.choice([1, 4, 40])))
        with WikiMemory(root) as memory:
            memory.refresh()
            assert memory.search("paragraph deploys", tags=chance.choice([None, "x"])) is not None
            assert memory.status().pages == 2


def test_an_error_of_the_callers_does_not_cost_the_index(memory, root):
    write(root, "a.md", "One.\n")
    memory.refresh()
    write(root, "b.md", "Two.\n")
    with pytest.raises(KeyError):
        memory.as_user(None, progress=lambda *_: {}[0]).refresh()
    assert memory.refresh().changed == ("b.md",)


@pytest.fixture
def small_disk(tmp_path):
    (place := tmp_path / "disk").mkdir()
    mounting = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", place]
    if not shutil.which("mount") or subprocess.run(mounting, capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield place
    subprocess.run(["umount", "--lazy", place], check=True)


def fill(place):
    with (place / "filler").open("wb", buffering=0) as filler, suppress(OSError):
        while True:
            filler.write(bytes(65536))


def run_out_of_space(scene, step):
    scene.reset()
    ending = at_step(step, lambda: fill(scene.place), scene.run)
    if was_filled := (scene.place / "filler").exists():
        (scene.place / "filler").unlink()
    print("step", step)
    assert ending in (DONE, REFUSED)
    scene.check(acknowledged=ending == DONE)
    return was_filled, ending


@pytest.mark.slow
@pytest.mark.parametrize("kind", [Remember, Ingest, Approve, Sync, Index])
def test_the_disk_fills_at_every_step(tmp_path, small_disk, kind):
    scene, endings = kind(tmp_path, small_disk), []
    while (result := run_out_of_space(scene, len(endings) + 1))[0]:
        endings.append(result[1])
    assert REFUSED in endings


def test_the_disk_fills_at_the_worst_steps(tmp_path, small_disk):
    scene = Ingest(tmp_path, small_disk)
    for step in (1, "journal.json", "update-ref"):
        assert run_out_of_space(scene, step)[0]


def test_a_limit_on_file_size_stops_a_write_cleanly(tmp_path):
    """As a full disk does, and any user may set one."""
    scene = Remember(tmp_path)
    for step, size in ((1, 0), ("commit-tree", 200), ("update-index", 900), ("update-ref", 60)):
        scene.reset()
        assert at_step(step, lambda s=size: resource.setrlimit(resource.RLIMIT_FSIZE, (s, s)), scene.run) == REFUSED
        scene.check(acknowledged=False)
