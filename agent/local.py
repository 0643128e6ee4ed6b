"""Local, durable state: threads and pending input. It is not in the index, so deleting that loses none of it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..wiki.errors import WikimemError, explaining_os_errors

FORMAT = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS seen (key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS pending (key TEXT PRIMARY KEY, job TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS threads (
    user TEXT, name TEXT, summary TEXT NOT NULL, summarised INT NOT NULL, PRIMARY KEY (user, name)
);
CREATE TABLE IF NOT EXISTS turns (
    number INTEGER PRIMARY KEY AUTOINCREMENT, user TEXT NOT NULL, thread TEXT NOT NULL, time TEXT NOT NULL,
    said TEXT NOT NULL, reply TEXT NOT NULL, destination TEXT, team TEXT
);
CREATE INDEX IF NOT EXISTS turns_by_thread ON turns (user, thread, number);
CREATE INDEX IF NOT EXISTS turns_to_distil ON turns (user, thread) WHERE destination IS NOT NULL;
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@contextmanager
def local_state(folder: Path) -> Iterator[sqlite3.Connection]:
    """One transaction, on a connection of its own so that any thread may call."""
    path = folder / "local.sqlite"
    with explaining_os_errors(f"create {folder}"):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=60)) as db:
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT:
                raise WikimemError(f"{path} has format {version}, and this wikimem reads up to {FORMAT}. Upgrade it.")
            if version < FORMAT:
                db.executescript(_SCHEMA)
            with db:
                yield db
    except sqlite3.DatabaseError as error:
        raise WikimemError(
            f"Cannot use {path}, which holds threads and pending input: {error}. Check the permissions and the free "
            "space. If it is damaged, move it away; no page depends on it."
        ) from error
