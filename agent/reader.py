"""One user's view: the team's wiki and their own memory, with the model that they chose."""

import getpass
import logging
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from ..indexer import reranker
from ..indexer.hit import Hit
from ..indexer.query import Query
from ..indexer.reading import Progress
from ..wiki.draft import Draft
from ..wiki.facts import Fact
from ..wiki.store import Wiki
from ..wiki.text import digest, one_line, tidy
from ..wiki.upkeep.commands import Repair
from .distil.distiller import Distiller
from .distil.inbox import Job
from .distil.report import Report
from .model import ChatModel
from .redaction import redact
from .routing import Router
from .sources.message import Message
from .workspace import PersonalMemory, Workspace, hold, release

_log = logging.getLogger("wikimem")


class Reader:
    def __init__(self, wiki: Wiki, user: str | None, model: str | None, progress: Progress) -> None:
        self.user, self.progress = user, progress
        name = os.environ.get("WIKIMEM_MODEL") if model is None else model
        self.model = ChatModel(name) if name else None
        self.shared = hold(wiki)
        self.router = Router(self.shared)
        self.personal = PersonalMemory(user, self.shared.index.embedder.name)

    def close(self) -> None:
        release(self.shared)
        self.personal.close()
        if self.model:
            self.model.close()

    def workspace(self, personal: bool) -> Workspace:
        return self.personal.open() if personal else self.shared

    def workspaces(self) -> list[Workspace]:
        return [self.shared, *filter(None, [self.personal.existing()])]

    def search(self, query: Query) -> list[Hit]:
        hits = self.shared.index.search(query, self.progress)
        if query.scope.teams is None and query.scope.folders is None and (own := self.personal.existing()):
            hits += [replace(hit, personal=True) for hit in own.index.search(query, self.progress)]
        return sorted(hits, key=lambda hit: -hit.score)[: query.limit]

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
        if replaces is not None and team is None and workspace is self.shared:
            team = self.router.team_of_replaced(replaces)  # whose mode decides
        with self._distiller(workspace, team) as distiller:
            return distiller.remember(message, origin, team, topic, self.user, replaces)

    def repair(self, personal: bool, work: Callable[[Wiki], Repair], fact: str = "") -> Repair:
        return work(self.personal.open().wiki) if personal else self.router.repair(work, fact)

    def _distiller(
        self, workspace: Workspace, team: str | None, *, with_refused: bool = False
    ) -> AbstractContextManager[Distiller]:
        if workspace is self.shared:
            return self.router.distiller(team, with_refused=with_refused)
        return nullcontext(workspace.distiller)

    def message(self, text: str, time: datetime) -> Message:
        """Something that this user said."""
        return Message(digest(time, self.name, text)[:10], text, self.name, time)

    @cached_property
    def name(self) -> str:
        try:
            return one_line(self.user or self.shared.wiki.repository.owner() or getpass.getuser())
        except (KeyError, OSError):  # a container's user may have no name
            return "owner"


def now() -> datetime:
    return datetime.now().astimezone().replace(microsecond=0)


def admit(text: str) -> str:
    """What a person typed, fit to be stored or sent to a model."""
    text, secrets = redact(tidy(text))
    if secrets:
        _log.warning("Removed %d secret%s from what you wrote.", secrets, "s" * (secrets > 1))
    return text
