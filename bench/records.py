"""What the adapters' store costs as it grows: python bench/records.py [SIZE ...]

The records are invented. A hashing embedder stands in for the model, so that the figures are the store's own.
"""

import sys
import zlib
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

from langgraph.store.base import PutOp

from wikimem.agent.adapters.langgraph import WikiStore

USERS, DIMENSIONS = 10, 384


def embed(texts):
    places = [{zlib.crc32(word.encode()) % DIMENSIONS for word in text.split()} for text in texts]
    return [[float(at in held) for at in range(DIMENSIONS)] for held in places]


def milliseconds(work, times=9):
    taken = []
    for number in range(times):
        start = perf_counter()
        work(number)
        taken.append(1000 * (perf_counter() - start))
    return f"{median(taken):,.1f}"


def measure(size):
    puts = [PutOp((f"u{n % USERS}",), str(n), {"text": f"note {n} on topic {n % 37}", "n": n}) for n in range(size)]
    with TemporaryDirectory() as folder, WikiStore(folder, index={"embed": embed, "fields": ["text"]}) as store:
        batch = milliseconds(lambda _: store.batch(puts), 1)
        sleep(2.1)  # a page younger than this is read again on each look
        store.search(("u1",), query="topic")
        return [
            f"{size:,}",
            milliseconds(lambda n: store.get(("u1",), str(1 + USERS * n))),
            milliseconds(lambda _: store.search(("u1",), filter={"n": {"$gt": 5}})),
            milliseconds(lambda n: store.search(("u1",), query=f"topic {n}")),
            milliseconds(lambda n: store.put(("u1",), f"new {n}", {"text": "one more"})),
            batch,
        ]


if __name__ == "__main__":
    print("| Records | get | Filter one user's | Query one user's | put | All in one batch |\n" + "|---" * 6 + "|")
    for size in map(int, sys.argv[1:] or ["100", "1000", "5000"]):
        print("| " + " | ".join(measure(size)) + " |", flush=True)
