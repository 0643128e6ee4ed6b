"""Ten times the passages. The text is drawn word by word from the pages, and the vectors are blends of real ones."""

import json
import random
import resource
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from trial import Trial, run, seconds

from wikimem import WikiMemory
from wikimem.indexer.catalog import Catalog
from wikimem.indexer.embedder import Embedded

_SIZES = (10_000, 100_000)
_PASSAGES_A_PAGE, _WORDS_A_PASSAGE, _PAGES_A_FOLDER = 25, 35, 100


def search(trial: Trial) -> Iterator[str]:
    roots = [_generated(trial, size) for size in _SIZES]
    medians = []
    for size, root in zip(_SIZES, roots, strict=True):
        measured = json.loads(run(sys.executable, __file__, root, given=json.dumps(trial.questions)))
        medians.append(measured["search"])
        yield (
            f"{size:,} passages: search {measured['search'] * 1000:.1f} ms, opening and first search "
            f"{measured['start']:.1f} s, {measured['pages_read']} pages read, peak {measured['megabytes']:.0f} MB"
        )
    yield f"{medians[1] / medians[0]:.2f} times as slow"


def _generated(trial: Trial, size: int) -> Path:
    root, chance = trial.scratch / f"generated-{size}", random.Random(size)
    words = [word for passage in trial.passages for word in passage.text.split() if word.isalpha()]
    for page in range(size // _PASSAGES_A_PAGE):
        paragraphs = (" ".join(chance.choices(words, k=_WORDS_A_PASSAGE)) for _ in range(_PASSAGES_A_PAGE))
        path = root / f"team-{page // _PAGES_A_FOLDER}" / f"{page}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"# {' '.join(chance.choices(words, k=3))}\n\n" + "\n\n".join(paragraphs), "utf-8")
    time.sleep(2.5)  # a page that has only just been written is read again, in case its times missed a change
    with WikiMemory.init(root) as memory:
        memory.status()  # reads the pages, and embeds nothing
    real = trial.embedder.embed([passage.embedded for passage in chance.choices(trial.passages, k=300)])
    catalog = Catalog(next((root / ".wikimem").glob("*.sqlite")))
    while texts := catalog.waiting(5000):
        with catalog.transaction():
            catalog.put_vectors({text: _blend(*chance.choices(real, k=2)) for text in texts})
    catalog.close()
    return root


def _blend(one: Embedded, other: Embedded) -> Embedded:
    vector = one.vector + other.vector
    return Embedded(vector / np.linalg.norm(vector), one.words)


def _measure(root: Path, questions: list[str]) -> dict[str, float]:
    """In a process of its own, so that the memory is that of searching alone."""
    opened: list[str] = []
    sys.addaudithook(lambda event, arguments: opened.append(str(arguments[0])) if event == "open" else None)
    start = time.perf_counter()
    with WikiMemory(root) as memory:
        memory.search("to warm up")
        started = time.perf_counter() - start
        median = statistics.median(seconds(memory.search, question) for question in questions)
    pages_read = sum(path.endswith(".md") for path in opened)
    return {"start": started, "search": median, "pages_read": pages_read, "megabytes": _peak_bytes() / 1e6}


def _peak_bytes() -> int:
    if sys.platform == "linux":  # where getrusage would count the parent's peak too
        status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
        return int(status["VmHWM"].split()[0]) * 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


if __name__ == "__main__":
    print(json.dumps(_measure(Path(sys.argv[1]), json.load(sys.stdin))))
