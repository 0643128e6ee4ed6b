"""One proposal, brought up to date in memory: with what reviewers did to it, and with a base that has moved."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import dropwhile

from ..draft import commit_message
from ..edition import Edition
from ..errors import WikimemError
from ..facts import Fact
from ..repository import author_name
from ..seal import TRAILER
from ..text import shorten
from .carrying import Clash
from .combining import withdraw
from .ledger import refusal_names
from .notebook import Heard
from .proposal import NEW, Proposal, ProposedFact, proposed_facts
from .shelf import Branch, Shelf
from .standing import standings
from .trees import Merged

MOST_FACTS = 25
PROPOSAL, REFUSED_BY, APPROVED_BY = "Wikimem-Proposal", "Refused-by", "Approved-by"
_MOST_COMMITS = 500
_BOTH_TIPS = "Merge two clones' work"


@dataclass(frozen=True)
class Commit:
    id: str
    parents: tuple[str, ...]
    author: str
    time: datetime
    message: str

    @property
    def is_write(self) -> bool:
        return bool(TRAILER.search(self.message))

    @property
    def is_refusal(self) -> bool:
        return f"\n{REFUSED_BY}: " in self.message

    @property
    def is_by_hand(self) -> bool:
        return f"\n{PROPOSAL}: " not in self.message


class Reading:
    """It makes commits, but only `keep` moves the branch."""

    def __init__(self, shelf: Shelf, branch: Branch, tip: str = "") -> None:
        self.shelf, self.branch, self.trees = shelf, branch, shelf.trees
        self.base = shelf.base_of(branch)
        self._between: dict[tuple[str, str], list[ProposedFact]] = {}
        self.tip = tip or self._both_tips()

    @cached_property
    def commits(self) -> list[Commit]:
        """The branch's own, newest first. They are known by their trailer, and so even after a merge."""
        options = ["-z", "--first-parent", "--no-show-signature", f"--max-count={_MOST_COMMITS}"]
        log = self.trees.git("log", *options, "--format=%H%n%P%n%an%n%aI%n%B", self.tip, "--").split("\0")
        commits = [
            Commit(id_, tuple(parents.split()), author, datetime.fromisoformat(time), message)
            for id_, parents, author, time, message in (record.split("\n", 4) for record in log if record)
        ]
        own = (at for at, commit in enumerate(commits) if f"\n{PROPOSAL}: {self.branch.id}" in commit.message)
        return commits[: max(own, default=0) + 1]

    @property
    def start(self) -> str:
        return next(iter(self.commits[-1].parents), self.tip)

    @property
    def is_repair(self) -> bool:
        return "\nSource: upkeep\n" in self.commits[-1].message

    @property
    def is_reviewed(self) -> bool:
        touched = any(commit.is_by_hand or commit.is_refusal for commit in self.commits)
        return touched or self._heard.reviewed

    @property
    def room(self) -> int:
        """How many more facts may join it."""
        if self.is_reviewed or self.is_repair or self.clashes or self.is_spent or len(self.facts) >= MOST_FACTS:
            return 0
        return 0 if self.shelf.is_checked_out(self.branch) else MOST_FACTS - len(self.facts)

    @cached_property
    def deleted(self) -> list[ProposedFact]:
        """The new facts whose lines a reviewer has deleted on the branch."""
        edits = [(c.parents[0], c.id) for c in self.commits[:-1] if c.is_by_hand]
        pushed = self._heard.pushed
        if pushed and self.trees.resolve(pushed) and self._is_rewritten(pushed, self.tip):
            edits.append((pushed, self.tip))
        deleted: dict[str, ProposedFact] = {}
        for before, after in edits:
            gone = {fact.id for fact in self.between(before, after) if fact.action == "remove"}
            # What a merge of the base brought or took is not the proposal's.
            deleted |= {fact.id: fact for fact in self.own(before) if fact.id in gone and fact.action in NEW}
        back = {fact.id for fact in self.between(self.start, self.tip) if fact.action in NEW} if deleted else set()
        return [fact for id_, fact in deleted.items() if id_ not in back]

    @cached_property
    def tidied(self) -> str:
        """The tip without what deleted lines left behind, and without History that was refused elsewhere."""
        ids = [fact.id for fact in self.deleted]
        if recorded := {fact.id for fact in self.between(self._fork, self.tip) if fact.action == "record"}:
            ids += sorted(recorded & self.shelf.ledger.names("refused"))
        return self.without(self.tip, ids, self.message("Clear away refused facts, and restore what they replaced"))

    @cached_property
    def merged(self) -> Merged:
        return self.trees.merge(self.base, self.tidied)

    @cached_property
    def clashes(self) -> list[Clash]:
        return [*self.merged.clashes, *self.trees.left_markers(self._fork, self.tidied)]

    @property
    def is_spent(self) -> bool:
        """Whether it would change nothing: it has been merged, in whatever way, or emptied."""
        return not (self.merged.blobs or self.clashes)

    @cached_property
    def current(self) -> str:
        """A commit that merges cleanly. The branch only gains commits: a reviewer's stay, and no push is forced."""
        if self.merged.is_plain or self.clashes:  # a needless commit would dismiss approvals
            return self.tidied
        return self.with_base(self.tidied, self.merged)

    @cached_property
    def facts(self) -> list[ProposedFact]:
        clashes = {clash.fact: clash.message for clash in self.clashes}
        return [replace(fact, clash=clashes.get(fact.id, "")) for fact in self.between(self.since, self.current)]

    @cached_property
    def outcome(self) -> list[Fact]:
        """Each fact that it touches, as that would then stand. Paths are from the wiki's root."""
        old, new = (standings(Edition(files)) for files in self.trees.pages(self.since, self.current))
        changed = (standing.fact for id_, standing in new.items() if standing != old.get(id_))
        return [replace(fact, path=fact.path.removeprefix(self.trees.prefix)) for fact in changed]

    @property
    def since(self) -> str:
        return self.trees.fork(self.base, self.current)

    def proposal(self) -> Proposal:
        prefix, heard, count = self.trees.prefix, self._heard, len(self.facts)
        paths = tuple(path.removeprefix(prefix) for path in self.trees.pages(self.since, self.current)[0])
        topics = shorten(", ".join(path.rpartition("/")[2].rpartition(".")[0] for path in paths), 60)
        title = f"{count} fact{'s' * (count != 1)} for {self.branch.team or 'the wiki'}: {topics}"
        return Proposal(
            self.branch.id,
            self.branch.team,
            self.commits[-1].message.partition("\n")[0] if self.is_repair else title,
            self.branch.name,
            self.commits[-1].time,
            tuple(self.facts),
            paths,
            tuple(describe(clash, prefix) for clash in self.clashes),
            self.is_reviewed,
            heard.url or None,
            self.shelf.is_public(self.branch)
            and not self.trees.holds(self.branch.fetched, self.branch.local or self.tip),
        )

    def keep(self) -> Branch:
        """Move the branch to the current commit, and record what was refused. The caller holds the write lock."""
        if self.deleted:
            message = self.message(f"Refuse {', '.join(fact.id for fact in self.deleted)}", refused_by=self.reviewers)
            self.shelf.ledger.record(message, refusal_names(self.deleted, self.facts))
        return self.shelf.put(self.branch, self.current)

    @property
    def reviewers(self) -> str:
        return ", ".join(dict.fromkeys(commit.author for commit in self.commits if commit.is_by_hand))

    def between(self, old: str, new: str) -> list[ProposedFact]:
        if (old, new) not in self._between:
            self._between[old, new] = proposed_facts(*self.trees.pages(old, new), self.trees.prefix)
        return self._between[old, new]

    def own(self, commit: str) -> list[ProposedFact]:
        """What the branch proposed at one of its commits, even if that has been merged since."""
        since = self.trees.fork(self.base, commit) or self.start
        if since == commit:
            earlier = dropwhile(lambda other: other.id != commit, self.commits)
            bases = (c.parents[1] for c in earlier if c.parents[1:] and not c.message.startswith(_BOTH_TIPS))
            since = next(bases, self.start)
        return self.between(since, commit)

    def without(self, commit: str, ids: Collection[str], message: str) -> str:
        """A commit that takes these facts back out, or the same commit if there is nothing to take."""
        if not ids:
            return commit
        before, after = self.trees.pages(self.trees.fork(self.base, commit), commit)
        files = {path: data for path, data in withdraw(before, after, ids).items() if data != after[path]}
        return self.trees.write(commit, files, message) if files else commit

    def with_base(self, commit: str, merged: Merged) -> str:
        blobs = {path: new for path, (_, new) in self.trees.changes(commit, self.base).items()} | dict(merged.blobs)
        message = self.message(f"Apply the proposal afresh to {self.shelf.base}")
        return self.trees.top.loose_commit([commit, self.base], blobs, message)

    def message(self, subject: str, body: Sequence[str] = (), *, refused_by: str = "", approved_by: str = "") -> str:
        people = ((APPROVED_BY, approved_by), (REFUSED_BY, refused_by))
        trailers = [(PROPOSAL, self.branch.id), *((key, author_name(name)) for key, name in people if name)]
        return commit_message(subject, body, "review", trailers)

    def _is_rewritten(self, old: str, new: str) -> bool:
        """As by an amendment or a rebase, and a forced push."""
        return not (self.trees.holds(new, old) or self.trees.holds(old, new))

    @property
    def _heard(self) -> Heard:
        return self.shelf.notebook.proposals.get(self.branch.id) or Heard()

    @property
    def _fork(self) -> str:
        return self.trees.fork(self.base, self.tip) or self.start

    def _both_tips(self) -> str:
        """One commit with all that was done here and on the remote."""
        trees, local, fetched = self.trees, self.branch.local, self.branch.fetched
        pushed = self._heard.pushed if trees.holds(local, self._heard.pushed) else ""
        is_forced = bool(pushed and fetched) and self._is_rewritten(pushed, fetched)
        if not local or trees.holds(fetched, local) or (is_forced and local == pushed):
            return fetched
        if not fetched or (trees.holds(local, fetched) and not is_forced):
            return local
        ours = Reading(self.shelf, replace(self.branch, fetched=""), local).tidied
        merged = trees.merge(fetched, ours, since=pushed if is_forced else "")
        if stuck := [clash for clash in merged.clashes if not clash.is_marked]:
            raise WikimemError(
                f"{self.branch.name} was edited both here and on the remote. {describe(stuck[0], trees.prefix)} "
                "Check it out, and merge the two with `git pull`."
            )
        return trees.top.loose_commit([fetched, ours], merged.blobs, self.message(_BOTH_TIPS))


def describe(clash: Clash, prefix: str) -> str:
    return f"{clash.path.removeprefix(prefix)}: {clash.message}" if clash.path else clash.message


def open_readings(shelf: Shelf, wanted: Callable[[Branch], object] = bool) -> list[Reading]:
    """The proposals that wait for a decision, oldest first."""
    bases = shelf.base_tips()
    readings = [read(shelf, branch, bases) for branch in shelf.unsettled() if wanted(branch)]
    return sorted((r for r in readings if not r.is_spent), key=lambda r: (r.commits[-1].time, r.branch.id))


def read(shelf: Shelf, branch: Branch, bases: tuple[str, str] | None = None) -> Reading:
    """Remembered, since a sync or a long ingest looks at every proposal many times, and few of them change."""
    key = (branch, bases or shelf.base_tips())
    if key not in shelf.readings:
        shelf.readings[key] = Reading(shelf, branch)
    reading: Reading = shelf.readings[key]
    return reading
