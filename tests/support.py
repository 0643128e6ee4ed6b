"""Small steps that many tests take. Every chat and page in the tests is invented."""

import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-c", "from wikimem.agent.apps.cli import main; main()"]


def git(folder, *args):
    command = ["git", "-C", folder, "-c", "user.name=Pat", "-c", "user.email=pat@example.com", "-c", "core.quotePath=0"]
    return subprocess.run([*command, *args], capture_output=True, check=True).stdout.decode()


def write(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def chat_file(folder, *lines, name="chat.jsonl", day=2):
    """Each line is "Speaker: text", a minute after the last."""
    start = datetime(2026, 3, day, 9, tzinfo=UTC)
    rows = [
        {"id": f"m{n}", "time": (start + timedelta(minutes=n)).isoformat(), "speaker": speaker, "text": text}
        for n, (speaker, _, text) in enumerate((line.partition(": ") for line in lines), 1)
    ]
    return write(folder, name, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))


def texts(items):
    return [item.text for item in items]


def snapshot(root):
    """All that a failed write must leave as it was."""
    pages = {path: path.read_bytes() for path in root.rglob("*.md")}
    return pages, git(root, "rev-parse", "HEAD"), git(root, "status", "--porcelain"), git(root, "ls-files", "--stage")


def everything(memory):
    return sorted((hit.path, hit.first_line, hit.last_line, hit.text) for hit in memory.search("text", limit=1000))
