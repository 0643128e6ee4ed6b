"""A distilling run: take the unseen messages, propose, check against the wiki, commit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...indexer.index import Index
from ...indexer.reading import Progress
from ...wiki.draft import Draft
from ...wiki.facts import Fact
from ...wiki.names import in_team
from ...wiki.store import Wiki
from ..model import ChatModel
from .candidate import Batch, Candidate, typed
from .extraction import extract_from_chat
from .inbox import Inbox, Job
from .minutes import extract_from_note
from .proposals import Nearby, propose
from .reconciling import Reconciler, TeamFacts
from .report import Report, total
from .topics import Filer

_MESSAGES_A_COMMIT = 500
_FACTS_SHOWN = 30


class Distiller:
    def __init__(self, wiki: Wiki, index: Index) -> None:
        self._wiki, self._index = wiki, index
        self.inbox = Inbox(wiki.local_dir)

    def run(self, job: Job, model: ChatModel | None, budget: int, progress: Progress) -> Report:
        """Distil a job that is in the inbox. On a failure, what is not yet committed stays there."""
        messages, origin = job.conversation.messages, job.conversation.origin
        positions, reports, done, used = self._unread(job), [], 0, set[str]()
        if positions:
            progress(f"Distilling {origin}", 0, len(positions))
        for batch in self._batches(job, positions, model, budget):
            draft, _ = self.write(batch.candidates, origin, job.team, job.user)
            self.inbox.mark_seen(job, batch.finished)
            counts = len(draft.added), len(draft.confirmed), len(draft.replaced)
            reports.append(Report(0, *counts, pages=tuple(draft.edits_by_page()), refused=batch.refused))
            used |= {source.message for edit in draft.edits.values() for source in edit.new_sources}
            done += len(batch.finished)
            progress(f"Distilling {origin}", done, len(positions))
        self.inbox.remove(job)
        skipped = sum(message.id not in used for message in messages)
        return replace(total(*reports), messages=len(messages), skipped=skipped)

    def write(
        self, candidates: Sequence[Candidate], origin: str, team: str | None, user: str | None
    ) -> tuple[Draft, list[Fact]]:
        """Commit the candidates together. Gives what changed, and the fact that holds each candidate."""
        if not candidates:
            return Draft([], origin), []
        vectors = self._index.vectors_of([candidate.text for candidate in candidates])  # slow, so before the lock
        with self._wiki.writing(origin, user) as draft:
            folder = self._wiki.team_folder(team)
            facts = TeamFacts(list(draft.facts.values()), folder, self._index)
            reconciler = Reconciler(draft, facts, Filer(self._wiki, folder, self._index.embedder), candidates)
            return draft, list(map(reconciler.settle, candidates, vectors))

    def _unread(self, job: Job) -> list[int]:
        """Messages that this clone has not distilled, and that no other clone has made a fact of."""
        conversation, folder = job.conversation, self._wiki.team_folder(job.team)
        sources = [source for fact in self._wiki.facts() if in_team(fact.path, folder) for source in fact.sources]
        cited = {(source.message, source.time, source.quote) for source in sources}
        own = {at: conversation.messages[at].source(conversation.origin) for at in self.inbox.unseen(job)}
        return [at for at, source in own.items() if (source.message, source.time, source.quote) not in cited]

    def _batches(self, job: Job, positions: list[int], model: ChatModel | None, budget: int) -> Iterator[Batch]:
        conversation = job.conversation
        if conversation.kind == "typed":
            yield Batch([typed(conversation.messages[at], conversation.origin) for at in positions], positions)
        elif model:
            yield from propose(conversation, positions, model, budget, lambda texts: self._nearby(texts, job.team))
        else:
            extract = extract_from_chat if conversation.kind == "chat" else extract_from_note
            for start in range(0, len(positions), _MESSAGES_A_COMMIT):
                part = positions[start : start + _MESSAGES_A_COMMIT]
                yield Batch(extract(conversation, part, self._index.embedder), part)

    def _nearby(self, texts: list[str], team: str | None) -> Nearby:
        folder = self._wiki.team_folder(team)
        current = {fact.id: fact for fact in self._wiki.facts() if not fact.outdated}
        facts = TeamFacts(list(current.values()), folder, self._index)
        nearest = facts.nearest(self._index.embedder.passages(texts), _FACTS_SHOWN) if facts.ids else []
        return Nearby(Filer(self._wiki, folder, self._index.embedder).titles, [current[id_] for id_, _ in nearest])
