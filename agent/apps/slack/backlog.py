"""What Slack has been told we received: tasks with their unsent replies, and threads that are yet to go quiet."""

import json
import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter

from ....wiki.errors import WikimemError, explaining_os_errors
from ...sources.message import Message

FORMAT = 1
CONTEXT_SECONDS = 7 * 86400  # how long a distilled message stays, to explain a late reply to it
_KEPT_SECONDS = 30 * 86400  # editing a mention sends it again, so its key must outlast Slack's own retries
_SCHEMA = f"""
BEGIN IMMEDIATE;
-- A task with no `due` waits for a button. One with no `body` is done, and its key keeps a repeat out.
CREATE TABLE IF NOT EXISTS tasks (
    key TEXT PRIMARY KEY, kind TEXT NOT NULL, lane TEXT NOT NULL, body TEXT, added REAL NOT NULL, due REAL,
    failures INT NOT NULL DEFAULT 0, replies TEXT
);
CREATE INDEX IF NOT EXISTS tasks_due ON tasks (due) WHERE due IS NOT NULL;
-- A message with no `post` was deleted. Once it is distilled, `team` is set and `post` is the Message as read.
CREATE TABLE IF NOT EXISTS heard (
    channel TEXT, ts TEXT, thread TEXT NOT NULL, version REAL NOT NULL, post TEXT, added REAL NOT NULL, team TEXT,
    PRIMARY KEY (channel, ts)
);
CREATE INDEX IF NOT EXISTS heard_by_thread ON heard (channel, thread);
PRAGMA user_version = {FORMAT};
COMMIT;
"""

_MESSAGE = TypeAdapter(Message)

Json = dict[str, Any]
Kind = Literal["message", "reaction", "click", "quiet", "told"]


@dataclass(frozen=True)
class Task:
    key: str
    kind: Kind
    lane: str  # the tasks of one lane run one at a time, in order
    body: Json  # has `channel` and `ts`, and `user` where a person waits
    failures: int = 0
    replies: Sequence[Json] | None = None  # those left to send, once the work is done


def thread_of(post: Json) -> str:
    return str(post.get("thread_ts") or post["ts"])


class Backlog:
    def __init__(self, folder: Path, clock: Callable[[], float] = time.time) -> None:
        self.path, self.clock = folder / "slack.sqlite", clock
        self.changed = threading.Event()
        self._lock = threading.Lock()  # SQLite's own waits by sleeping, which in a burst would hold up acknowledgements
        with explaining_os_errors(f"create {self.path}"):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
        with self._transaction() as db:
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT:
                raise WikimemError(
                    f"{self.path} has format {version}, and this wikimem reads up to {FORMAT}. Upgrade wikimem."
                )
            if version < FORMAT:
                db.executescript(_SCHEMA)

    def add(self, task: Task, *, held: bool = False) -> None:
        """A key that is known is ignored. A task that is `held` waits for `release`."""
        with self._transaction() as db:
            self._add(db, task, None if held else self.clock())
        self.changed.set()

    def release(self, key: str) -> None:
        with self._transaction() as db:
            db.execute("UPDATE tasks SET due = ? WHERE key = ? AND body NOT NULL AND due IS NULL", (self.clock(), key))

    def held(self, key: str) -> Json | None:
        with self._transaction() as db:
            row = db.execute("SELECT body FROM tasks WHERE key = ? AND due IS NULL", (key,)).fetchone()
        return json.loads(row[0]) if row and row[0] else None

    def next(self, busy_lanes: Collection[str]) -> Task | None:
        """What a person waits for comes first. Quiet messages follow in the order they were said, not received."""
        query = """SELECT key, kind, lane, body, failures, replies FROM tasks
                   WHERE due <= ? AND lane NOT IN (SELECT value FROM json_each(?))
                   ORDER BY CASE kind WHEN 'quiet' THEN key END, due, rowid LIMIT 1"""
        with self._transaction() as db:
            if not (row := db.execute(query, (self.clock(), json.dumps([*busy_lanes]))).fetchone()):
                return None
        key, kind, lane, body, failures, replies = row
        return Task(key, kind, lane, json.loads(body), failures, replies and json.loads(replies))

    def leave(self, task: Task, replies: Sequence[Json]) -> None:
        """The work is done, and these are left to send. With none, only the key stays."""
        with self._transaction() as db:
            if replies:
                db.execute("UPDATE tasks SET replies = ? WHERE key = ?", (json.dumps(replies), task.key))
            else:
                db.execute("UPDATE tasks SET body = NULL, replies = NULL, due = NULL WHERE key = ?", (task.key,))

    def postpone(self, task: Task, seconds: float) -> None:
        with self._transaction() as db:
            due = self.clock() + seconds
            db.execute("UPDATE tasks SET due = ?, failures = failures + 1 WHERE key = ?", (due, task.key))

    def hear(self, channel: str, post: Json, quiet: float) -> None:
        """Keep a message or its edit, and look at its thread again in `quiet` seconds. Events come in any order."""
        ts, thread, now = post["ts"], thread_of(post), self.clock()
        version = float(post.get("edited", {}).get("ts") or ts)
        query = """INSERT INTO heard VALUES (?, ?, ?, ?, ?, ?, NULL) ON CONFLICT DO UPDATE
                   SET version = excluded.version, post = excluded.post, added = excluded.added
                   WHERE excluded.version > version AND post NOT NULL AND team IS NULL"""
        with self._transaction() as db:
            if db.execute(query, (channel, ts, thread, version, json.dumps(post), now)).rowcount:
                body = {"channel": channel, "ts": thread, "heard": now}
                self._add(db, Task(f"quiet:{channel}:{ts}:{version}", "quiet", channel, body), now + quiet)

    def unhear(self, channel: str, ts: str) -> None:
        with self._transaction() as db:
            query = "INSERT INTO heard VALUES (?, ?, '', 0, NULL, ?, NULL) ON CONFLICT DO UPDATE SET post = NULL"
            db.execute(query, (channel, ts, self.clock()))

    def undistilled(self, channel: str, thread: str, quiet_since: float) -> list[Json]:
        """The thread's waiting messages; none if it has gone on since."""
        query = "SELECT post, added FROM heard WHERE channel = ? AND thread = ? AND team IS NULL ORDER BY ts"
        with self._transaction() as db:
            rows = db.execute(query, (channel, thread)).fetchall()
        is_quiet = all(added <= quiet_since for _, added in rows)
        return [json.loads(post) for post, _ in rows if post and is_quiet]

    def context(self, channel: str, thread: str, team: str, most: int) -> dict[str, Message]:
        """What was distilled before, in the thread and in the channel above it: "30 days" needs its question."""
        query = """SELECT ts, post FROM heard WHERE channel = :channel AND team = :team AND post NOT NULL
                   AND (thread = :thread OR (ts = thread AND ts < :thread)) ORDER BY ts DESC LIMIT :most"""
        with self._transaction() as db:
            rows = db.execute(query, {"channel": channel, "team": team, "thread": thread, "most": most}).fetchall()
        return {ts: _MESSAGE.validate_json(post) for ts, post in reversed(rows)}

    def mark_distilled(self, channel: str, read: Mapping[str, Message | None], team: str) -> None:
        """Each is kept as it was read: after a change of name it would count as new, and bring an undone fact back."""
        rows = [(team, each and _MESSAGE.dump_json(each).decode(), channel, ts) for ts, each in read.items()]
        with self._transaction() as db:
            db.executemany("UPDATE heard SET team = ?, post = ? WHERE channel = ? AND ts = ? AND post NOT NULL", rows)

    def clear_old(self) -> None:
        """Nothing that is still to be done is ever dropped."""
        now = self.clock()
        with self._transaction() as db:
            db.execute("DELETE FROM tasks WHERE due IS NULL AND added < ?", (now - _KEPT_SECONDS,))
            db.execute(
                "DELETE FROM heard WHERE (team NOT NULL OR post IS NULL) AND added < ?", (now - CONTEXT_SECONDS,)
            )

    def _add(self, db: sqlite3.Connection, task: Task, due: float | None) -> None:
        row = task.key, task.kind, task.lane, json.dumps(task.body), self.clock(), due
        db.execute("INSERT OR IGNORE INTO tasks (key, kind, lane, body, added, due) VALUES (?, ?, ?, ?, ?, ?)", row)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, closing(sqlite3.connect(self.path, timeout=60)) as db:
                db.execute("PRAGMA secure_delete = ON")  # messages wait here as they were sent, secrets included
                with db:
                    yield db
        except sqlite3.DatabaseError as error:
            raise WikimemError(
                f"Cannot use {self.path}, which holds Slack's unfinished work: {error}. Check the permissions and "
                "the free space. If it is damaged, move it away; no page depends on it."
            ) from error
