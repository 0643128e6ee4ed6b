"""Twenty clients search through `wikimem serve`, alone and while another ingests a chat."""

import json
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection, HTTPException
from itertools import count
from threading import Event
from urllib.parse import urlencode

from trial import COMMAND, Trial, run

from wikimem.wiki.text import sentences

_CLIENTS, _MESSAGES, _ALONE_SECONDS = 20, 1000, 10
_numbers = count()


def load(trial: Trial) -> Iterator[str]:
    """The clients never pause. They run alone before and after, since the ingest leaves a larger wiki."""
    root, reports = trial.scratch / "served", []
    shutil.copytree(trial.root, root)
    run(*COMMAND, "-C", root, "index")
    with subprocess.Popen([*COMMAND, "-C", root, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            if not (address := server.stdout.readline().strip().partition("http://")[2]):
                sys.exit("The server did not start.")
            _searches(address, trial, lambda: time.sleep(3))  # to warm up
            before = _searches(address, trial, lambda: time.sleep(_ALONE_SECONDS))
            chat, began = _chat(trial), time.perf_counter()
            during = _searches(address, trial, lambda: reports.append(_ingest(address, chat)))
            taken = time.perf_counter() - began
            run(*COMMAND, "-C", root, "index")  # so that no embedding is left over to slow the clients
            after = _searches(address, trial, lambda: time.sleep(_ALONE_SECONDS))
        finally:
            server.terminate()
    alone, busy = ([each for each in times if each is not None] for times in (before + after, during))
    for name, times in ((f"{_CLIENTS} clients alone", alone), ("during an ingest", busy)):
        yield (
            f"{name}: {len(times):,} searches, median {statistics.median(times) * 1000:.0f} ms, "
            f"95th percentile {_slow(times) * 1000:.0f} ms, longest {max(times) * 1000:.0f} ms"
        )
    yield f"the ingest: {_MESSAGES:,} messages, {reports[0]['added']:,} facts, {taken:.0f} s"
    yield (
        f"{statistics.median(busy) / statistics.median(alone):.2f} times as slow at the median, "
        f"{_slow(busy) / _slow(alone):.2f} at the 95th percentile; {(before + during + after).count(None)} errors"
    )


def _searches(address: str, trial: Trial, meanwhile: Callable[[], object]) -> list[float | None]:
    """How long each search took, and None for one that failed or found nothing."""
    stop = Event()

    def client() -> list[float | None]:
        times = []
        with closing(HTTPConnection(address, timeout=120)) as connection:
            while not stop.is_set():
                number = next(_numbers)  # no question comes twice, since wikimem would remember it
                times.append(_search(connection, f"{trial.questions[number % len(trial.questions)]} {number}"))
        return times

    with ThreadPoolExecutor(_CLIENTS) as threads:
        clients = [threads.submit(client) for _ in range(_CLIENTS)]
        try:
            meanwhile()
        finally:
            stop.set()
    return [taken for each in clients for taken in each.result()]


def _search(connection: HTTPConnection, question: str) -> float | None:
    start = time.perf_counter()
    try:
        connection.request("GET", f"/api/search?{urlencode({'q': question})}")
        response = connection.getresponse()
        has_hits = response.read() != b"[]"
    except (OSError, HTTPException):
        connection.close()
        return None
    return time.perf_counter() - start if response.status == 200 and has_hits else None


def _ingest(address: str, chat: bytes) -> dict[str, int]:
    with closing(HTTPConnection(address)) as connection:
        connection.request("POST", "/api/ingest?name=chat.jsonl&team=chat", chat)
        response = connection.getresponse()
        if response.status != 200:
            sys.exit(f"The ingest failed: {response.read().decode()}")
        return json.load(response)


def _chat(trial: Trial) -> bytes:
    chance, start = random.Random(0), datetime(2026, 1, 5, tzinfo=UTC)
    said = sorted({part for passage in trial.passages for part in sentences(passage.text) if 30 < len(part) < 200})
    chance.shuffle(said)
    texts = (said.pop() if said and chance.random() < 0.4 else f"build {at} is green" for at in range(_MESSAGES))
    rows = (
        {"time": str(start + timedelta(minutes=9 * at)), "speaker": f"user{at % 7}", "text": text}
        for at, text in enumerate(texts)
    )
    return "\n".join(map(json.dumps, rows)).encode()


def _slow(times: list[float]) -> float:
    return statistics.quantiles(times, n=20, method="inclusive")[-1]
