"""The index on disk: pages, passages, their keywords (FTS5) and their vectors, in one SQLite file."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..wiki.text import digest, is_korean
from .embedder import Embedded, Vectors
from .hit import Hit
from .metadata import Metadata
from .passages import Passage
from .terms import index_terms

# Vectors are keyed by their text, so a passage that moves, or whose neighbour changes, is not embedded again.
# No id is used twice, and a changed page gets new ones, so the copies in memory catch up by id.
SCHEMA = """
CREATE TABLE IF NOT EXISTS pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, stamp TEXT, digest TEXT, problem TEXT, tags TEXT
);
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, page INT, key TEXT, terms INT, day INT, began INT, ended INT, korean INT,
    fact TEXT, speaker TEXT, time TEXT, first_line INT, last_line INT, headings TEXT, text TEXT
);
CREATE INDEX IF NOT EXISTS passages_by_page ON passages (page);
CREATE INDEX IF NOT EXISTS passages_by_key ON passages (key);
CREATE TABLE IF NOT EXISTS doubts (doubted TEXT, passage INT, PRIMARY KEY (passage, doubted)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS waiting (key TEXT PRIMARY KEY, text TEXT);
CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, vector BLOB, words BLOB);
CREATE VIRTUAL TABLE IF NOT EXISTS keywords USING fts5 (terms, tokenize = "ascii tokenchars '+#'");
CREATE VIRTUAL TABLE IF NOT EXISTS occurrences USING fts5vocab (keywords, instance);
"""
_STRAYS = """
SELECT 1 FROM passages WHERE page NOT IN (SELECT id FROM pages)
UNION ALL SELECT 1 FROM passages WHERE key NOT IN (SELECT key FROM vectors) AND key NOT IN (SELECT key FROM waiting)
UNION ALL SELECT 1 FROM occurrences WHERE doc NOT IN (SELECT id FROM passages)
UNION ALL SELECT 1 WHERE (SELECT count(DISTINCT length(vector)) FROM vectors) > 1
"""
_AMONG = "IN (SELECT value FROM json_each(?))"
_ROWS_AT_ONCE = 4096

Ids = NDArray[np.int64]


class DamagedError(Exception):
    """The file holds what wikimem never wrote."""


@dataclass(frozen=True)
class Entry:
    """A page as it was read."""

    path: str
    stamp: str
    digest: str
    problem: str | None
    metadata: Metadata
    passages: list[Passage]


class Catalog:
    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
        self._released: set[str] = set()
        try:
            self._db.executescript(
                "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "PRAGMA cache_size = -32000;" + SCHEMA
            )
        except sqlite3.Error:
            self._db.close()
            raise

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self, *, writing: bool = True) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        with self._db:
            yield
            # Only now, since the text may have come back on another page.
            while self._released:
                key = self._released.pop()
                if not self._db.execute("SELECT 1 FROM passages WHERE key = ?", (key,)).fetchone():
                    self._db.execute("DELETE FROM vectors WHERE key = ?", (key,))
                    self._db.execute("DELETE FROM waiting WHERE key = ?", (key,))

    def verify(self) -> None:
        """Read it all. SQLite checks its own structure, and not the values in it."""
        try:
            with self.transaction(writing=False):
                if (verdict := self._db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                    raise DamagedError(verdict)
                self._db.execute("SELECT * FROM pages").fetchall()
                for time, headings, *_ in self._db.execute("SELECT time, headings, text, fact, speaker FROM passages"):
                    datetime.fromisoformat(time or "2000-01-01"), json.loads(headings)
                if self._db.execute(_STRAYS).fetchone():
                    raise DamagedError("its tables do not agree")
        except (ValueError, TypeError) as error:
            raise DamagedError(error) from error

    def version(self) -> tuple[int, int]:
        """Changes whenever this or another process writes."""
        return self._db.execute("PRAGMA data_version").fetchone()[0], self._db.total_changes

    def stamps(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT path, stamp FROM pages"))

    def digest_of(self, path: str) -> str | None:
        return next((row[0] for row in self._db.execute("SELECT digest FROM pages WHERE path = ?", (path,))), None)

    def problems(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT path, problem FROM pages WHERE problem IS NOT NULL"))

    def passage_count(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM passages WHERE NOT ended").fetchone()[0])

    def is_empty(self) -> bool:
        return not self._db.execute("SELECT 1 FROM passages LIMIT 1").fetchone()

    def put_stamp(self, path: str, stamp: str) -> None:
        self._db.execute("UPDATE pages SET stamp = ? WHERE path = ? AND stamp != ?", (stamp, path, stamp))

    def put_page(self, entry: Entry) -> None:
        self.remove_page(entry.path)
        about = (entry.path, entry.stamp, entry.digest, entry.problem, "\n".join(entry.metadata.tags))
        page = self._db.execute("INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?)", about).lastrowid
        for number, passage in enumerate(entry.passages):
            key, terms = digest(passage.embedded), index_terms(passage.text)
            days = (passage.time or entry.metadata.day, passage.first_said or entry.metadata.day, passage.ended)
            row = (
                *(page, key, len(terms), *(day.toordinal() if day else 0 for day in days), is_korean(passage.text)),
                *(passage.fact, passage.speaker, passage.time.isoformat() if passage.time else None),
                *(passage.first_line, passage.last_line, json.dumps(passage.headings), passage.text),
            )
            row_id = self._db.execute(f"INSERT INTO passages VALUES (NULL{', ?' * len(row)})", row).lastrowid
            self._db.executemany("INSERT OR IGNORE INTO doubts VALUES (?, ?)", ((d, row_id) for d in passage.doubts))
            # A page's other names lead to its start, and from there lift the rest of the page.
            terms += index_terms(" ".join([*passage.headings, "" if number else entry.metadata.names]))
            self._db.execute("INSERT INTO keywords (rowid, terms) VALUES (?, ?)", (row_id, " ".join(terms)))
            self._db.execute(
                "INSERT OR IGNORE INTO waiting SELECT ?, ? WHERE NOT EXISTS (SELECT 1 FROM vectors WHERE key = ?)",
                (key, passage.embedded, key),
            )

    def remove_page(self, path: str) -> None:
        on_page = "FROM passages WHERE page = (SELECT id FROM pages WHERE path = ?)"
        self._released.update(key for (key,) in self._db.execute(f"SELECT key {on_page}", (path,)))
        self._db.execute(f"DELETE FROM keywords WHERE rowid IN (SELECT id {on_page})", (path,))
        self._db.execute(f"DELETE FROM doubts WHERE passage IN (SELECT id {on_page})", (path,))
        self._db.execute(f"DELETE {on_page}", (path,))
        self._db.execute("DELETE FROM pages WHERE path = ?", (path,))

    def waiting_count(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM waiting").fetchone()[0])

    def waiting(self, limit: int) -> list[str]:
        """Texts that have no vector yet, the latest read first: an edit does not queue behind a first build."""
        rows = self._db.execute("SELECT key, text FROM waiting ORDER BY rowid DESC LIMIT ?", (limit,)).fetchall()
        if any(key != digest(text) for key, text in rows):  # it would wait for ever
            raise DamagedError("a text is not under its key")
        return [text for _, text in rows]

    def waiting_among(self, ids: Ids) -> list[str]:
        query = f"SELECT w.text FROM passages JOIN waiting w USING (key) WHERE id {_AMONG}"
        return [text for (text,) in self._db.execute(query, _listed(ids))]

    def put_vectors(self, embedded: Mapping[str, Embedded]) -> None:
        for text, each in embedded.items():
            key, vector = digest(text), each.vector.astype(np.float16).tobytes()
            if self._db.execute("DELETE FROM waiting WHERE key = ?", (key,)).rowcount:
                self._db.execute("INSERT INTO vectors VALUES (NULL, ?, ?, ?)", (key, vector, each.words))

    def dimension(self) -> int | None:
        return next((size // 2 for (size,) in self._db.execute("SELECT length(vector) FROM vectors LIMIT 1")), None)

    def vectors_of_texts(self, texts: Collection[str]) -> dict[str, Vectors]:
        keys = {digest(text): text for text in texts}
        rows = self._db.execute(f"SELECT key, vector FROM vectors WHERE key {_AMONG}", (json.dumps([*keys]),))
        return {keys[key]: np.frombuffer(vector, np.float16).astype(np.float32) for key, vector in rows}

    def last_ids(self) -> tuple[int, int]:
        """The last passage's and the last vector's."""
        last = dict(self._db.execute("SELECT name, seq FROM sqlite_sequence"))
        return last.get("passages", 0), last.get("vectors", 0)

    def vectors_after(self, last_ids: tuple[int, int]) -> Iterator[tuple[Ids, Vectors]]:
        """Of new passages, and of older ones that have got theirs since."""
        cursor = self._db.execute(
            """SELECT p.id, vector FROM passages p CROSS JOIN vectors USING (key) WHERE p.id > :passage UNION ALL
               SELECT p.id, vector FROM vectors v CROSS JOIN passages p USING (key)
               WHERE :passage AND v.id > :vector AND p.id <= :passage""",
            dict(zip(("passage", "vector"), last_ids, strict=True)),
        )
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            ids, blobs = zip(*rows, strict=True)
            yield np.array(ids), np.frombuffer(b"".join(blobs), np.float16).reshape(len(ids), -1).astype(np.float32)

    def words_of(self, ids: Ids) -> dict[int, bytes]:
        query = f"SELECT p.id, words FROM passages p JOIN vectors USING (key) WHERE p.id {_AMONG}"
        return dict(self._db.execute(query, _listed(ids)))

    def pages(self) -> list[tuple[int, str, str]]:
        """Id, path and tags, in the order of the ids."""
        return self._db.execute("SELECT id, path, tags FROM pages ORDER BY id").fetchall()

    def outline_after(self, last_id: int) -> Ids:
        """A row for each passage, with what a `Layout` needs. A day that is not known is 0."""
        columns = "id, page, terms, day, began, ended, korean, fact IS NOT NULL"
        rows = self._db.execute(f"SELECT {columns} FROM passages WHERE id > ? ORDER BY id", (last_id,)).fetchall()
        return np.array(rows, dtype=np.int64).reshape(-1, 8)

    def doubting(self, doubted: str) -> Ids:
        """The facts that are marked as conflicting with a fact or a page."""
        rows = self._db.execute("SELECT passage FROM doubts WHERE doubted = ?", (doubted,))
        return np.array([id_ for (id_,) in rows], dtype=np.int64)

    def ids_on(self, path: str) -> Ids:
        query = "SELECT p.id FROM passages p JOIN pages ON pages.id = page WHERE path = ? AND NOT ended ORDER BY p.id"
        return np.array([id_ for (id_,) in self._db.execute(query, (path,))], dtype=np.int64)

    def occurrences(self, term: str) -> Ids:
        """A passage's id for each time that it holds the term. The term is a value here, never query syntax."""
        listed = self._db.execute("SELECT group_concat(doc) FROM occurrences WHERE term = ?", (term,)).fetchone()[0]
        return np.fromstring(listed, dtype=np.int64, sep=",") if listed else np.empty(0, np.int64)

    def hits(self, ids: Ids, scores: Sequence[float], fits: Sequence[float], *, provisional: bool) -> list[Hit]:
        if not np.isfinite([*scores, *fits]).all():
            raise DamagedError("a vector holds what is no number")
        query = f"""SELECT p.id, path, text, first_line, last_line, headings, fact, speaker, time
                    FROM passages p JOIN pages ON pages.id = page WHERE p.id {_AMONG}"""
        rows = {id_: row for id_, *row in self._db.execute(query, _listed(ids))}
        hits = []
        for id_, score, fit in zip(ids.tolist(), scores, fits, strict=True):
            path, text, first, last, headings, fact, speaker, time = rows[id_]
            said = datetime.fromisoformat(time) if time else None
            trail = tuple(json.loads(headings))
            hits.append(Hit(path, text, first, last, score, trail, fact, speaker, said, False, fit, provisional))
        return hits


def _listed(ids: Ids) -> tuple[str]:
    return (json.dumps(ids.tolist()),)
