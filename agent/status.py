"""A wiki's state at a glance."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..indexer.index import Condition
from ..indexer.survey import survey
from ..wiki.access import is_shown
from ..wiki.errors import WikimemError
from ..wiki.writing.diagnosing import git_faults
from .ingesting import pending
from .local import check_local_state
from .reader import Reader

_DAMAGED = "The index was damaged, and has been started again. `wikimem index` completes it."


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
    branch: str | None = None  # None on a detached HEAD
    # What is wrong, with its remedy, by part: git, embedder, model, index, pending or review. Sound ones are left out.
    diagnosis: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)


def status_of(reader: Reader) -> Status:
    """A part that fails is named, and the others are still looked at."""
    from .reviewing import proposals

    diagnosis: dict[str, tuple[str, ...]] = {}

    @contextmanager
    def examining(part: str) -> Iterator[list[str]]:
        found: list[str] = []
        try:
            yield found
        except WikimemError as error:
            found.append(str(error))
        if found:
            diagnosis[part] = tuple(found)

    wiki, hidden, shared, is_owner = reader.wiki, reader.hidden, reader.shared, reader.audience.is_owner
    branch, index, waiting, open_ids = "", None, [], []
    with examining("git") as found:
        shared.wiki.recover()
        branch = wiki.repository.branch()
        for fault in git_faults(wiki.repository) if is_owner else ():
            found.append(fault)
    with examining("embedder") as found:
        found += filter(None, [shared.index.embedder.obstacle()])
    with examining("model"):
        if reader.model and is_owner:
            reader.model.check()
    with examining("index") as found:
        index = shared.index.condition(reader.progress, verify=is_owner)
        found += [_DAMAGED] * index.was_damaged
    if not index:
        pages, problems = survey(shared.wiki)
        index = Condition(pages, 0, 0, problems | shared.wiki.listing().skipped)
    with examining("pending") as found:
        waiting = [(job, len(space.distiller.inbox.unseen(job))) for space, job in pending(reader)]
        for space in reader.workspaces() if is_owner else ():
            check_local_state(folder := space.wiki.local_dir)
            if count := space.distiller.inbox.unreadable():
                found.append(f"{count} of the pending inputs in {folder} cannot be read. Ingest those files again.")
    with examining("review"):
        open_ids = [proposal.id for proposal in proposals(reader)]
    if hidden and "review" in diagnosis:  # the message may name a closed team's proposal
        diagnosis["review"] = ("The proposals cannot be read. Ask the wiki's owner to run `wikimem status`.",)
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
        proposals=tuple(open_ids),
        branch=branch or None,
        diagnosis=diagnosis,
    )
