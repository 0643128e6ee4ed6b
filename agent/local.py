"""Local, durable state: threads and pending input. It is not in the index, so deleting that loses none of it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..wiki.errors import WikimemError, explaining_os_errors
from ..wiki.text import one_line

# What takes a file from each format to the next. A new file goes through them all.
_MIGRATIONS = (
    """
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
    CREATE INDEX IF NOT EXISTS turns_to_distil ON turns (user, thread) WHERE destination IS NOT NULL
    """,
    """
    ALTER TABLE turns ADD COLUMN speaker TEXT NOT NULL DEFAULT '';
    ALTER TABLE turns ADD COLUMN citations TEXT NOT NULL DEFAULT '[]';
    ALTER TABLE turns ADD COLUMN position INT NOT NULL DEFAULT 0;
    CREATE TEMP TABLE positions (number INTEGER PRIMARY KEY, position INT);
    INSERT INTO positions SELECT number, row_number() OVER (PARTITION BY user, thread ORDER BY number) FROM turns;
    UPDATE turns SET position = (SELECT position FROM positions WHERE positions.number = turns.number)
    """,
)
FORMAT = len(_MIGRATIONS)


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
                _migrate(db)
            with db:
                yield db
    except sqlite3.DatabaseError as error:
        raise WikimemError(
            f"Cannot use {path}, which holds threads and pending input: {error}. Check the permissions and the free "
            "space. If it is damaged, move it away; no page depends on it."
        ) from error


def check_local_state(folder: Path) -> None:
    """Reads the whole file, which ordinary use does not."""
    with local_state(folder) as db:
        if (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(f"it is damaged ({one_line(verdict)})")


def _migrate(db: sqlite3.Connection) -> None:
    with db:
        db.execute("BEGIN IMMEDIATE")
        # Read again under the lock: another process may have got there first.
        version = db.execute("PRAGMA user_version").fetchone()[0]
        for reached, migration in enumerate(_MIGRATIONS[version:], version + 1):
            for statement in migration.split(";"):
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {reached}")
