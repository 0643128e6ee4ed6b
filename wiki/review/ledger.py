"""What reviewers have decided, on a branch that every clone shares, and that a protected base does not hold up.

It only ever gains files, so no two clones can disagree. `refused/` has empty files named by hashes, as `.forgotten/`
has. `settled/ID` says how a proposal ended, at which commit, and which facts that covered.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..facts import Fact
from ..forgotten import Markers, marker_names
from ..text import digest
from .proposal import Decision, ProposedFact
from .trees import Trees

NAME = "decisions"


@dataclass(frozen=True)
class Settlement:
    outcome: str  # "merged", "refused" or "withdrawn"; or "closed" on the forge, where it may be opened again
    commit: str
    facts: tuple[str, ...]


class Ledger:
    def __init__(self, trees: Trees, namespace: str, remote: str) -> None:
        self._trees, self.branch = trees, namespace + NAME
        self._local, self._fetched = f"refs/heads/{self.branch}", f"refs/remotes/{remote}/{self.branch}"

    def tips(self) -> tuple[str, str]:
        """Here, and on the remote."""
        return self._trees.resolve(self._local), self._trees.resolve(self._fetched)

    def names(self, folder: str) -> set[str]:
        listings = (
            self._trees.git("ls-tree", "--name-only", f"{tip}:{folder}", may_fail=True)
            for tip in set(self.tips())
            if tip
        )
        return {name for listing in listings for name in listing.split()}

    def refusals(self) -> Markers:
        return Markers(self.names("refused"))

    def settlement(self, proposal: str) -> Settlement | None:
        for tip in filter(None, self.tips()):
            if (
                len(words := self._trees.git("cat-file", "blob", f"{tip}:settled/{proposal}", may_fail=True).split())
                > 1
            ):
                return Settlement(words[0], words[1] if words[1].isalnum() else "", tuple(words[2:]))
        return None

    def decision(self, proposal: str, settlement: Settlement) -> Decision:
        trailers = "--format=%(trailers:key=Approved-by,key=Refused-by,valueonly)"
        tips = filter(None, self.tips())
        people = self._trees.git("log", "-1", "--no-show-signature", trailers, *tips, "--", f"settled/{proposal}")
        by = people.partition("\n")[0]
        if settlement.outcome == "withdrawn":
            return Decision(proposal, "withdrawn", by)
        if settlement.outcome != "merged":
            return Decision(proposal, "refused", by, refused=settlement.facts)
        refused = tuple(sorted(self.names("refused").intersection(settlement.facts)))
        return Decision(proposal, "merged", by, tuple(id_ for id_ in settlement.facts if id_ not in refused), refused)

    def record(self, message: str, refused: Iterable[str], settled: tuple[str, Settlement] | None = None) -> None:
        """The caller holds the write lock."""
        files = {f"refused/{name}": b"" for name in set(refused) - self.names("refused")}
        if settled:
            proposal, how = settled
            files[f"settled/{proposal}"] = " ".join([how.outcome, how.commit, *how.facts]).encode() + b"\n"
        if files:
            tip = self.absorb()
            self._trees.move(self._local, self._trees.write(tip, files, message), tip)

    def absorb(self) -> str:
        """Take in what other clones have recorded, and give the new tip. The caller holds the write lock."""
        trees, (local, fetched) = self._trees, self.tips()
        if not fetched or trees.holds(local, fetched):
            return local
        tip = fetched
        if local and not trees.holds(fetched, local):
            ours = {path: new for path, (old, new) in trees.changes(fetched, local).items() if not old}
            tip = trees.top.loose_commit([fetched, local], ours, "Merge two clones' decisions\n")
        trees.move(self._local, tip, local)
        return tip


def refusal_names(refused: Sequence[ProposedFact], kept: Sequence[ProposedFact]) -> list[str]:
    """The markers that keep these changes from being proposed again, and leave the other facts of a message alone."""
    others, names = [_as_fact(fact) for fact in kept], []
    for fact in refused:
        if fact.action == "confirm":  # the sentence is in the wiki, and only this source is unwanted
            clauses = (name.partition("-")[2] for name in marker_names(_as_fact(fact), others))
            names += [f"{digest('confirm', fact.id)[:20]}-{clause}" for clause in clauses]
        elif fact.action == "retire":
            names.append(retirement_name(fact.id))
        elif fact.action in ("add", "replace", "record"):
            names += [fact.id, *marker_names(_as_fact(fact), others)]
    return names


def retirement_name(fact_id: str) -> str:
    return digest("retire", fact_id)[:20]


def _as_fact(fact: ProposedFact) -> Fact:
    return Fact(fact.id, fact.text, fact.path, fact.sources)
