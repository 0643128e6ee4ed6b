"""Time memsearch on the questions in stdin. It runs under a Python of its own, and with wikimem's embedder."""

import asyncio
import json
import sys
import time

from memsearch import MemSearch


async def timings(pages: str, store: str, model: str, questions: list[str]) -> list[float]:
    peer = MemSearch(paths=[pages], embedding_provider="local", embedding_model=model, milvus_uri=store)
    await peer.index()
    await peer.search("to warm up", top_k=10)
    taken = []
    for question in questions:
        start = time.perf_counter()
        hits = await peer.search(question, top_k=10)
        taken.append(time.perf_counter() - start)
        assert hits, question
    return taken


if __name__ == "__main__":
    pages, store, model = sys.argv[1:]
    print(json.dumps(asyncio.run(timings(pages, store, model, json.load(sys.stdin)))))
