"""One user's view: the team's wiki and their own memory, with the model that they chose."""

import getpass
import logging
import os
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from ..indexer import reranker
from ..indexer.hit import Hit
from ..indexer.query import Query
from ..indexer.reading import Progress
from ..wiki.store import Wiki
from ..wiki.text import digest, one_line, tidy
from .distil.inbox import Job
from .distil.report import Report
from .model import ChatModel
from .redaction import redact
from .sources.message import Message
from .workspace import PersonalMemory, Workspace, hold, release

_log = logging.getLogger("wikimem")


class Reader:
    def __init__(self, wiki: Wiki, user: str | None, model: str | None, progress: Progress) -> None:
        self.user, self.progress = user, progress
        name = os.environ.get("WIKIMEM_MODEL") if model is None else model
        self.model = ChatModel(name) if name else None
        self.shared = hold(wiki)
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
        return workspace.distiller.run(job, self.model, budget, self.progress)

    def message(self, text: str, time: datetime) -> Message:
        """Something that this user said."""
        return Message(digest(time, self._name, text)[:10], text, self._name, time)

    @cached_property
    def _name(self) -> str:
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
