"""CPU time and peak memory at a usual size and at ten times it. Growth is linear where the ratios are near ten."""

import gc
import io
import json
import random
import time
import tracemalloc
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from itertools import count

from trial import Trial, run

from wikimem import Fact, Source, WikiMemory
from wikimem.agent.redaction import redact
from wikimem.agent.sources.files import read_data
from wikimem.indexer.passages import cut
from wikimem.indexer.terms import index_terms
from wikimem.wiki.editing import Edit, edit_page
from wikimem.wiki.edition import Edition
from wikimem.wiki.page import Page
from wikimem.wiki.text import sentences
from wikimem.wiki.upkeep.repairs import erase
from wikimem.wiki.upkeep.reverting import revert

Work = Callable[[], object]

_START = datetime(2026, 1, 5, tzinfo=UTC)
_REPEATS = 3
_LAYOUTS = {
    "jsonl": ("", lambda at, who, text: json.dumps({"time": str(at), "speaker": who, "text": text})),
    "csv": ("time,speaker,text\n", lambda at, who, text: f'{at},{who},"{text}"'),
    "log": ("", lambda at, who, text: f"[{at:%Y-%m-%d %H:%M}] {who}: {text}"),
    "txt": ("", lambda at, who, text: f"{at:%Y년 %m월 %d일 %H:%M}, {who} : {text}"),
    "vtt": ("WEBVTT\n\n", lambda at, who, text: f"{at:%H:%M:00.000} --> {at:%H:%M:05.000}\n<v {who}>{text}\n"),
    "md": ("# Minutes\n\n", lambda at, who, text: f"- {who}: {text}"),
}


def tenfold(trial: Trial) -> Iterator[str]:
    with ExitStack() as closing:
        yield from _lines(_Cases(trial, closing))


def _lines(cases: "_Cases") -> Iterator[str]:
    for name, usual, prepare in (
        ("add a fact to a page of {:,} facts", 300, cases.add),
        ("forget one of {:,} facts", 300, cases.forget),
        ("undo on an edited page of {:,} paragraphs", 300, cases.undo),
        ("remember, then search, on a page of {:,} facts", 100, cases.remember),
        ("passages of {:,} paragraphs", 100, cases.passages("\n\n")),
        ("passages of one paragraph of {:,} sentences", 100, cases.passages(" ")),
        ("read, redact and split one message of {:,} sentences", 300, cases.message),
        *((f"read {{:,}} messages from .{kind}", 500, cases.reader(kind)) for kind in _LAYOUTS),
        ("read {:,} messages from a Slack ZIP", 500, cases.slack),
    ):
        (cpu, peak), (more_cpu, higher_peak) = (_measure(prepare, size) for size in (usual, 10 * usual))
        yield (
            f"{name.format(usual)}: {cpu * 1000:.0f} ms, {peak / 1e6:.1f} MB; ten times it: {more_cpu * 1000:.0f} ms "
            f"({more_cpu / cpu:.1f} times), {higher_peak / 1e6:.1f} MB ({higher_peak / peak:.1f} times)"
        )


def _measure(prepare: Callable[[int], Work], size: int) -> tuple[float, int]:
    """The least CPU time of this process, so without git's; and the peak of Python's heap, in a run of its own."""
    times = []
    for _ in range(_REPEATS):
        work = prepare(size)
        gc.collect()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    work = prepare(size)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(times), peak


class _Cases:
    """Each prepares its input afresh, from the pages' words, so that no cache has seen it."""

    def __init__(self, trial: Trial, closing: ExitStack) -> None:
        self._closing = closing
        self._trial, self._chance, self._ids = trial, random.Random(0), count()
        self._words = [word for passage in trial.passages for word in passage.text.split() if word.isalpha()]
        self._wikis: dict[int, WikiMemory] = {}

    def add(self, size: int) -> Work:
        page, edits = self._topic(size), self._edits(1)
        return lambda: edit_page("p.md", "P", page, edits)

    def forget(self, size: int) -> Work:
        edits = self._edits(size)
        page = edit_page("p.md", "P", None, edits) + b"\n"
        return lambda: erase(Edition({"p.md": page}), edits[0].fact.id, [], None)

    def undo(self, size: int) -> Work:
        before = "\n\n".join(["# P", *self._sentences(size), ""]).encode()
        after = edit_page("p.md", "P", before, self._edits(1))
        return lambda: revert("p.md", before, after, after.replace(b"# P\n", b"# P\n\nTyped since.\n", 1))

    def remember(self, size: int) -> Work:
        """In a wiki that is open and indexed, as under a server or in a chat."""
        (text,) = self._sentences(1)
        if size not in self._wikis:
            root = self._trial.scratch / f"growth-{size}"
            memory = self._wikis[size] = self._closing.enter_context(WikiMemory.init(root))
            (root / "p.md").write_bytes(self._topic(size))
            run("git", "-C", root, "add", "p.md")
            run("git", "-C", root, "-c", "user.name=bench", "-c", "user.email=bench@localhost", "commit", "-m", "P")
            memory.refresh()
            memory.remember(*self._sentences(1), topic="p")
            memory.search(text)
        return lambda: (self._wikis[size].remember(text, topic="p"), self._wikis[size].search(text))

    def passages(self, between: str) -> Callable[[int], Work]:
        def prepare(size: int) -> Work:
            text = between.join(self._sentences(size))
            return lambda: [index_terms(each.text) for each in cut(Page("p.md", text), self._trial.embedder)]

        return prepare

    def message(self, size: int) -> Work:
        data = json.dumps({"text": " ".join(self._sentences(size))}).encode()
        return lambda: sentences(redact(read_data(data, "chat.jsonl")[0].messages[0].text)[0])

    def reader(self, kind: str) -> Callable[[int], Work]:
        def prepare(size: int) -> Work:
            header, line = _LAYOUTS[kind]
            return _reading((header + "\n".join(line(*each) for each in self._said(size))).encode(), f"a.{kind}", size)

        return prepare

    def slack(self, size: int) -> Work:
        days: dict[str, list[object]] = {"users.json": [], "channels.json": [{"id": "C1", "name": "ops"}]}
        for at, who, text in self._said(size):
            post = {"type": "message", "ts": f"{at.timestamp():.6f}", "user": who, "text": text}
            days.setdefault(f"ops/{at.date()}.json", []).append(post)
        with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, values in days.items():
                archive.writestr(name, json.dumps(values))
        return _reading(packed.getvalue(), "slack.zip", size)

    def _sentences(self, number: int) -> list[str]:
        return [" ".join(self._chance.choices(self._words, k=12)).capitalize() + "." for _ in range(number)]

    def _said(self, number: int) -> list[tuple[datetime, str, str]]:
        speakers, texts = ("Ana", "Bo", "Ruta"), self._sentences(number)
        return [(_START + timedelta(minutes=9 * at), speakers[at % 3], text) for at, text in enumerate(texts)]

    def _edits(self, number: int) -> list[Edit]:
        said = ((f"a{next(self._ids):05}", *each) for each in self._said(number))
        facts = (Fact(id_, text, "p.md", (Source(id_, who, at, text, "chat"),)) for id_, at, who, text in said)
        return [Edit(fact, fact.sources) for fact in facts]

    def _topic(self, size: int) -> bytes:
        return edit_page("p.md", "P", None, self._edits(size)) + b"\n"  # not the text that was just parsed


def _reading(data: bytes, name: str, expected: int) -> Work:
    def read() -> None:
        if (found := len(read_data(data, name)[0].messages)) < 0.99 * expected:
            raise SystemExit(f"Only {found} of {expected} messages were read from {name}.")

    return read
