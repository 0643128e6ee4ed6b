"""A search, in a running process and from a cold start."""

import json
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from trial import MODEL, Trial, run, seconds

from wikimem import WikiMemory

_STOCK = """
import sys
from sentence_transformers import SentenceTransformer
SentenceTransformer(sys.argv[1], device="cpu", local_files_only=True).encode(sys.argv[2])
"""
_ROUNDS = 3


def warm(trial: Trial) -> Iterator[str]:
    """Ten hits. No question comes twice in a row, since wikimem would remember it."""
    ours, stock = [], []
    with WikiMemory(trial.root) as memory:
        memory.refresh()
        memory.search("to warm up")
        trial.stock.encode("to warm up")
        for part in range(_ROUNDS):
            questions = trial.questions[part::_ROUNDS]
            ours += [seconds(memory.search, question) for question in questions]
            stock += [seconds(trial.stock.encode, question) for question in questions]
    median, embedding = statistics.median(ours), statistics.median(stock)
    yield f"wikimem {median * 1000:.1f} ms, the median of {len(ours)} questions"
    yield f"sentence-transformers only embedding them {embedding * 1000:.1f} ms: {embedding / median:.2f} times as long"
    if trial.peers:
        script, store = Path(__file__).with_name("peer.py"), trial.scratch / "milvus.db"
        printed = run(trial.peers, script, trial.root, store, MODEL, given=json.dumps(trial.questions))
        peer = statistics.median(json.loads(printed.splitlines()[-1]))
        yield f"memsearch {peer * 1000:.0f} ms: {peer / median:.1f} times as long"


def cold(trial: Trial) -> Iterator[str]:
    trial.wikimem("index")
    ours, stock = [], []
    for question in trial.questions[:5]:
        ours.append(seconds(trial.wikimem, "search", "--", question))
        stock.append(seconds(run, sys.executable, "-c", _STOCK, MODEL, question))
    median, loading = statistics.median(ours), statistics.median(stock)
    yield f"`wikimem search` {median:.2f} s, sentence-transformers importing, loading and embedding {loading:.2f} s"
    yield f"{median / loading:.2f} of its time"
