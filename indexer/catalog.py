"""The index on disk: pages, passages, their keywords (FTS5) and their vectors, in one SQLite file."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import numpy as np

from ..wiki.names import team_of
from ..wiki.text import digest
from .embedder import Vectors
from .hit import Hit
from .passages import Passage
from .terms import index_terms

# Vectors are keyed by their text, so a passage that moves, or whose neighbour changes, is not embedded again.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS pages (path TEXT PRIMARY KEY, stamp TEXT, digest TEXT, problem TEXT);
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT, team TEXT, key TEXT, embedded TEXT,
    text TEXT, first_line INT, last_line INT, headings TEXT, fact TEXT, speaker TEXT, time TEXT
);
CREATE INDEX IF NOT EXISTS passages_by_path ON passages (path);
CREATE INDEX IF NOT EXISTS passages_by_team ON passages (team);
CREATE INDEX IF NOT EXISTS passages_by_key ON passages (key);
CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB);
CREATE VIRTUAL TABLE IF NOT EXISTS keywords USING fts5 (headings, text, tokenize = "ascii tokenchars '+#'");
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab (keywords, row);
"""
_AMONG = "IN (SELECT value FROM json_each(?))"


class Catalog:
    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
        try:
            self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;" + _SCHEMA)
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

    def version(self) -> tuple[int, int]:
        """Changes whenever this or another process writes."""
        return self._db.execute("PRAGMA data_version").fetchone()[0], self._db.total_changes

    def pages(self) -> dict[str, tuple[str, str]]:
        return {row[0]: row[1:] for row in self._db.execute("SELECT path, stamp, digest FROM pages")}

    def problems(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT path, problem FROM pages WHERE problem IS NOT NULL"))

    def passage_count(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM passages").fetchone()[0])

    def put_stamp(self, path: str, stamp: str) -> None:
        self._db.execute("UPDATE pages SET stamp = ? WHERE path = ?", (stamp, path))

    def put_page(self, path: str, stamp: str, content: str, problem: str | None, passages: list[Passage]) -> None:
        self.remove_page(path)
        self._db.execute("INSERT INTO pages VALUES (?, ?, ?, ?)", (path, stamp, content, problem))
        for passage in passages:
            row = (
                *(path, team_of(path), digest(passage.embedded), passage.embedded),
                *(passage.text, passage.first_line, passage.last_line, json.dumps(passage.headings)),
                *(passage.fact, passage.speaker, passage.time.isoformat() if passage.time else None),
            )
            row_id = self._db.execute(f"INSERT INTO passages VALUES (NULL{', ?' * len(row)})", row).lastrowid
            terms = [" ".join(index_terms(text)) for text in (" ".join(passage.headings), passage.text)]
            self._db.execute("INSERT INTO keywords (rowid, headings, text) VALUES (?, ?, ?)", (row_id, *terms))

    def remove_page(self, path: str) -> None:
        self._db.execute("DELETE FROM keywords WHERE rowid IN (SELECT id FROM passages WHERE path = ?)", (path,))
        self._db.execute("DELETE FROM passages WHERE path = ?", (path,))
        self._db.execute("DELETE FROM pages WHERE path = ?", (path,))

    def drop_unused_vectors(self) -> None:
        self._db.execute("DELETE FROM vectors WHERE key NOT IN (SELECT key FROM passages)")

    def unembedded(self) -> list[str]:
        """By length, so that a batch wastes little on padding; longest first, so that time left is not understated."""
        query = "SELECT DISTINCT embedded FROM passages WHERE key NOT IN (SELECT key FROM vectors)"
        return sorted((text for (text,) in self._db.execute(query)), key=len, reverse=True)

    def put_vectors(self, vectors: Mapping[str, Vectors]) -> None:
        rows = ((digest(text), vector.tobytes()) for text, vector in vectors.items())
        self._db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    def vectors_of_texts(self, texts: Collection[str]) -> dict[str, Vectors]:
        keys = {digest(text): text for text in texts}
        rows = self._db.execute(f"SELECT key, vector FROM vectors WHERE key {_AMONG}", (json.dumps([*keys]),))
        return {keys[key]: np.frombuffer(vector, np.float32) for key, vector in rows}

    def vectors_of_ids(self, ids: Collection[int]) -> dict[int, Vectors]:
        query = f"SELECT id, vector FROM passages JOIN vectors USING (key) WHERE id {_AMONG}"
        return {id_: np.frombuffer(vector, np.float32) for id_, vector in self._db.execute(query, [json.dumps([*ids])])}

    def ids(self, teams: Collection[str] | None = None) -> set[int]:
        scope, values = _scope(teams)
        return {id_ for (id_,) in self._db.execute(f"SELECT id FROM passages WHERE {scope}", values)}

    def keyword_scores(self, terms: Sequence[str], teams: Collection[str] | None, limit: int) -> dict[int, float]:
        """BM25 of the best passages that hold any of the terms."""
        if not terms:
            return {}
        scope, values = _scope(teams)
        query = f"""SELECT id, -bm25(keywords) AS score FROM keywords JOIN passages ON id = keywords.rowid
                    WHERE keywords MATCH ? AND {scope} ORDER BY score DESC, path, first_line LIMIT ?"""
        # Quoted, "AND" and "a:b" are words and not syntax. A term never holds a quotation mark.
        return dict(self._db.execute(query, (" OR ".join(f'"{term}"' for term in terms), *values, limit)))

    def frequencies(self, terms: Sequence[str]) -> dict[str, int]:
        """How many passages hold each term."""
        query = "SELECT doc FROM vocabulary WHERE term = ?"
        return {term: (self._db.execute(query, (term,)).fetchone() or [0])[0] for term in terms}

    def hits(self, ids: Collection[int]) -> dict[int, tuple[Hit, set[str]]]:
        """Each passage as a hit with no score yet, and its terms."""
        query = f"""SELECT id, path, p.text, first_line, last_line, p.headings, fact, speaker, time,
                           k.headings || ' ' || k.text
                    FROM passages p JOIN keywords k ON k.rowid = id WHERE id {_AMONG}"""
        hits = {}
        for id_, *place, headings, fact, speaker, time, terms in self._db.execute(query, (json.dumps([*ids]),)):
            path, text, first, last = place
            said = datetime.fromisoformat(time) if time else None
            hit = Hit(path, text, first, last, 0.0, tuple(json.loads(headings)), fact, speaker, said)
            hits[id_] = (hit, set(terms.split()))
        return hits


def _scope(teams: Collection[str] | None) -> tuple[str, tuple[str, ...]]:
    return ("1", ()) if teams is None else (f"team {_AMONG}", (json.dumps([*teams]),))
