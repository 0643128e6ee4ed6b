"""Work off the backlog. A task's replies are stored before they are sent, so a failed post never repeats the work."""

import logging
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from ....wiki.errors import WikimemError
from .assistant import Assistant
from .backlog import Json, Kind, Task
from .blocks import directly, in_thread, sections, whispered
from .clicks import on_click
from .web import RefusedError, UnavailableError, Web
from .wording import wording_for

_WORKERS = 4
_FIRST_WAIT, _LONGEST_WAIT = 15, 1800
_CLEARING_SECONDS = 3600
_log = logging.getLogger("wikimem")


class Workers:
    def __init__(self, assistant: Assistant, web: Web) -> None:
        self._assistant, self._backlog, self._web = assistant, assistant.backlog, web
        self._handlers: dict[Kind, Callable[[Task], list[Json]]] = {
            "message": assistant.on_message,
            "told": assistant.on_told,
            "reaction": assistant.on_reaction,
            "quiet": assistant.on_quiet,
            "click": partial(on_click, assistant),
        }
        self._lock, self._busy = threading.Lock(), set[str]()
        self._stop, self._cleared = threading.Event(), 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        threads = [threading.Thread(target=self._work, name="wikimem-slack", daemon=True) for _ in range(_WORKERS)]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stop.set()
            self._backlog.changed.set()
            for thread in threads:
                thread.join(timeout=2)  # what is not finished is done at the next start

    def step(self) -> bool:
        """Do one task. False if none is due."""
        with self._lock:
            if self._backlog.clock() - self._cleared > _CLEARING_SECONDS:
                self._backlog.clear_old()
                self._cleared = self._backlog.clock()
            if not (task := self._backlog.next(self._busy)):
                return False
            self._busy.add(task.lane)
        try:
            self._send(task, self._do(task) if task.replies is None else task.replies)
        except Exception as error:  # noqa: BLE001  (one task must not end the service)
            if not self._stop.is_set():
                self._postpone(task, error)
        finally:
            with self._lock:
                self._busy.remove(task.lane)
        return True

    def _work(self) -> None:
        while not self._stop.is_set():
            self._backlog.changed.clear()
            try:
                if not self.step():
                    self._backlog.changed.wait(1)
            except WikimemError as error:
                _log.warning("%s", error)
                self._stop.wait(_FIRST_WAIT)

    def _do(self, task: Task) -> Sequence[Json]:
        try:
            replies = self._handlers[task.kind](task)
        except Exception as error:
            is_awaited = task.kind in ("message", "reaction", "click")
            if isinstance(error, UnavailableError) or not is_awaited or self._stop.is_set():
                raise
            replies = self._apology(task, error)
        self._backlog.leave(task, replies)
        return replies

    def _apology(self, task: Task, error: Exception) -> list[Json]:
        _log.warning("A request in %s failed. %s", task.body["channel"], _described(error))
        wording = wording_for(task.body.get("text", ""))
        text = wording.failed.format(error if isinstance(error, WikimemError) else wording.unexpected)
        if task.kind == "click":
            return [whispered(task.body, text)]
        return in_thread(task.body, [*sections(text), self._assistant.offer(task, wording.retry, wording)])

    def _send(self, task: Task, replies: Sequence[Json]) -> None:
        while replies:
            try:
                self._web.send(replies[0])
                replies = replies[1:]
            except RefusedError as error:
                _log.warning("A reply in %s was not posted. %s", replies[0]["channel"], error)
                user, told = task.body.get("user"), wording_for(task.body.get("text", "")).cannot_post.format(error)
                replies = [directly(user, told)] if user and user != replies[0]["channel"] else []
            self._backlog.leave(task, replies)

    def _postpone(self, task: Task, error: Exception) -> None:
        asked = error.wait if isinstance(error, UnavailableError) else 0
        wait = max(asked, min(_FIRST_WAIT * 2**task.failures, _LONGEST_WAIT))
        _log.warning(
            "%s The work for %s is kept, and tried again in %d s.", _described(error), task.body["channel"], wait
        )
        self._backlog.postpone(task, wait)


def _described(error: Exception) -> str:
    return str(error) if isinstance(error, WikimemError) else "".join(traceback.format_exception(error))
