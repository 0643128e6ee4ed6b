"""Where each passage stands, as arrays in memory. A position is a place in them; a page's passages are adjacent."""

from collections.abc import Collection
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from ..wiki.names import name_key, name_keys, team_of
from .catalog import Catalog, Ids
from .metadata import tag_key
from .query import Scope

Mask = NDArray[np.bool_]


class Layout:
    def __init__(self, pages: list[tuple[int, str, str]], outline: Ids) -> None:
        self._pages, self._outline = pages, outline
        columns = np.ascontiguousarray(outline.T)
        self.ids, page_ids, self.lengths, self._days, self._began, self._ended, self.korean, facts = columns
        self.prose: Mask = facts == 0
        self.page_count = len(pages)
        self.page_of = np.searchsorted([id_ for id_, _, _ in pages], page_ids)
        self.page_lengths = np.bincount(self.page_of, self.lengths, self.page_count)
        # Prose runs on from one passage to the next, while a fact stands alone. A run is a stretch of such prose.
        continues = (np.diff(page_ids) == 0) & self.prose[1:] & self.prose[:-1]
        self._run_of = np.concatenate([[0], np.cumsum(~continues)])[: len(self.ids)]

    @classmethod
    def of(cls, catalog: Catalog, previous: "Layout | None") -> "Layout":
        """The previous layout itself, where no page has changed."""
        pages = catalog.pages()
        if previous is None:
            return cls(pages, catalog.outline_after(0))
        if pages == previous._pages:
            return previous
        kept = previous._outline[np.isin(previous._outline[:, 1], [id_ for id_, _, _ in pages])]
        return cls(pages, np.concatenate([kept, catalog.outline_after(int(previous.ids.max(initial=0)))]))

    def __len__(self) -> int:
        return len(self.ids)

    def positions(self, ids: Ids) -> Ids:
        return np.searchsorted(self.ids, ids)

    def beside(self, positions: Ids, step: int) -> Ids:
        """The passage `step` further on, or the passage itself where its run ends first."""
        others = np.clip(positions + step, 0, len(self) - 1)
        is_there = (others - positions == step) & (self._run_of[others] == self._run_of[positions])
        return np.where(is_there, others, positions)

    @cached_property
    def order(self) -> Ids:
        """Each passage's place by path and line. Ties go by it, so that no result depends on the index's past."""
        page_ranks = np.argsort(sorted(range(self.page_count), key=lambda page: self._pages[page][1]))
        return np.argsort(np.argsort(page_ranks[self.page_of], kind="stable"))

    def within(self, scope: Scope) -> Mask:
        mask: Mask = self._ended == 0
        if scope.as_of:
            mask = (self._began <= scope.as_of.toordinal()) & (mask | (self._ended > scope.as_of.toordinal()))
        if scope.since or scope.until:
            mask &= self._days >= (scope.since.toordinal() if scope.since else 1)
        if scope.until:
            mask &= self._days <= scope.until.toordinal()
        if scope.hidden or (scope.teams, scope.folders, scope.tags) != (None, None, None):
            mask &= self._pages_within(scope)[self.page_of]
        return mask

    def _pages_within(self, scope: Scope) -> Mask:
        teams = None if scope.teams is None else {key for team in scope.teams for key in name_keys(team)}
        folders = None if scope.folders is None else tuple(map(_folder_key, scope.folders))
        tags = None if scope.tags is None else {tag_key(tag) for tag in scope.tags}
        pages = [
            (teams is None or _team(path) in teams)
            and _team(path) not in scope.hidden
            and (folders is None or _folder_key(path).startswith(folders))
            and (tags is None or _has_tag(held, tags))
            for _, path, held in self._pages
        ]
        return np.array(pages, dtype=bool)


_team = lru_cache(maxsize=1 << 16)(team_of)


@lru_cache(maxsize=1 << 16)
def _folder_key(path: str) -> str:
    return "".join(f"{name_key(part)}/" for part in path.replace("\\", "/").split("/") if part not in ("", "."))


def _has_tag(held: str, wanted: Collection[str]) -> bool:
    """As in Obsidian, `project` takes in `project/atlas`."""
    return bool(held) and any(f"{tag}/".startswith(f"{each}/") for tag in held.split("\n") for each in wanted)
