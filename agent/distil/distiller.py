"""A distilling run: take the unseen messages, propose, check against the wiki, commit."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from ...indexer.index import Index
from ...indexer.query import Scope
from ...indexer.reading import Progress, no_progress
from ...wiki.access import hidden_from_readers_of
from ...wiki.draft import Draft
from ...wiki.errors import WikimemError
from ...wiki.facts import Fact
from ...wiki.names import in_team, team_of
from ...wiki.store import Wiki
from ..model import ChatModel
from ..prompts import prompt
from ..sources.message import Message
from . import personal, policy, revisions
from .candidate import Batch, Candidate, typed
from .extraction import extract_from_chat
from .handwritten import contradicted_passages
from .inbox import Inbox, Job
from .minutes import extract_from_note
from .proposals import Nearby, propose
from .reconciling import Reconciler, TeamFacts
from .report import Report, total
from .topics import Filer

_MESSAGES_A_COMMIT = 500
_FACTS_SHOWN = 30
_log = logging.getLogger("wikimem")


class Distiller:
    def __init__(self, wiki: Wiki, index: Index, *, is_personal: bool = False) -> None:
        self._wiki, self._index, self._is_personal = wiki, index, is_personal
        self.inbox = Inbox(wiki.local_dir)

    def run(self, job: Job, model: ChatModel | None, budget: int, progress: Progress) -> Report:
        """Distil a job that is in the inbox. On a failure, what is not yet committed stays there."""
        with self.inbox.claiming(job):
            report = self._distil(job, self.inbox.unseen(job), model, budget, progress, self.inbox.mark_seen)
            self.inbox.remove(job)
        return report

    def rehearse(self, job: Job, model: ChatModel | None, budget: int, progress: Progress, *, again: bool) -> Report:
        """As `run`, for a wiki that only pretends to write. The inbox stays as it is."""
        unseen = list(range(len(job.conversation.messages))) if again else self.inbox.unseen(job)
        return self._distil(job, unseen, model, budget, progress, lambda *_: None)

    def remember(
        self,
        message: Message,
        origin: str,
        team: str | None,
        topic: str | None,
        user: str | None,
        replaces: str | None = None,
    ) -> tuple[Draft, Fact]:
        """Keep a message word for word. Gives what changed, and the fact that holds it."""
        draft, facts = self._write([replace(typed(message, origin, topic), replaces=replaces)], origin, team, user)
        fact = facts[0]
        return draft, replace(fact, proposal=draft.proposals.get(fact.id)) if fact.id in draft.added else fact

    def _distil(
        self,
        job: Job,
        unseen: list[int],
        model: ChatModel | None,
        budget: int,
        progress: Progress,
        mark_seen: Callable[[Job, list[int]], None],
    ) -> Report:
        messages, origin = job.conversation.messages, job.conversation.origin
        # A note of which no line is known is another note of the same name.
        is_revised = job.conversation.kind == "note" and len(unseen) < len(messages)
        gone = revisions.unsupported(job.conversation, self._team_facts(job.team)) if is_revised else []
        positions, reports, done, used = self._unread(job, unseen, gone), [], 0, set[str]()
        sent, received = model.spent if model else (0, 0)
        if positions:
            progress(f"Distilling {origin}", 0, len(positions))
        for batch in self._batches(job, positions, model, budget):
            candidates = revisions.as_revisions(batch.candidates, gone)
            may_retire = None if batch.shown is None else {fact.id: fact.text for fact in gone} | {**batch.shown}
            draft, _ = self._write(candidates, origin, job.team, job.user, progress, may_retire)
            mark_seen(job, batch.finished)
            reports.append(replace(self._report(draft), refused=batch.refused))
            used |= {source.message for edit in draft.edits.values() for source in edit.new_sources}
            done += len(batch.finished)
            progress(f"Distilling {origin}", done, len(positions))
        if gone:
            reports.append(self._retire_unsupported(job))
        if model:
            reports.append(Report(tokens_sent=model.spent[0] - sent, tokens_received=model.spent[1] - received))
        skipped = sum(message.id not in used for message in messages)
        return replace(total(*reports), messages=len(messages), skipped=skipped)

    def _write(
        self,
        candidates: Sequence[Candidate],
        origin: str,
        team: str | None,
        user: str | None,
        progress: Progress = no_progress,
        may_retire: Mapping[str, str] | None = None,
    ) -> tuple[Draft, list[Fact]]:
        """Commit the candidates together. Gives what changed, and the fact that holds each that was not forgotten."""
        if not candidates:
            return Draft([], origin), []
        # What is slow comes before the lock.
        reserved = {}
        if self._is_personal:
            reserved = {topic: self._wiki.topic_path("", topic) for topic in (personal.PROFILE, personal.EPISODES)}
            candidates = personal.filed(candidates, self._index.embedder)
        vectors = self._index.vectors_of([candidate.text for candidate in candidates])
        scope = Scope(hidden=hidden_from_readers_of(self._wiki.settings, team))
        passages = contradicted_passages(candidates, vectors, self._index, scope, progress)
        with self._wiki.writing(origin, user) as draft:
            if candidates[0].as_typed and (named := candidates[0].replaces) is not None:
                team = self._home_of(named, draft, team)
            folder = self._wiki.team_folder(team)
            facts = TeamFacts(list(draft.facts.values()), folder, self._index)
            filer = Filer(self._wiki, folder, self._index.embedder, reserved.values())
            events = reserved.get(personal.EPISODES)
            reconciler = Reconciler(draft, facts, filer, candidates, events, may_retire, is_personal=self._is_personal)
            return draft, list(filter(None, map(reconciler.settle, candidates, vectors, passages)))

    def _retire_unsupported(self, job: Job) -> Report:
        with self._wiki.writing(job.conversation.origin, job.user) as draft:
            for fact in revisions.unsupported(job.conversation, self._team_facts(job.team)):
                draft.retire(fact.id)
        return self._report(draft)

    def _team_facts(self, team: str | None) -> list[Fact]:
        folder = self._wiki.team_folder(team)
        return [fact for fact in self._wiki.facts() if in_team(fact.path, folder)]

    def _home_of(self, fact_id: str, draft: Draft, team: str | None) -> str | None:
        """The team of a fact that a person asks to replace. Under the lock, since two may ask at once."""
        if not (fact := draft.facts.get(fact_id)):
            raise nothing_to_replace(fact_id)
        if fact.outdated:
            remedy = f"Name its successor, {fact.replaced_by}." if fact.replaced_by else "Leave the id out."
            raise WikimemError(f"The fact {fact_id} is outdated already. {remedy}")
        if team is not None and not in_team(fact.path, self._wiki.team_folder(team)):
            raise WikimemError(f"The fact {fact_id} is in {fact.path}, not in the team {team}. Leave the team out.")
        return team_of(fact.path) or None

    def _unread(self, job: Job, unseen: list[int], gone: Sequence[Fact]) -> list[int]:
        """Messages that this clone has not distilled, and that no other clone has made a fact of."""
        conversation, facts, gone_ids = job.conversation, self._team_facts(job.team), {fact.id for fact in gone}
        cited = {(source.message, source.time, source.quote) for fact in facts for source in fact.sources}
        own = {at: conversation.messages[at].source(conversation.origin) for at in unseen}
        unread = {at for at, source in own.items() if (source.message, source.time, source.quote) not in cited}
        # A line of a note that is changed back has been read before, but its fact is in History.
        back = {source.message for fact in facts if fact.replaced_by in gone_ids for source in fact.sources}
        return [at for at, message in enumerate(conversation.messages) if at in unread or message.id in back]

    def _batches(self, job: Job, positions: list[int], model: ChatModel | None, budget: int) -> Iterator[Batch]:
        conversation = job.conversation
        if conversation.kind == "typed":
            yield Batch([typed(conversation.messages[at], conversation.origin) for at in positions], positions)
            return
        rules = policy.policy_for(self._wiki, self._wiki.team_folder(job.team))
        if model:
            rules = rules or prompt("personal") * self._is_personal
            yield from propose(
                conversation, positions, model, budget, rules, lambda texts: self._nearby(texts, job.team)
            )
            return
        if rules and positions:
            _log.warning("Only a chat model can follow %s, and none is named. Read the diff.", policy.FILE_NAME)
        from_chat = personal.extract_personal if self._is_personal else extract_from_chat
        extract, start = from_chat if conversation.kind == "chat" else extract_from_note, 0
        # A commit costs as much as the pages are long, so batches grow with the run, and its time stays linear.
        while part := positions[start : start + max(_MESSAGES_A_COMMIT, start)]:
            yield Batch(extract(conversation, part, self._index.embedder), part)
            start += len(part)

    def _nearby(self, texts: list[str], team: str | None) -> Nearby:
        folder = self._wiki.team_folder(team)
        current = {fact.id: fact for fact in self._wiki.facts() if not fact.outdated}
        facts = TeamFacts(list(current.values()), folder, self._index)
        nearest = facts.nearest(self._index.embedder.passages(texts), _FACTS_SHOWN) if facts.ids else []
        return Nearby(Filer(self._wiki, folder, self._index.embedder).titles, [current[id_] for id_, _ in nearest])

    def _report(self, draft: Draft) -> Report:
        ids = dict.fromkeys([*draft.added, *draft.confirmed, *draft.replaced, *draft.retired])
        facts = tuple(replace(draft.facts[id_], proposal=draft.proposals.get(id_) or None) for id_ in ids)
        if self._wiki.is_reviewed:
            changed = draft.proposals.keys() & {*draft.added, *draft.confirmed, *draft.retired}
            return Report(
                facts=tuple(fact for fact in facts if fact.id in draft.proposals),
                conflicts=len(draft.doubtful),
                proposed=sum(not draft.facts[id_].proposal for id_ in changed),  # not those that were pending
                proposals=tuple(filter(None, draft.proposals.values())),
                refused_before=draft.refused_before,
            )
        counts = len(draft.added), len(draft.confirmed), len(draft.replaced)
        pages = tuple({*draft.edits_by_page(), *draft.links})
        report = Report(0, *counts, pages=pages, retired=len(draft.retired), conflicts=len(draft.doubtful))
        return replace(report, facts=facts, commits=(draft.commit,) * bool(draft.commit))


def nothing_to_replace(fact_id: str) -> WikimemError:
    return WikimemError(f"There is no fact `{fact_id}` to replace. `wikimem facts` lists the ids.")
