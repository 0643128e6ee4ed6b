"""Ingesting a long chat with no chat model. Its messages are sentences from the pages, amid invented small talk."""

import json
import random
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from trial import MODEL, Trial, seconds

from wikimem import WikiMemory
from wikimem.indexer.embedder import Embedder
from wikimem.wiki.text import sentences

_SIZES = (2_500, 10_000)
_SMALL_TALK = (
    "running {} minutes late, sorry",
    "build {} is green, merging",
    "anyone seen ticket {}?",
    "thanks, saw {} too",
)


def chat(trial: Trial) -> Iterator[str]:
    chance = random.Random(0)
    said = sorted({part for passage in trial.passages for part in sentences(passage.text) if 30 < len(part) < 200})
    chance.shuffle(said)
    with WikiMemory.init(trial.scratch / "to-warm-up") as memory:
        memory.ingest(trial.root / trial.paths[0])
        for hour in (9, 10):
            memory.remember(f"The office opens at {hour}:00, so come early.")
    costs = []
    for size in _SIZES:
        # No text is used twice, since the embedder would remember it.
        talk = (chance.choice(_SMALL_TALK).format(size + number) for number in range(size))
        texts = [said.pop() if said and chance.random() < 0.4 else remark for remark in talk]
        start, file = datetime(2026, 1, 5, tzinfo=UTC), trial.scratch / f"chat-{size}.jsonl"
        rows = (
            {"time": str(start + timedelta(minutes=9 * at)), "speaker": f"user{at % 7}", "text": text}
            for at, text in enumerate(texts)
        )
        file.write_text("\n".join(map(json.dumps, rows)), "utf-8")
        embedder = Embedder(MODEL)
        embedder.load()
        embedding = seconds(embedder.embed, texts)
        with WikiMemory.init(trial.scratch / f"chat-{size}") as memory:
            began = time.perf_counter()
            report = memory.ingest(file, "team")
            taken = time.perf_counter() - began
        costs.append(taken / size)
        yield (
            f"{size:,} messages, {report.added:,} facts on {len(report.pages)} pages: {taken:.1f} s, "
            f"{taken / embedding:.2f} times as long as only embedding them"
        )
    yield f"each message of the long chat costs {costs[1] / costs[0]:.2f} times as much"
