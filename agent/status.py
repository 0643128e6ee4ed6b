"""A wiki's state at a glance."""

from dataclasses import dataclass

from ..wiki.access import is_shown
from .ingesting import pending
from .reader import Reader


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
    review: str = "direct"  # the wiki's mode, which a team's own overrides
    proposals: tuple[str, ...] = ()  # the ids of those that wait for review


def status_of(reader: Reader) -> Status:
    from .reviewing import proposals

    wiki, hidden, index = reader.wiki, reader.hidden, reader.shared.index.condition(reader.progress)
    waiting = [(job, len(space.distiller.inbox.unseen(job))) for space, job in pending(reader)]
    return Status(
        root=str(wiki.root),
        pages=len(wiki.listing().stamps) if hidden else index.pages,
        facts=sum(not fact.outdated for fact in wiki.facts()),
        passages=index.passages,
        unembedded=index.unembedded,
        embedder=wiki.settings.embedder,
        model=reader.model.name if reader.model else None,
        budget=wiki.settings.budget,
        pending=tuple(f"{job.conversation.origin}: {n} message{'s' * (n > 1)}" for job, n in waiting if n),
        problems=tuple(problem for path, problem in index.problems.items() if is_shown(path, hidden)),
        review=wiki.settings.review,
        proposals=tuple(proposal.id for proposal in proposals(reader)),
    )
