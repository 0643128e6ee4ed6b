"""What a search returns."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Hit:
    path: str
    text: str
    first_line: int
    last_line: int
    score: float
    headings: tuple[str, ...] = ()
    fact: str | None = None  # the id, where the passage is a fact; then `speaker` and `time` are its latest source's
    speaker: str = ""
    time: datetime | None = None
    personal: bool = False  # `path` is in the reader's personal memory, not in the wiki
    fit: float = 0.0  # how well it fits the question by itself; `score` also counts what stands around it
    provisional: bool = False  # the index still lacked vectors, so the search went mostly by keywords
