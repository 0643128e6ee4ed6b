"""What a search is asked, and where it may look."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Scope:
    """None means no limit. A passage must meet every limit, and any one of a limit's values."""

    teams: Collection[str] | None = None
    folders: Collection[str] | None = None
    tags: Collection[str] | None = None
    since: date | None = None  # both days are included
    until: date | None = None
    as_of: date | None = None  # what held at the end of that day, in place of what holds now
    hidden: frozenset[str] = frozenset()  # the keys of teams that are left out, whatever else is asked for


EVERYWHERE = Scope()


@dataclass(frozen=True)
class Query:
    text: str
    limit: int
    scope: Scope = EVERYWHERE
    context: str = ""  # what a follow-up follows

    @property
    def in_full(self) -> str:
        return f"{self.context} {self.text}".strip()
