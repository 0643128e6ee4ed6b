"""The end of a proposal: record the decision, and see that nothing undecided goes with its branch.

The caller holds the write lock.
"""

from collections.abc import Collection, Sequence

from ..draft import commit_message
from ..edition import Edition
from ..forgotten import folded
from ..text import digest, shorten
from .combining import drop_bare, take_out
from .ledger import Settlement, refusal_names
from .proposal import Decision, Outcome, ProposedFact
from .reading import APPROVED_BY, PROPOSAL, Reading
from .shelf import Branch, Shelf
from .standing import standings


def settle_merged(reading: Reading, by: str) -> Decision:
    """`reading` is of the commit that was merged."""
    deleted = _ids(reading.deleted)
    approved = [fact for fact in reading.own(reading.tip) if not (deleted and fact.action == "retire")]
    outcome: Outcome = "merged" if approved or reading.is_repair else "refused" if deleted else "withdrawn"
    verb = {"merged": "Approve", "refused": "Refuse", "withdrawn": "Withdraw"}[outcome]
    refused_by = reading.reviewers if deleted else ""
    message = reading.message(
        f"{verb} {reading.branch.name}", approved_by=by * (outcome == "merged"), refused_by=refused_by
    )
    settlement = Settlement(outcome, reading.tip, (*_ids(approved), *deleted))
    reading.shelf.ledger.record(message, refusal_names(reading.deleted, approved), (reading.branch.id, settlement))
    return Decision(reading.branch.id, outcome, by, _ids(approved), deleted)


def settle_interrupted(shelf: Shelf) -> None:
    """Record an approval that was merged here just before a crash. It takes the write lock itself."""
    trees, branches = shelf.trees, [branch for branch in shelf.branches() if branch.local]
    local, fetched = shelf.base_tips() if branches else ("", "")
    for branch in (b for b in branches if trees.holds(local, b.local) and not shelf.is_checked_out(b)):
        wanted = ("-1", "--merges", "--no-show-signature", f"--grep=^{PROPOSAL}: {branch.id}")
        unpushed = (local, *(f"^{commit}" for commit in (branch.local, fetched) if commit))
        merge = trees.git("log", *wanted, f"--format=%P%n%(trailers:key={APPROVED_BY},valueonly)", *unpushed, "--")
        parents, _, by = merge.partition("\n")
        if not by:
            continue
        with shelf.wiki.locked():
            rest = Reading(shelf, branch, parents.split()[1])
            if not shelf.ledger.settlement(branch.id):
                kept = rest.own(rest.tip)
                refused = [fact for fact in rest.own(branch.local) if fact.id not in _ids(kept)]
                message = rest.message(f"Refuse {', '.join(_ids(refused))}", refused_by=by)
                shelf.ledger.record(message, refusal_names(refused, kept))
                settle_merged(rest, by)
            shelf.put(branch, "")


def settle_refused(reading: Reading, outcome: str, by: str) -> Decision:
    refused = [*reading.facts, *reading.deleted]
    message = reading.message(f"Refuse {reading.branch.name}", refused_by=by)
    names = [] if reading.is_repair else refusal_names(refused, [])
    reading.shelf.ledger.record(message, names, (reading.branch.id, Settlement(outcome, reading.tip, _ids(refused))))
    return Decision(reading.branch.id, "refused", by, refused=_ids(refused))


def mend_base(reading: Reading) -> Branch | None:
    """Where a line was deleted and the rest merged before any sync: a proposal that restores what it replaced."""
    shelf, trees = reading.shelf, reading.trees
    paths = {trees.prefix + path for new in reading.deleted for path in (new.path, *(old.path for old in new.old))}
    started = trees.pages(reading.start, reading.tip)[0] if paths else {}
    edition = Edition(before := trees.files(reading.base, {*paths, *started}))
    take_out(edition, [id_ for id_ in _ids(reading.deleted) if id_ not in standings(edition)])
    drop_bare(edition, [path for path in paths if not started.get(path)])
    files = {path: data for path, data in edition.files.items() if data != before[path]}
    branch = shelf.again(shelf.new_branch(reading.branch.team, digest("mend", reading.branch.id)))
    if not files or branch.local or branch.fetched:
        return None
    subject = f"Clear away the facts that were refused in {reading.branch.id}"
    message = commit_message(subject, ["What they replaced is current again."], "upkeep", [(PROPOSAL, branch.id)])
    return shelf.put(branch, trees.write(reading.base, files, message))


def rescue(shelf: Shelf, branch: Branch, settlement: Settlement) -> Branch | None:
    """Facts that joined a proposal while it was being decided go to a new one."""
    trees, heard = shelf.trees, shelf.notebook.proposals.get(branch.id)
    decided = trees.resolve(settlement.commit) or (trees.resolve(heard.pushed) if heard and heard.pushed else "")
    if all(trees.holds(decided, tip) for tip in (branch.local, branch.fetched) if tip):
        return None
    reading = Reading(shelf, branch)
    if settlement.outcome == "merged" and decided:
        return _propose_anew(reading, reading.tip, trees.fork(decided, reading.tip))
    return spin_off(reading, settlement.facts)


def spin_off(reading: Reading, staying: Collection[str]) -> Branch | None:
    """A new proposal with this one's facts, except for those that are named."""
    ids = [fact.id for fact in reading.own(reading.tip) if fact.id in staying]
    return _propose_anew(reading, reading.without(reading.tip, ids, reading.message("Part the facts")), "")


def fold(ours: Reading, others: Sequence[Reading]) -> Branch | None:
    """Make a proposal part of another clone's. Where none has room, it only loses the facts that they hold too.

    Gives the one that has all its facts now.
    """
    shelf, trees = ours.shelf, ours.trees
    for other in others:
        if other.room and other.room >= sum(not _is_among(fact, other.facts) for fact in ours.facts):
            merged = trees.merge(other.current, ours.current, since=ours.since)
            if not merged.clashes:
                message = _message(other, ours.facts)
                commit = trees.top.loose_commit([other.current], merged.blobs, message, ours.commits[-1].author)
                return _joined(ours, shelf.put(other.branch, commit if merged.blobs else other.current))
    rest = _without_repeats(ours, others)
    if trees.merge(ours.base, rest).blobs:
        shelf.put(ours.branch, rest)
        return None
    return _joined(ours, next(o.branch for o in others if any(_is_among(fact, o.facts) for fact in ours.facts)))


def _joined(ours: Reading, other: Branch) -> Branch:
    if ours.branch.fetched:  # other clones know of it, and its pull request is to be closed
        message = ours.message(f"Withdraw {ours.branch.name}, which has joined {other.name}")
        ours.shelf.ledger.record(message, [], (ours.branch.id, Settlement("withdrawn", ours.tip, _ids(ours.facts))))
    ours.shelf.put(ours.branch, "")
    ours.shelf.notebook.joined[ours.branch.id] = other.id
    return other


def _without_repeats(ours: Reading, others: Sequence[Reading]) -> str:
    """A commit without the facts that these other proposals hold too."""
    pending = [fact for other in others for fact in other.facts]
    twice = [fact.id for fact in ours.facts if fact.action in ("add", "replace") and _is_among(fact, pending)]
    return ours.without(ours.current, twice, ours.message("Leave out what another proposal holds"))


def _propose_anew(reading: Reading, commit: str, since: str) -> Branch | None:
    shelf, trees = reading.shelf, reading.trees
    blobs = trees.merge(reading.base, commit, since=since).blobs
    if not (facts := reading.between(reading.base, trees.top.loose_commit([reading.base], blobs, "\n"))):
        return None
    branch = shelf.again(shelf.new_branch(reading.branch.team, digest(reading.branch.id, *_ids(facts))))
    if branch.local or branch.fetched:  # another clone has seen to it
        return branch
    message = _message(Reading(shelf, branch, reading.base), facts)
    return shelf.put(branch, trees.top.loose_commit([reading.base], blobs, message, reading.commits[0].author))


def _is_among(fact: ProposedFact, others: Sequence[ProposedFact]) -> bool:
    def change(one: ProposedFact) -> object:
        return one.action, folded(one.text), [old.id for old in one.old]

    return change(fact) in map(change, others)


def _message(reading: Reading, facts: Sequence[ProposedFact]) -> str:
    body = [f"{fact.action.capitalize()} {fact.id} in {fact.path}: {shorten(fact.text, 200)}" for fact in facts]
    return reading.message(f"Bring over {len(facts)} fact{'s' * (len(facts) > 1)} from another proposal", body)


def _ids(facts: Sequence[ProposedFact]) -> tuple[str, ...]:
    return tuple(fact.id for fact in facts)
