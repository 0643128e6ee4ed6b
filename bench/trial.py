"""What every part of the benchmark works on."""

import random
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from wikimem import WikiMemory
from wikimem.indexer.embedder import shared_embedder
from wikimem.indexer.passages import cut
from wikimem.wiki.files import list_pages
from wikimem.wiki.page import Page
from wikimem.wiki.settings import Settings

MODEL = Settings().embedder
COMMAND = [sys.executable, "-c", "from wikimem.agent.apps.cli import main; main()"]


class Trial:
    def __init__(self, pages: Path, questions: Path | None, peers: Path | None, scratch: Path) -> None:
        self.peers, self.scratch, self.root = peers, scratch, scratch / "wiki"
        self.paths = sorted(list_pages(pages, []).stamps)
        if not self.paths:
            sys.exit(f"{pages} holds no markdown. Name a folder that does: make bench PAGES=FOLDER")
        for path in self.paths:
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(pages / path, self.root / path)
        WikiMemory.init(self.root).close()
        self.embedder = shared_embedder(MODEL, self.root)  # cutting converts the model, so that no part times that
        read = (Page(path, (self.root / path).read_text("utf-8", "replace")) for path in self.paths)
        self.passages = [passage for page in read for passage in cut(page, self.embedder)]
        sentences = {found for each in self.passages for found in re.findall(r"\w[^.?!\n]{30,120}[.?]", each.text)}
        asked = questions.read_text("utf-8").splitlines() if questions else sorted(sentences)
        if len(asked) < 5:
            sys.exit("There are under five questions. Name more pages, or a file of them: QUESTIONS=FILE")
        self.questions = random.Random(0).sample(asked, min(len(asked), 80))

    @cached_property
    def stock(self) -> Any:
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(MODEL, device="cpu")

    def wikimem(self, *arguments: str) -> str:
        return run(*COMMAND, "-C", self.root, *arguments)


def run(*command: str | Path, given: str = "") -> str:
    done = subprocess.run(command, input=given, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        sys.exit(f"A part of the benchmark failed:\n{done.stderr[-2000:]}")
    return done.stdout


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start
