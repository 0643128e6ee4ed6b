"""Building the index, and keeping it current."""

import json
import random
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator

from trial import COMMAND, Trial, seconds

_ROUNDS, _PASSAGES_A_ROUND = 4, 256
_EDITS = 40


def first_index(trial: Trial) -> Iterator[str]:
    """Whole commands, each on a wiki with no index."""
    shutil.rmtree(trial.root / ".wikimem", ignore_errors=True)
    start = time.perf_counter()
    hits = json.loads(trial.wikimem("search", "--json", "--", trial.questions[0]))
    answer = time.perf_counter() - start
    shutil.rmtree(trial.root / ".wikimem")
    whole = seconds(trial.wikimem, "index")
    yield f"{len(trial.paths):,} pages, {len(trial.passages):,} passages: whole build {whole:.1f} s"
    provisional = sum(hit["provisional"] for hit in hits)
    yield f"first answer {answer:.1f} s, {answer / whole:.3f} of it ({len(hits)} hits, {provisional} provisional)"


def throughput(trial: Trial) -> Iterator[str]:
    """In turns, so that both meet the same noise. No passage comes twice, since wikimem would remember it."""
    texts = sorted({passage.embedded for passage in trial.passages})
    texts = random.Random(0).sample(texts, min(len(texts), _ROUNDS * _PASSAGES_A_ROUND))
    trial.stock.encode(trial.questions[:4])
    ours = theirs = 0.0
    cosines: list[float] = []
    for at in range(0, len(texts), _PASSAGES_A_ROUND):
        batch, start = texts[at : at + _PASSAGES_A_ROUND], time.perf_counter()
        original = trial.stock.encode(batch, normalize_embeddings=True)
        theirs += time.perf_counter() - start
        ours += seconds(trial.embedder.embed, batch)
        cosines += (original * trial.embedder.passages(batch)).sum(axis=1).tolist()
    yield f"wikimem {len(texts) / ours:.0f} passages/s, sentence-transformers {len(texts) / theirs:.0f}"
    yield f"{theirs / ours:.2f} times as fast; cosine mean {statistics.mean(cosines):.3f}, least {min(cosines):.3f}"


def watch(trial: Trial) -> Iterator[str]:
    """From saving a page until the watcher, a process of its own, reports it indexed."""
    page = max((trial.root / path for path in trial.paths), key=lambda path: path.stat().st_size)
    original, waits, alone = page.read_bytes(), [], 0
    with subprocess.Popen(
        [*COMMAND, "-C", trial.root, "watch"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, encoding="utf-8"
    ) as watcher:
        assert watcher.stdout
        try:
            watcher.stdout.readline()
            for edit in range(_EDITS):
                start = time.perf_counter()
                page.write_bytes(original + f"\n\n## Lockers\n\nThe spare key is in locker {edit}.\n".encode())
                report = watcher.stdout.readline()
                waits.append(time.perf_counter() - start)
                alone += "embedded 1 passage." in report
                time.sleep(0.2)
        finally:
            watcher.terminate()
    page.write_bytes(original)
    median, p95 = statistics.median(waits), statistics.quantiles(waits, n=20)[-1]
    yield f"{_EDITS} edits of the largest page: median {median:.2f} s, p95 {p95:.2f} s, most {max(waits):.2f} s"
    yield f"{alone} of them embedded one passage and no more"
