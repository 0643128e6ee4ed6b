"""Threads that survive a restart. Every turn is kept; only what a model is given is trimmed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from ...wiki.text import tidy
from ..local import local_state

Destination = Literal["wiki", "personal"]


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


@dataclass(frozen=True)
class Thread:
    summary: str = ""
    turns: tuple[Turn, ...] = ()  # those that the summary does not cover


class ThreadStore:
    """One thread of one user or channel."""

    def __init__(self, folder: Path, owner: str, name: str) -> None:
        self._folder, self._key = folder, (owner, tidy(name))

    def load(self) -> Thread:
        summary, summarised = self._summary()
        return Thread(summary, self._turns("number > ?", summarised))

    def append(self, turn: Turn) -> None:
        row = (*self._key, turn.time.isoformat(), turn.said, turn.reply, turn.destination, turn.team)
        with local_state(self._folder) as db:
            db.execute("INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)

    def put_summary(self, summary: str, through: Turn) -> None:
        with local_state(self._folder) as db:
            db.execute("INSERT OR REPLACE INTO threads VALUES (?, ?, ?, ?)", (*self._key, summary, through.number))

    def undistilled(self, *, summarised_only: bool) -> tuple[Turn, ...]:
        return self._turns("destination IS NOT NULL AND (? OR number <= ?)", not summarised_only, self._summary()[1])

    def mark_distilled(self, turns: Sequence[Turn]) -> None:
        with local_state(self._folder) as db:
            db.executemany("UPDATE turns SET destination = NULL WHERE number = ?", [(turn.number,) for turn in turns])

    def _summary(self) -> tuple[str, int]:
        with local_state(self._folder) as db:
            query = "SELECT summary, summarised FROM threads WHERE user = ? AND name = ?"
            return db.execute(query, self._key).fetchone() or ("", 0)

    def _turns(self, condition: str, *values: int) -> tuple[Turn, ...]:
        query = f"""SELECT said, reply, time, destination, team, number FROM turns
                    WHERE user = ? AND thread = ? AND {condition} ORDER BY number"""
        with local_state(self._folder) as db:
            rows = db.execute(query, (*self._key, *values)).fetchall()
        return tuple(Turn(said, reply, datetime.fromisoformat(time), *rest) for said, reply, time, *rest in rows)
