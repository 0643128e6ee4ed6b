"""Threads that survive a restart. Every turn is kept; only what a model is given is trimmed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter

from ...indexer.hit import Hit
from ...wiki.access import is_shown
from ...wiki.errors import WikimemError
from ...wiki.text import shorten, tidy
from ..local import local_state
from ..tokens import MESSAGE_OVERHEAD, ChatMessage
from .marks import renumber

Destination = Literal["wiki", "personal"]

_HITS = TypeAdapter(list[Hit])
_COLUMNS = "said, reply, time, destination, team, number, speaker"
_LONGEST_TOKEN = 12  # characters, on average, with room to spare


@dataclass(frozen=True)
class Turn:
    """What the person said together with the reply, so that trimming can never part the two."""

    said: str
    reply: str  # empty where the answer failed
    time: datetime
    # Where it is yet to be distilled to. Fixed when it is said: a later `--learn` must not publish earlier turns.
    destination: Destination | None = None
    team: str | None = None
    number: int = 0
    speaker: str = ""  # in a channel, where there are several
    given: tuple[ChatMessage, ...] = ()  # to send in its place: a caller's own messages, or the turn clipped

    def attributed(self, words: str) -> str:
        return attributed(self.speaker, words)


@dataclass(frozen=True)
class Thread:
    summary: str = ""
    turns: tuple[Turn, ...] = ()  # the latest
    length: int = 0  # in turns, from the first
    summarised: int = 0  # the number of the last turn that the summary covers


@dataclass(frozen=True)
class ThreadInfo:
    name: str
    title: str  # its first question
    updated: datetime
    turns: int


@dataclass(frozen=True)
class ThreadTurn:
    said: str
    reply: str  # empty where the answer failed
    time: datetime
    citations: list[Hit]  # [1] in the reply is the first
    speaker: str  # empty outside a channel


class ThreadStore:
    """One thread of one user or channel."""

    def __init__(self, folder: Path, owner: str, name: str) -> None:
        self._folder, self._key = folder, (owner, tidy(name))

    def load(self, budget: int) -> Thread:
        """With more turns than the budget can hold, and no more than that however long the thread is."""
        turns, length = [], 0
        with local_state(self._folder) as db:
            query = "SELECT summary, summarised FROM threads WHERE user = ? AND name = ?"
            summary, summarised = db.execute(query, self._key).fetchone() or ("", 0)
            query = f"SELECT position, {_COLUMNS} FROM turns WHERE user = ? AND thread = ? ORDER BY number DESC"
            for position, *row in db.execute(query, self._key):
                turns.append(turn := _turn(*row))
                length = max(length, position)
                budget -= 2 * MESSAGE_OVERHEAD + len(turn.said + turn.reply) // _LONGEST_TOKEN
                if budget < 0 and len(turns) > 3:  # a follow-up looks back that far for its subject
                    break
        return Thread(summary, tuple(turns[::-1]), length, summarised)

    def between(self, after: int, through: int, most: int) -> tuple[Turn, ...]:
        return self._turns(
            "turns_by_thread", "number > ? AND number <= ? ORDER BY number LIMIT ?", after, through, most
        )

    def append(self, turn: Turn, citations: Sequence[Hit] = ()) -> None:
        cited = _HITS.dump_json(list(citations)).decode()
        row = (*self._key, turn.time.isoformat(), turn.said, turn.reply, turn.destination, turn.team, turn.speaker)
        query = """INSERT INTO turns (user, thread, time, said, reply, destination, team, speaker, citations, position)
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 1 + coalesce(
                       (SELECT position FROM turns WHERE user = ? AND thread = ? ORDER BY number DESC LIMIT 1), 0))"""
        with local_state(self._folder) as db:
            db.execute(query, (*row, cited, *self._key))

    def put_summary(self, summary: str, through: Turn) -> None:
        # The thread may have been deleted while the model was writing.
        query = "INSERT OR REPLACE INTO threads SELECT user, thread, ?, number FROM turns WHERE number = ?"
        with local_state(self._folder) as db:
            db.execute(query, (summary, through.number))

    def undistilled(self, through: int | None) -> tuple[Turn, ...]:
        condition = "destination IS NOT NULL AND number <= coalesce(?, number) ORDER BY number"
        return self._turns("turns_to_distil", condition, through)

    def mark_distilled(self, turns: Sequence[Turn]) -> None:
        with local_state(self._folder) as db:
            db.executemany("UPDATE turns SET destination = NULL WHERE number = ?", [(turn.number,) for turn in turns])

    def whole(self, hidden: frozenset[str]) -> list[ThreadTurn]:
        query = "SELECT said, reply, time, citations, speaker FROM turns WHERE user = ? AND thread = ? ORDER BY number"
        with local_state(self._folder) as db:
            rows = db.execute(query, self._key).fetchall()
        turns = []
        for said, reply, time, cited, speaker in rows:
            hits = [hit if hit.personal or is_shown(hit.path, hidden) else None for hit in _HITS.validate_json(cited)]
            text, shown = (reply, list(filter(None, hits))) if all(hits) else renumber(reply, hits)
            turns.append(ThreadTurn(said, text, datetime.fromisoformat(time), shown, speaker))
        return turns

    def delete(self) -> None:
        with local_state(self._folder) as db:
            db.execute("PRAGMA secure_delete = ON")
            db.execute("DELETE FROM threads WHERE user = ? AND name = ?", self._key)
            if not db.execute("DELETE FROM turns WHERE user = ? AND thread = ?", self._key).rowcount:
                raise WikimemError(f"There is no thread `{self._key[1]}` of yours. List the threads for their names.")

    def _turns(self, index: str, condition: str, *values: int | None) -> tuple[Turn, ...]:
        query = f"SELECT {_COLUMNS} FROM turns INDEXED BY {index} WHERE user = ? AND thread = ? AND {condition}"
        with local_state(self._folder) as db:
            return tuple(_turn(*row) for row in db.execute(query, (*self._key, *values)))


def attributed(speaker: str, words: str) -> str:
    return f"@{speaker.replace(': ', ' ')}: {words}" if speaker else words


def speaker_and_words(line: str) -> tuple[str, str]:
    speaker, colon, words = line.partition(": ")
    return (speaker[1:], words) if colon and speaker.startswith("@") else ("", line)


def threads_of(folder: Path, owner: str) -> list[ThreadInfo]:
    """Newest first."""
    query = """SELECT first.thread, first.said, last.time, last.position
               FROM (SELECT min(number) AS low, max(number) AS high FROM turns WHERE user = ? GROUP BY thread)
               JOIN turns AS first ON first.number = low JOIN turns AS last ON last.number = high ORDER BY high DESC"""
    with local_state(folder) as db:
        rows = db.execute(query, (owner,)).fetchall()
    return [ThreadInfo(name, shorten(said, 120), datetime.fromisoformat(time), n) for name, said, time, n in rows]


def _turn(said: str, reply: str, time: str, *rest: Any) -> Turn:
    return Turn(said, reply, datetime.fromisoformat(time), *rest)
