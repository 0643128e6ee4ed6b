"""A reviewer's choices, made on the proposal's branch. The caller holds the write lock."""

from collections.abc import Collection, Sequence

from ..errors import WikimemError
from ..text import shorten
from ..writing.admitting import require_not_git_ignored
from .checkout import advance, require_on
from .ledger import refusal_names
from .proposal import ProposedFact
from .reading import Reading, describe
from .shelf import Shelf


def find(shelf: Shelf, name: str) -> Reading:
    """By its id or its branch."""
    name = shelf.notebook.joined.get(name.strip(), name.strip())
    for branch in shelf.unsettled():
        if name.lower() == branch.id or name in (branch.name, branch.name.rpartition("/")[2]):
            if (reading := Reading(shelf, branch)).is_spent:
                raise WikimemError(f"Proposal {branch.id} has nothing left to change. `wikimem sync` clears it away.")
            return reading
    if name.isalnum() and (settlement := shelf.ledger.settlement(name)):
        raise WikimemError(
            f"Proposal {name} is {settlement.outcome} already. `wikimem review list` lists the open ones."
        )
    raise no_such_proposal(name)


def no_such_proposal(name: str) -> WikimemError:
    return WikimemError(
        f"There is no proposal `{shorten(name, 40)}`. `wikimem review list` lists them, "
        "and `wikimem sync` fetches other clones'."
    )


def named(reading: Reading, ids: Collection[str]) -> list[ProposedFact]:
    if unknown := set(ids) - {fact.id for fact in reading.facts}:
        proposal = reading.branch.id
        raise WikimemError(
            f"Proposal {proposal} has no fact `{min(unknown)}`. `wikimem review show {proposal}` lists them."
        )
    return [fact for fact in reading.facts if fact.id in ids]


def without(reading: Reading, refused: Sequence[ProposedFact], by: str) -> Reading:
    """The proposal as it would be with these facts refused."""
    if not refused:
        return reading
    if reading.is_repair:
        raise WikimemError(f"Proposal {reading.branch.id} is one repair. Approve or reject it whole.")
    ids = [fact.id for fact in refused]
    message = reading.message(f"Refuse {', '.join(ids)}", refused_by=by)
    return Reading(reading.shelf, reading.branch, reading.without(reading.current, ids, message))


def record_refusal(reading: Reading, refused: Sequence[ProposedFact], by: str) -> None:
    message = reading.message(f"Refuse {', '.join(fact.id for fact in refused)}", refused_by=by)
    reading.shelf.ledger.record(message, refusal_names(refused, reading.facts))


def mergeable(reading: Reading, *, override: bool) -> str:
    """The commit to merge. With `override`, the proposal wins its clashes."""
    if not reading.clashes:
        return reading.current
    clashes, trees, proposal = reading.clashes, reading.trees, reading.branch.id
    if override:
        merged = trees.merge(reading.base, reading.tidied, theirs_win=True)
        if not (clashes := [*merged.clashes, *trees.left_markers(reading.since, reading.tidied)]):
            return reading.with_base(reading.tidied, merged)
    facts = " ".join(f"--except {clash.fact}" for clash in clashes if clash.fact)
    remedy = f"{f'Keep the wiki as it is with `{facts}`' if facts else 'Reject it'}, or let it win with `--override`."
    told = " ".join(describe(clash, trees.prefix) for clash in clashes)
    raise WikimemError(f"Proposal {proposal} has a clash, and is kept. {told} {'' if override else remedy}".strip())


def approval(reading: Reading, by: str) -> str:
    return reading.message(f"Approve {reading.proposal().title}", approved_by=by)


def merge_here(reading: Reading, commit: str, by: str) -> None:
    shelf, trees = reading.shelf, reading.trees
    require_on(trees, shelf.base)
    head = trees.top.head()
    merged = trees.merge(head, commit)
    if merged.clashes:
        raise WikimemError(
            f"Proposal {reading.branch.id} clashes with what this clone has not pushed, and is kept. "
            f"{describe(merged.clashes[0], trees.prefix)} Run `wikimem sync` first."
        )
    written = [path for path, blob in merged.blobs.items() if blob]
    require_not_git_ignored(trees.top, sorted(written - trees.top.staged(written).keys()))
    approved = trees.top.loose_commit([head, commit], merged.blobs, approval(reading, by))
    advance(trees, head, approved, f"wikimem review approve {reading.branch.id}")
