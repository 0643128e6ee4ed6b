"""A wiki as one audience has it: the teams that are closed to it can be neither read nor changed, nor named."""

from collections.abc import Collection

from .access import is_shown
from .errors import WikimemError
from .files import Listing
from .history import Change, without_hidden
from .page import Page
from .repository import Files, Revise
from .store import Wiki


class View(Wiki):
    def __init__(self, wiki: Wiki, hidden: frozenset[str]) -> None:
        vars(self).update(vars(wiki))  # which saves asking git again, on every request
        self._whole, self._hidden = wiki, hidden

    def listing(self) -> Listing:
        whole = self._whole.listing()
        return Listing(*({p: v for p, v in part.items() if self._shows(p)} for part in (whole.stamps, whole.skipped)))

    def fact_pages(self) -> list[Page]:
        return [page for page in self._whole.fact_pages() if self._shows(page.path)]

    def read(self, path: str) -> bytes:
        if not self._shows(path):
            raise WikimemError(f"There is no page {path}. Check the path.")
        return self._whole.read(path)

    def commit(
        self,
        paths: Collection[str],
        revise: Revise,
        message: str,
        author: str | None,
        *,
        undoes: str = "",
        may_be_empty: bool = False,
    ) -> tuple[str, list[str]]:
        def guarded(files: Files) -> Files:
            revised = revise(files)
            if any(data != files[path] and not self._shows(path) for path, data in revised.items()):
                raise WikimemError("That would change a page of a restricted team. Ask one of its members.")
            return revised

        return self._whole.commit(paths, guarded, message, author, undoes=undoes, may_be_empty=may_be_empty)

    def _page_history(self, path: str) -> list[Change]:
        return without_hidden(self.repository, super()._page_history(path), self._shows, page=path)

    def _fact_history(self, fact_id: str) -> list[Change]:
        return without_hidden(self.repository, super()._fact_history(fact_id), self._shows, fact_id=fact_id)

    def _shows(self, path: str) -> bool:
        return is_shown(path, self._hidden)


def view_of(wiki: Wiki, hidden: frozenset[str]) -> Wiki:
    return View(wiki, hidden) if hidden else wiki
