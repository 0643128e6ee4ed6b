"""WikiMemory: the one front door."""

import logging
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ..indexer.hit import Hit
from ..indexer.query import Query
from ..indexer.reading import Progress, Update, no_progress
from ..wiki import checking, upkeep
from ..wiki.errors import WikimemError
from ..wiki.facts import Fact
from ..wiki.findings import Finding
from ..wiki.history import Change
from ..wiki.names import name_keys, safe_name, team_of
from ..wiki.settings import Settings
from ..wiki.store import Wiki
from ..wiki.text import one_line, tidy
from ..wiki.upkeep import Repair
from .chat.answer import Answer
from .chat.context import Budget
from .chat.loop import Chat, Options
from .distil.report import Report
from .ingesting import Input, ingest_files, ingest_pending, pending
from .reader import Reader, admit, now
from .scoping import Day, Names, listed, scope_of
from .sources.files import Selection

StrPath = str | os.PathLike[str]
_log = logging.getLogger("wikimem")


@dataclass(frozen=True)
class Status:
    root: str
    pages: int
    facts: int
    passages: int
    unembedded: int  # passages that only keywords find so far
    embedder: str
    model: str | None
    budget: int
    pending: tuple[str, ...]  # input that is not yet distilled
    problems: tuple[str, ...]  # files that are left out or partly read, each with the reason


class WikiMemory:
    """A wiki, as one user sees it. `user=None` is the local owner.

    `model` names the chat model: by default WIKIMEM_MODEL, and "" for none.
    `progress(doing, done, total)` is called during long work.
    """

    def __init__(
        self, path: StrPath, user: str | None = None, *, model: str | None = None, progress: Progress | None = None
    ) -> None:
        if user is not None and (not tidy(user) or not user.isprintable()):
            raise WikimemError("The user id is empty or has control codes. Give an id, or none for the local owner.")
        self._opened: Reader | None = Reader(Wiki(Path(path).expanduser()), user, model, progress or no_progress)

    @classmethod
    def init(
        cls,
        path: StrPath,
        user: str | None = None,
        *,
        learn: bool = False,
        model: str | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Make a new or existing folder a wiki, and open it. No page is altered."""
        Wiki.init(Path(path).expanduser(), Settings(learn=learn))
        return cls(path, user, model=model, progress=progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        reader, self._opened = self._opened, None
        if reader:
            reader.close()

    @property
    def model(self) -> str | None:
        """The chat model's name; None where wikimem works by extraction."""
        return self._reader.model.name if self._reader.model else None

    def refresh(self) -> Update:
        """On return the index matches the files, vectors included."""
        return self._reader.shared.index.refresh(self._reader.progress)

    def watch(self, *, stop: threading.Event | None = None, poll: bool = False) -> Iterator[Update]:
        """Keep the index current until `stop` is set. Yields the first refresh, then each that changed something."""
        from ..indexer.watcher import changes

        for count, _ in enumerate(changes(self._reader.shared.wiki.root, stop or threading.Event(), poll=poll)):
            try:
                update = self.refresh()
            except WikimemError as error:
                if not count:
                    raise
                _log.warning("%s", error)
                continue
            if not count:
                self._reader.shared.index.embedder.load()  # or the first edit would wait for it
            if not count or update != Update():
                yield update

    def ingest(
        self,
        path: Input | Sequence[Input],
        team: str | None = None,
        *,
        again: bool = False,
        channels: Names = None,
        private: bool = False,
        dry_run: bool = False,
    ) -> Report:
        """Distil files, folders or streams of chat or notes. Messages seen before are skipped, unless `again`."""
        inputs = path if isinstance(path, Sequence) and not isinstance(path, str) else [path]
        selection = Selection(tuple(listed(channels) or ()), private)
        return ingest_files(self._reader, inputs, _checked(team), selection, again=again, dry_run=dry_run)

    def resume(self) -> Report:
        """Distil the input that a failure or an interrupt left pending."""
        return ingest_pending(self._reader)

    def discard_pending(self) -> None:
        for workspace, job in pending(self._reader):
            workspace.distiller.inbox.remove(job)

    def remember(
        self,
        text: str,
        team: str | None = None,
        topic: str | None = None,
        *,
        personal: bool = False,
        replaces: str | None = None,
    ) -> Fact:
        """Keep a sentence as typed. `replaces` is the id of a fact that it makes untrue."""
        team, topic = _checked(team), _checked(topic)
        reader, text = self._reader, admit(text)
        if not text:
            raise WikimemError("There is nothing to remember. Give a sentence, such as: Deploys go out on Thursdays.")
        distiller = reader.workspace(personal).distiller
        return distiller.remember(reader.message(text, now()), "remember", team, topic, reader.user, replaces)[1]

    def search(
        self,
        question: str,
        limit: int = 10,
        teams: Names = None,
        *,
        folders: Names = None,
        tags: Names = None,
        since: Day = None,
        until: Day = None,
        as_of: Day = None,
        rerank: bool = False,
    ) -> list[Hit]:
        """The best passages first. Outdated facts are left out."""
        if limit < 0:
            raise WikimemError(f"The limit is {limit}. Give the number of hits that you want.")
        query = Query(question, limit, scope_of(teams, folders, tags, since, until, as_of))
        return self._reader.search_reranked(query) if rerank else self._reader.search(query)

    def facts(self, team: str | None = None, outdated: bool = False, *, personal: bool = False) -> list[Fact]:
        """The current facts, in page order; `outdated` adds the replaced ones."""
        workspace = self._reader.personal.existing() if personal else self._reader.shared
        keys = None if team is None else name_keys(team)
        return [
            fact
            for fact in (workspace.wiki.facts() if workspace else [])
            if (outdated or not fact.outdated) and (keys is None or team_of(fact.path) in keys)
        ]

    def ask(
        self,
        question: str,
        thread: str | None = None,
        budget: int | None = None,
        *,
        teams: Names = None,
        folders: Names = None,
        tags: Names = None,
        since: Day = None,
        until: Day = None,
        as_of: Day = None,
        rerank: bool = False,
        on_text: Callable[[str], None] | None = None,
    ) -> Answer:
        """Answer with citations, carrying on a thread if one is named. Never writes a team page."""
        options = Options(thread, self._budget(budget), scope_of(teams, folders, tags, since, until, as_of), rerank)
        return Chat(self._reader, options).say(question, on_text=on_text)

    def chat(
        self,
        thread: str = "default",
        *,
        team: str | None = None,
        learn: bool | None = None,
        budget: int | None = None,
        rerank: bool = False,
    ) -> Chat:
        """A conversation that writes back: to `team` when asked to remember, and with `learn` also unasked."""
        team = _checked(team)
        learns = self._reader.shared.wiki.settings.learn if learn is None else learn
        options = Options(thread, self._budget(budget), rerank=rerank, team=team, writes_wiki=True, learns=learns)
        return Chat(self._reader, options)

    def history(self, target: str, *, personal: bool = False) -> list[Change]:
        """Who changed a page (by path) or a fact (by id), and when. Newest first."""
        return self._reader.workspace(personal).wiki.history(target)

    def check(self, *, stale_days: int = 365) -> list[Finding]:
        """What is wrong with the pages, by file and line."""
        return checking.check(self._reader.shared.wiki, stale_days)

    def forget(self, fact: str, *, personal: bool = False) -> Repair:
        """Remove a fact, given by id or sentence, so that no ingest brings it back. Git's history still has it."""
        return upkeep.forget(self._reader.workspace(personal).wiki, fact, self._reader.user)

    def restore(self, fact: str, *, personal: bool = False) -> Repair:
        """Make an outdated fact current again."""
        return upkeep.restore(self._reader.workspace(personal).wiki, fact, self._reader.user)

    def move(self, fact: str, topic: str, *, personal: bool = False) -> Repair:
        return upkeep.move(self._reader.workspace(personal).wiki, fact, topic, self._reader.user)

    def merge(self, topic: str, into: str, *, personal: bool = False) -> Repair:
        return upkeep.merge(self._reader.workspace(personal).wiki, topic, into, self._reader.user)

    def undo(self, *, personal: bool = False) -> Repair:
        """Take back wikimem's last write; for a named user, their own last."""
        return upkeep.undo(self._reader.workspace(personal).wiki, self._reader.user)

    def status(self) -> Status:
        reader = self._reader
        wiki, index = reader.shared.wiki, reader.shared.index.condition(reader.progress)
        waiting = [(job, len(space.distiller.inbox.unseen(job))) for space, job in pending(reader)]
        return Status(
            root=str(wiki.root),
            pages=index.pages,
            facts=len(self.facts()),
            passages=index.passages,
            unembedded=index.unembedded,
            embedder=wiki.settings.embedder,
            model=self.model,
            budget=wiki.settings.budget,
            pending=tuple(f"{job.conversation.origin}: {n} message{'s' * (n > 1)}" for job, n in waiting if n),
            problems=index.problems,
        )

    @property
    def _reader(self) -> Reader:
        if not self._opened:
            raise WikimemError("This WikiMemory is closed. Open the wiki again.")
        return self._opened

    def _budget(self, tokens: int | None) -> Budget:
        return Budget(self._reader.shared.wiki.settings.budget if tokens is None else tokens)


def _checked(name: str | None) -> str | None:
    """A team or topic that is unusable is refused before any input is queued under it."""
    if name is not None:
        safe_name(name)
    return name and one_line(name)
