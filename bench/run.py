"""Time wikimem beside its peers on a folder of markdown. Only the ratios within one run mean anything."""

import argparse
import os
import platform
import tempfile
from pathlib import Path

import growth
import history
import indexing
import ingesting
import scale
import searching
import serving
import tokenizing
from trial import Trial

PARTS = {
    "first-index": indexing.first_index,
    "throughput": indexing.throughput,
    "watch": indexing.watch,
    "warm": searching.warm,
    "cold": searching.cold,
    "scale": scale.search,
    "ingest": ingesting.chat,
    "serve": serving.load,
    "growth": growth.tenfold,
    "constraints": history.constraints,
    "history": history.lengths,
    "estimate": tokenizing.estimate,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help="a folder of markdown, which is copied and left as it is")
    parser.add_argument("--questions", type=Path, help="one a line; by default, sentences from the pages")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--peers", type=Path, help="a Python that has memsearch")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(WIKIMEM_HOME=f"{scratch}/home", WIKIMEM_MODEL="")
        trial = Trial(given.pages, given.questions, given.peers, Path(scratch))
        print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
        for name, part in PARTS.items():
            if name in given.only:
                print(f"\n{name}", flush=True)
                for line in part(trial):
                    print(f"  {line}", flush=True)


if __name__ == "__main__":
    main()
