"""Long work runs on a thread of its own, and tells the client how it goes in server-sent events."""

import asyncio
import json
import logging
import threading
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from fastapi import Request, Response
from fastapi.responses import StreamingResponse
from pydantic_core import to_json

from ....wiki.errors import WikimemError
from .errors import RefusalError, refusal_for

EVENTS = "text/event-stream"
_MOST_AT_ONCE = 32
_PROGRESS_SECONDS = 0.1
_KEEP_ALIVE_SECONDS = 15  # proxies hang up on a silent response
_log = logging.getLogger("wikimem")


@dataclass(frozen=True)
class Event:
    name: str
    data: Any


class Job:
    """Its work calls `text`, `progress` and `send` from its thread, and ends with `done`."""

    def __init__(self, stopping: threading.Event) -> None:
        self._loop, self._events = asyncio.get_running_loop(), asyncio.Queue[Event]()
        self._stopping, self._is_abandoned, self._reported = stopping, False, 0.0

    def text(self, piece: str) -> None:
        """Ends the work if nobody is listening any more, so that a model is not paid to go on."""
        if self._is_abandoned or self._stopping.is_set():
            raise WikimemError("The answer was stopped. Ask again.")
        self.send("text", {"text": piece})

    def progress(self, doing: str, done: int, total: int) -> None:
        if self._stopping.is_set():
            raise WikimemError("The server is stopping.")
        if done in (0, total) or time.monotonic() - self._reported > _PROGRESS_SECONDS:
            self._reported = time.monotonic()
            self.send("progress", {"doing": doing, "done": done, "total": total})

    def done(self, result: object) -> None:
        self.send("done", result)

    def send(self, name: str, data: object) -> None:
        if not self._is_abandoned:
            self._loop.call_soon_threadsafe(self._events.put_nowait, Event(name, data))

    def run(self, work: Callable[["Job"], None]) -> None:
        try:
            work(self)
        except Exception as error:  # noqa: BLE001  (the client waits for an end, whatever went wrong)
            if not isinstance(error, WikimemError | RefusalError):
                _log.exception("A request failed.")
            self.send("error", refusal_for(error))

    async def result(self) -> Any:
        while (event := await self._events.get()).name != "done":
            if event.name == "error":
                raise event.data
        return event.data

    async def stream(self, write: Callable[[Event], str]) -> Response:
        """A failure before the first event is an ordinary error, with its status."""
        if (first := await self._next()) and first.name == "error":
            raise first.data

        async def body(event: Event | None) -> AsyncIterator[str]:
            try:
                while not event or event.name not in ("done", "error"):
                    yield write(event) if event else ": working\n\n"
                    event = await self._next()
                yield write(event)
            finally:
                self._is_abandoned = True

        return StreamingResponse(body(first), media_type=EVENTS, headers={"X-Accel-Buffering": "no"})

    async def _next(self) -> Event | None:
        try:
            return await asyncio.wait_for(self._events.get(), _KEEP_ALIVE_SECONDS)
        except TimeoutError:
            return None


class Jobs:
    """Apart from the threads that serve searches, which a slow model must not use up."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_MOST_AT_ONCE, "wikimem-request")
        self._stopping = threading.Event()

    def start(self, work: Callable[[Job], None]) -> Job:
        job = Job(self._stopping)
        self._threads.submit(job.run, work)
        return job

    def interrupt(self) -> None:
        """Each job ends at its next step, and so never in the middle of a commit."""
        self._stopping.set()

    def stop(self) -> None:
        self.interrupt()
        self._threads.shutdown()


def start(request: Request, work: Callable[[Job], None]) -> Job:
    jobs: Jobs = request.app.state.jobs
    return jobs.start(work)


async def respond(request: Request, work: Callable[[Job], None]) -> Response:
    """Events for a client that accepts them, and for any other the result alone."""
    job = start(request, work)
    if EVENTS in request.headers.get("accept", ""):
        return await job.stream(lambda event: f"event: {event.name}\n{data_line(event.data)}")
    return Response(to_json(await job.result()), media_type="application/json")


def data_line(data: object) -> str:
    # In ASCII, since some clients also end a line at U+2028.
    plain = data.body if isinstance(data, RefusalError) else json.loads(to_json(data))
    return f"data: {json.dumps(plain)}\n\n"


def streams(events: str) -> dict[int | str, dict[str, Any]]:
    """For the OpenAPI description of a route that uses `respond`."""
    description = f"With `Accept: {EVENTS}`: the events {events}, then `done` with the result, or `error`."
    return {200: {"description": description, "content": {EVENTS: {"schema": {"type": "string"}}}}}
