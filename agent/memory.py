"""WikiMemory: the one front door."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ..indexer.hit import Hit
from ..indexer.query import Query
from ..indexer.reading import Progress, Update, no_progress
from ..wiki import browsing
from ..wiki.access import Audience
from ..wiki.browsing import PageInfo, PageText, Team
from ..wiki.errors import WikimemError
from ..wiki.facts import Fact
from ..wiki.history import Change
from ..wiki.names import name_keys, safe_name, team_of
from ..wiki.settings import Settings, mode_named
from ..wiki.store import Wiki
from ..wiki.text import one_line
from ..wiki.upkeep import checking
from ..wiki.upkeep import commands as upkeep
from ..wiki.upkeep.commands import Repair
from ..wiki.upkeep.findings import Finding
from .chat import preparing
from .chat.answer import Answer, Prepared, Recall
from .chat.context import Budget
from .chat.given import Messages, read_messages
from .chat.history import History
from .chat.loop import Chat, Options
from .chat.preparing import ResponseFormat, Tools
from .chat.threads import ThreadInfo, ThreadStore, ThreadTurn, threads_of
from .counting.tokenizing import counter_for
from .distil.report import Report
from .entities import gathering
from .entities.gathering import Card
from .entities.saving import save_card
from .ingesting import Input, ingest_files, ingest_messages, ingest_pending, pending
from .reader import Reader, admit, now
from .scoping import Day, Names, listed, scope_of
from .sources.files import Selection
from .sources.message import Message
from .status import Status, status_of
from .workspace import Opening

if TYPE_CHECKING:  # imported on use, so that a search pays nothing for review
    from ..wiki.review.proposal import Decision, Proposal
    from .syncing import Sync

StrPath = str | os.PathLike[str]


class WikiMemory:
    """A wiki, as one user sees it. `user=None` is the local owner.

    `model` names the chat model: by default WIKIMEM_MODEL, and "" for none.
    `progress(doing, done, total)` is called during long work.
    """

    def __init__(
        self, path: StrPath, user: str | None = None, *, model: str | None = None, progress: Progress | None = None
    ) -> None:
        opening = Opening(Wiki(Path(path).expanduser()), model)
        try:
            self._opened: Reader | None = Reader(opening, Audience(user), progress or no_progress)
        except WikimemError:
            opening.close()
            raise
        self._is_borrowed = False

    @classmethod
    def init(
        cls,
        path: StrPath,
        user: str | None = None,
        *,
        learn: bool = False,
        model: str | None = None,
        progress: Progress | None = None,
        review: str | None = None,
        codeowners: bool = False,
        workflow: bool = False,
    ) -> Self:
        """Make a new or existing folder a wiki, and open it. No page is altered."""
        mode = None if review is None else mode_named(review)
        wiki = Wiki.init(Path(path).expanduser(), Settings(learn=learn), review=mode)
        if codeowners or workflow:
            from ..wiki.review.scaffolding import write_forge_files

            write_forge_files(wiki, codeowners=codeowners, workflow=workflow)
        return cls(path, user, model=model, progress=progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        reader, self._opened = self._opened, None
        if reader and not self._is_borrowed:
            reader.opening.close()

    def as_user(
        self,
        user: str | None,
        *,
        name: str | None = None,
        channel: str | None = None,
        members: Names = None,
        progress: Progress | None = None,
    ) -> Self:
        """The same open wiki as another reader has it, for a server. It costs nothing, and needs no closing.

        With a `channel`, it holds only what all of the channel's `members` may read; None means anybody.
        """
        if not self._reader.audience.is_owner:
            raise WikimemError("Only the local owner may act for another user. Open the wiki with no user.")
        present = None if members is None else frozenset(listed(members) or ())
        view = copy(self)
        view._opened = Reader(self._reader.opening, Audience(user, channel, present), progress or no_progress, name)
        view._is_borrowed = True
        return view

    @property
    def model(self) -> str | None:
        """The chat model's name; None where wikimem works by extraction."""
        return self._reader.model.name if self._reader.model else None

    def refresh(self) -> Update:
        """On return the index matches the files, vectors included."""
        return self._reader.shown(self._reader.shared.index.refresh(self._reader.progress))

    def watch(self, *, stop: threading.Event | None = None, poll: bool = False) -> Iterator[Update]:
        """Keep the index current, and sync, until `stop` is set. Yields the first refresh, then each with a change."""
        from .watching import watch

        return watch(self._reader, stop or threading.Event(), poll=poll)

    def ingest(
        self,
        path: Input | Sequence[Input],
        team: str | None = None,
        *,
        again: bool = False,
        channels: Names = None,
        private: bool = False,
        dry_run: bool = False,
        refused: bool = False,
    ) -> Report:
        """Distil files, folders or streams of chat or notes. Messages seen before are skipped, unless `again`."""
        inputs = path if isinstance(path, Sequence) and not isinstance(path, str) else [path]
        selection = Selection(tuple(listed(channels) or ()), private)
        team = self._team(team)
        return ingest_files(self._reader, inputs, team, selection, again=again, dry_run=dry_run, refused=refused)

    def learn(
        self,
        messages: Sequence[Message],
        team: str | None = None,
        *,
        origin: str = "messages",
        verbatim: bool = False,
        personal: bool = False,
    ) -> Report:
        """Distil messages that a program holds. With `verbatim`, each is kept as it is."""
        team = (_checked if personal else self._team)(team)
        return ingest_messages(self._reader, messages, team, origin, verbatim=verbatim, personal=personal)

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
        team, topic = (_checked if personal else self._team)(team), _checked(topic)
        reader, text = self._reader, admit(text)
        if not text:
            raise WikimemError("There is nothing to remember. Give a sentence, such as: Deploys go out on Thursdays.")
        workspace, message = reader.workspace(personal), reader.message(text, now())
        return reader.remember(workspace, message, "remember", team, topic, replaces)[1]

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
        wiki = self._wiki(personal)
        keys = None if team is None else name_keys(team)
        return [
            fact
            for fact in (wiki.facts() if wiki else [])
            if (outdated or not fact.outdated) and (keys is None or team_of(fact.path) in keys)
        ]

    def teams(self) -> list[Team]:
        return browsing.teams(self._reader.wiki, self._reader.hidden)

    def pages(self, team: str | None = None, *, personal: bool = False) -> list[PageInfo]:
        return browsing.pages(wiki, team) if (wiki := self._wiki(personal)) else []

    def page(self, path: str, *, personal: bool = False) -> PageText:
        if not (wiki := self._wiki(personal)):
            raise browsing.no_such_page(path)
        return browsing.page(wiki, path)

    def cards(self, name: str | None = None) -> list[Card]:
        """The people, projects and systems, each with its facts; or all who bear a name or alias."""
        return gathering.cards(self._reader, name)

    def save_card(
        self,
        name: str,
        team: str | None = None,
        *,
        kind: str | None = None,
        aliases: Names = None,
        personal: bool = False,
    ) -> Repair:
        """Give a card a page, or add aliases to it. A namesake gets a qualifier: "Jihoon (design)"."""
        team = None if personal else self._team(team)
        return save_card(self._reader, _checked(name) or "", team, kind, listed(aliases) or (), personal=personal)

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
        earlier: Messages | None = None,
        history: str = "summary",
        k: int | None = None,
        history_tokens: int | None = None,
    ) -> Answer:
        """Answer with citations. Never writes a team page.

        The conversation so far is the stored `thread`, or else `earlier`: OpenAI-style messages, which are not stored.
        """
        scope = scope_of(teams, folders, tags, since, until, as_of)
        given = None if earlier is None else read_messages(earlier)
        options = Options(
            thread, self._budget(budget, History(history, k, history_tokens)), scope, rerank, earlier=given
        )
        return Chat(self._reader, options).say(question, on_text=on_text)

    def chat(
        self,
        thread: str = "default",
        *,
        team: str | None = None,
        learn: bool | None = None,
        budget: int | None = None,
        rerank: bool = False,
        history: str = "summary",
        k: int | None = None,
        history_tokens: int | None = None,
        personal: bool = False,
    ) -> Chat:
        """A conversation that writes back: to `team` when asked to remember, and with `learn` also unasked.

        With `personal` it writes to personal memory alone.
        `history` is buffer, window (of `k` turns), tokens or summary; the last two keep within `history_tokens`.
        """
        if personal and (team is not None or learn):
            raise WikimemError("A personal chat writes nothing to the wiki. Leave out the team and `learn`.")
        team, limits = self._team(team), self._budget(budget, History(history, k, history_tokens))
        learns = self._reader.shared.wiki.settings.learn if learn is None else learn
        shares = not personal
        options = Options(thread, limits, rerank=rerank, team=team, writes_wiki=shares, learns=learns and shares)
        return Chat(self._reader, options)

    def recall(
        self,
        question: str,
        budget: int | None = None,
        *,
        teams: Names = None,
        folders: Names = None,
        tags: Names = None,
        since: Day = None,
        until: Day = None,
        as_of: Day = None,
        rerank: bool = False,
    ) -> Recall:
        """What memory holds on a question, as numbered text of at most `budget` tokens. No model is called."""
        scope = scope_of(teams, folders, tags, since, until, as_of)
        return preparing.recall_text(self._reader, question, self._budget(budget), scope, rerank=rerank)

    def prepare(
        self,
        messages: Messages,
        *,
        tools: Tools = None,
        response_format: ResponseFormat = None,
        budget: int | None = None,
        teams: Names = None,
        tokenizer: str | None = None,
    ) -> Prepared:
        """OpenAI-style messages with memory added, trimmed so that they and the schemas fit. No model is called."""
        scope, limits = scope_of(teams, None, None, None, None, None), self._budget(budget, tokenizer=tokenizer)
        return preparing.prepare(self._reader, messages, tools, response_format, limits, scope)

    def threads(self) -> list[ThreadInfo]:
        """This reader's threads, newest first."""
        return threads_of(self._reader.shared.wiki.local_dir, self._reader.thread_owner)

    def thread(self, name: str) -> list[ThreadTurn]:
        """Every turn of a thread, oldest first; none where it has not been started."""
        return self._thread(name).whole(self._reader.hidden)

    def delete_thread(self, name: str) -> None:
        """Remove a thread's turns and summary. Facts that were distilled from it stay."""
        self._thread(name).delete()

    def history(self, target: str, *, personal: bool = False) -> list[Change]:
        """Who changed a page (by path) or a fact (by id), and when. Newest first."""
        return (self._reader.workspace(True).wiki if personal else self._reader.wiki).history(target)

    def check(self, *, stale_days: int = 365) -> list[Finding]:
        """What is wrong with the pages, by file and line."""
        return checking.check(self._reader.wiki, stale_days)

    def forget(self, fact: str, *, personal: bool = False) -> Repair:
        """Remove a fact, given by id or sentence, so that no ingest brings it back. Git's history still has it."""
        return self._reader.repair(personal, lambda wiki: upkeep.forget(wiki, fact, self._reader.user), fact)

    def restore(self, fact: str, *, personal: bool = False) -> Repair:
        """Make an outdated fact current again."""
        return self._reader.repair(personal, lambda wiki: upkeep.restore(wiki, fact, self._reader.user), fact)

    def move(self, fact: str, topic: str, *, personal: bool = False) -> Repair:
        return self._reader.repair(personal, lambda wiki: upkeep.move(wiki, fact, topic, self._reader.user), fact)

    def merge(self, topic: str, into: str, *, personal: bool = False) -> Repair:
        return self._reader.repair(personal, lambda wiki: upkeep.merge(wiki, topic, into, self._reader.user))

    def undo(self, *, personal: bool = False, commit: str | None = None) -> Repair:
        """Take back wikimem's last write, which for a named user is their own last; or one of `Report.commits`."""
        if not personal and commit is None:
            self._reader.router.require_last_write_merged(self._reader.user)
        return self._reader.repair(personal, lambda wiki: upkeep.undo(wiki, self._reader.user, commit))

    def proposals(self, team: str | None = None) -> list["Proposal"]:
        """What waits for review, oldest first, as of the last sync or write."""
        from . import reviewing

        return reviewing.proposals(self._reader, team)

    def proposal(self, proposal: str) -> "Proposal":
        from . import reviewing

        return reviewing.proposal(self._reader, proposal)

    def approve(
        self, proposal: str, *, only: Names = None, refuse: Names = None, override: bool = False, seen: Names = None
    ) -> "Decision":
        """Merge a proposal. Facts in `refuse`, or not in `only`, are refused. With `override` it wins its clashes.

        `seen` are the facts that the reviewer saw: if it holds any other, nothing is decided.
        """
        from . import reviewing

        return reviewing.approve(
            self._reader, proposal, listed(only), listed(refuse) or (), override=override, shown=listed(seen)
        )

    def reject(self, proposal: str, *, only: Names = None) -> "Decision":
        """Refuse a proposal, or `only` some of its facts. No clone proposes them again unless asked to."""
        from . import reviewing

        return reviewing.reject(self._reader, proposal, listed(only))

    def sync(self) -> "Sync":
        """Fetch, merge and push; learn which proposals were merged or closed; refresh the index."""
        from . import reviewing

        return reviewing.sync(self._reader)

    def syncing(self) -> AbstractContextManager[None]:
        """For a program that runs long: sync in the background, every `sync_interval`, until the block ends."""
        from .syncing import in_background

        return in_background(self._reader.shared)

    def status(self) -> Status:
        return status_of(self._reader)

    @property
    def _reader(self) -> Reader:
        if not self._opened or self._opened.opening.is_closed:
            raise WikimemError("This WikiMemory is closed. Open the wiki again.")
        return self._opened

    def _wiki(self, personal: bool) -> Wiki | None:
        return (own.wiki if (own := self._reader.own) else None) if personal else self._reader.wiki

    def _budget(self, tokens: int | None, history: History | None = None, tokenizer: str | None = None) -> Budget:
        total = self._reader.shared.wiki.settings.budget if tokens is None else tokens
        model = self._reader.model
        count = model.count if model and not tokenizer else counter_for(None, tokenizer)
        return Budget(total, count, history or History())

    def _thread(self, name: str) -> ThreadStore:
        return ThreadStore(self._reader.shared.wiki.local_dir, self._reader.thread_owner, name)

    def _team(self, team: str | None) -> str | None:
        """A team that cannot be written to is refused before any input is queued under it."""
        self._reader.require_team(team := _checked(team))
        return team


def _checked(name: str | None) -> str | None:
    if name is not None:
        safe_name(name)
    return name and one_line(name)
