"""What `check` reports."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning"]
Kind = Literal[
    "unreadable",
    "front-matter",
    "merge-conflict",
    "conflict",
    "duplicate",
    "broken-link",
    "orphan",
    "stale",
    "source",
    "forgotten",
]


@dataclass(frozen=True, order=True)
class Finding:
    """An error is damage that the change in hand can mend. A warning is for a person to judge."""

    path: str
    line: int
    severity: Severity
    kind: Kind
    message: str
