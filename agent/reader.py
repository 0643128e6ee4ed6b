"""One user's view: the team's wiki and their own memory, with the model that they chose."""

import getpass
import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from ..indexer import reranker
from ..indexer.hit import Hit
from ..indexer.query import Query, Scope
from ..indexer.reading import Progress, Update
from ..wiki.access import Audience, is_shown
from ..wiki.draft import Draft
from ..wiki.errors import WikimemError
from ..wiki.facts import Fact
from ..wiki.limits import check_length
from ..wiki.names import name_keys
from ..wiki.store import Wiki
from ..wiki.text import digest, one_line, tidy
from ..wiki.upkeep.commands import Repair
from ..wiki.view import view_of
from .distil.distiller import Distiller, nothing_to_replace
from .distil.inbox import Job
from .distil.report import Report
from .redaction import redact
from .routing import Router
from .sources.message import Message
from .workspace import Opening, Workspace

_log = logging.getLogger("wikimem")


class Reader:
    def __init__(self, opening: Opening, audience: Audience, progress: Progress, name: str | None = None) -> None:
        for kind, id_ in (("user", audience.user), ("channel", audience.channel)):
            if id_ is not None and (not tidy(id_) or not id_.isprintable()):
                raise WikimemError(f"The {kind} id is empty or has control codes. Give an id, or leave it out.")
        self.opening, self.audience, self.progress, self._name = opening, audience, progress, name
        self.user, self.model, self.shared = audience.user, opening.model, opening.shared
        self.router = Router(self.shared)

    @property
    def hidden(self) -> frozenset[str]:
        """Read on each use, so that a running server follows a change of members."""
        return self.audience.hidden(self.shared.wiki.settings)

    @property
    def wiki(self) -> Wiki:
        """The shared wiki without what this reader may not see. Nothing that is shown is read from another."""
        return view_of(self.shared.wiki, self.hidden)

    @property
    def own(self) -> Workspace | None:
        """The personal memory, if there is one and nobody else is listening."""
        return None if self.audience.channel else self.opening.personal(self.user).existing()

    @property
    def thread_owner(self) -> str:
        """A channel's threads are those of all who are in it. No user's id has a control code."""
        return f"\x01{self.audience.channel}" if self.audience.channel else self.user or ""

    def workspace(self, personal: bool) -> Workspace:
        if personal and self.audience.channel:
            raise WikimemError("Personal memory is not used in a channel. Say it in a direct message.")
        return self.opening.personal(self.user).open() if personal else self.shared

    def workspaces(self) -> list[Workspace]:
        return [self.shared, *filter(None, [self.own])]

    def require_team(self, team: str | None) -> None:
        self.audience.require_team(self.shared.wiki.settings, team)

    def shown(self, update: Update) -> Update:
        hidden = self.hidden
        changed, removed = (
            tuple(p for p in paths if is_shown(p, hidden)) for paths in (update.changed, update.removed)
        )
        return replace(update, changed=changed, removed=removed)

    def search(self, query: Query) -> list[Hit]:
        hits = self.shared.index.search(replace(query, scope=self._narrowed(query.scope)), self.progress)
        if query.scope.teams is None and query.scope.folders is None and (own := self.own):
            hits += [replace(hit, personal=True) for hit in own.index.search(query, self.progress)]
        return sorted(hits, key=lambda hit: -hit.score)[: query.limit]

    def doubting(self, hit: Hit, scope: Scope) -> list[Hit]:
        """The facts that are marked as conflicting with a hit."""
        found = self.workspace(hit.personal).index.doubting(hit, scope if hit.personal else self._narrowed(scope))
        return [replace(each, personal=hit.personal) for each in found]

    def search_reranked(self, query: Query) -> list[Hit]:
        hits, wiki = self.search(replace(query, limit=max(query.limit, reranker.DEPTH))), self.shared.wiki
        return reranker.rerank(wiki.settings.reranker, wiki.root, query.in_full, hits)[: query.limit]

    def distil(self, workspace: Workspace, job: Job, budget: int) -> Report:
        with self._distiller(workspace, job.team, with_refused=job.with_refused) as distiller:
            return distiller.run(job, self.model, budget, self.progress)

    def remember(
        self,
        workspace: Workspace,
        message: Message,
        origin: str,
        team: str | None,
        topic: str | None = None,
        replaces: str | None = None,
    ) -> tuple[Draft, Fact]:
        if replaces is not None and workspace is self.shared:
            if (home := self.router.team_of_replaced(replaces)) and name_keys(home) & self.hidden:
                raise nothing_to_replace(replaces)
            team = home if team is None else team  # whose mode decides
        with self._distiller(workspace, team) as distiller:
            return distiller.remember(message, origin, team, topic, self.user, replaces)

    def repair(self, personal: bool, work: Callable[[Wiki], Repair], fact: str = "") -> Repair:
        return work(self.workspace(True).wiki) if personal else self.router.repair(work, fact, self.hidden)

    def _distiller(
        self, workspace: Workspace, team: str | None, *, with_refused: bool = False
    ) -> AbstractContextManager[Distiller]:
        if workspace is self.shared:
            self.require_team(team)
            return self.router.distiller(team, with_refused=with_refused)
        return nullcontext(workspace.distiller)

    def _narrowed(self, scope: Scope) -> Scope:
        return replace(scope, hidden=self.hidden)

    def message(self, text: str, time: datetime) -> Message:
        """Something that this user said."""
        return Message(digest(time, self.name, text)[:10], text, self.name, time)

    @cached_property
    def name(self) -> str:
        try:
            return one_line(self._name or self.user or self.shared.wiki.repository.owner() or getpass.getuser())
        except (KeyError, OSError):  # a container's user may have no name
            return "owner"


def now() -> datetime:
    return datetime.now().astimezone().replace(microsecond=0)


def admit(text: str) -> str:
    """What a person typed, fit to be stored or sent to a model."""
    check_length(text, "What you wrote")
    text, secrets = redact(tidy(text))
    if secrets:
        _log.warning("Removed %d secret%s from what you wrote.", secrets, "s" * (secrets > 1))
    return text
