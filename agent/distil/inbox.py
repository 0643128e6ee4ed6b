"""Input waits here until it is distilled, and each message is marked once it is."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from ...wiki.errors import explaining_os_errors
from ...wiki.names import name_key
from ...wiki.text import digest
from ..local import local_state
from ..sources.message import Conversation


@dataclass(frozen=True)
class Job:
    conversation: Conversation
    team: str | None
    user: str | None
    with_refused: bool = False  # propose even what a reviewer has refused

    @cached_property
    def message_keys(self) -> list[str]:
        """The content is part of a message's key, since every export numbers its messages from one."""
        keys, repeats = [], Counter[str]()
        for message in self.conversation.messages:
            # With a time, a message is known again in a longer export under another name.
            place = message.time.timestamp() if message.time else self.conversation.origin
            key = digest(name_key(self.team or ""), place, message.id, message.speaker, message.text)
            keys.append(digest(key, repeats[key]))
            repeats[key] += 1
        return keys

    @property
    def key(self) -> str:
        return digest(*self.message_keys)


_JOB = TypeAdapter(Job)


class Inbox:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def put(self, job: Job) -> None:
        with local_state(self._folder) as db:
            db.execute("INSERT OR REPLACE INTO pending VALUES (?, ?)", (job.key, _JOB.dump_json(job).decode()))

    def remove(self, job: Job) -> None:
        with local_state(self._folder) as db:
            db.execute("DELETE FROM pending WHERE key = ?", (job.key,))

    def jobs(self, user: str | None) -> list[Job]:
        """A user's pending input, oldest first. The local owner gets everyone's."""
        return [job for job in self._read() if job and user in (None, job.user)]

    def unreadable(self) -> int:
        """How many jobs are damaged. They are kept, and hold up no other."""
        return sum(job is None for job in self._read())

    @contextmanager
    def claiming(self, job: Job) -> Iterator[None]:
        """Two processes that are given the same input take turns, or a model would word each fact twice."""
        lock = FileLock(self._folder / f"input-{job.key[:2]}.lock")
        with explaining_os_errors(f"lock {lock.lock_file}"):
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def _read(self) -> list[Job | None]:
        with local_state(self._folder) as db:
            return [_parsed(job) for (job,) in db.execute("SELECT CAST(job AS BLOB) FROM pending ORDER BY rowid")]

    def unseen(self, job: Job) -> list[int]:
        """The positions of the messages that are still to be distilled."""
        with local_state(self._folder) as db:
            query = "SELECT key FROM json_each(?) WHERE value NOT IN (SELECT key FROM seen)"
            return [position for (position,) in db.execute(query, (json.dumps(job.message_keys),))]

    def mark_seen(self, job: Job, positions: Iterable[int]) -> None:
        with local_state(self._folder) as db:
            db.executemany("INSERT OR IGNORE INTO seen VALUES (?)", ((job.message_keys[at],) for at in positions))

    def mark_unseen(self, job: Job) -> None:
        with local_state(self._folder) as db:
            db.executemany("DELETE FROM seen WHERE key = ?", ((key,) for key in job.message_keys))


def _parsed(data: bytes) -> Job | None:
    try:
        return _JOB.validate_json(data)
    except ValidationError:
        return None
