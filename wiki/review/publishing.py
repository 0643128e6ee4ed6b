"""The outgoing half of an exchange: push the proposals and the decisions, and keep the pull requests true."""

from collections.abc import Sequence
from contextlib import suppress

from ..errors import WikimemError
from ..forgotten import folded
from . import hosting, mainline
from .contact import Contact
from .ledger import Settlement
from .pulltext import body_of, title_of
from .reading import MOST_FACTS, Reading, open_readings, read
from .settling import fold, spin_off
from .shelf import Branch


class Publisher:
    def __init__(self, exchange: Contact) -> None:
        self._exchange, self._shelf = exchange, exchange.shelf
        self._remote, self._forge = exchange.remote, exchange.forge

    def sort_out(self) -> None:
        """Make what this clone has written fit what the others have done meanwhile."""
        shelf, step = self._shelf, self._exchange.step
        if not self._remote:
            return
        for branch in (branch for branch in shelf.unsettled() if branch.fetched):
            with step():
                self._respect_review(branch)
        with step():
            readings = open_readings(shelf, shelf.is_public)
            for ours in readings:
                if any(_might_join(ours, other) for other in readings):
                    self._join_older(ours.branch)

    def publish_all(self) -> None:
        for branch in self._shelf.unsettled():
            with self._exchange.step():
                self.publish(branch)

    def publish(self, branch: Branch) -> Reading:
        shelf, remote = self._shelf, self._remote
        with shelf.wiki.locked():
            reading = read(shelf, shelf.again(branch))
            if reading.is_spent:
                return reading
            branch = reading.branch
            if (reading.deleted or reading.current != branch.local) and not shelf.is_checked_out(branch):
                branch = reading.keep()
        if not (remote and shelf.is_public(branch)):
            return reading
        if not (branch.fetched or shelf.base_tips()[1]):  # a new remote has nothing to open a pull request against
            mainline.send(shelf, remote)
        heard = shelf.notebook.of(branch.id)
        if shelf.trees.holds(branch.fetched, branch.local):
            heard.pushed = branch.fetched
        else:
            remote.push(branch.local, branch.name)
            heard.pushed = branch.local
            if self._exchange.kind == hosting.NONE and not branch.fetched:
                self._exchange.notes.append(
                    f"Pushed {branch.name} to {remote.name}. Open a merge request from it into {shelf.base} there, "
                    f"or run `wikimem review approve {branch.id}`. Deleting the branch there refuses it."
                )
        self._describe(reading)
        return reading

    def share_decisions(self, cleared: Sequence[tuple[Branch, Settlement]]) -> None:
        """The ledger goes first, so that no clone finds a branch gone without knowing why."""
        shelf, remote, exchange = self._shelf, self._remote, self._exchange
        if not remote:
            return
        with exchange.step():
            with shelf.wiki.locked():
                tip = shelf.ledger.absorb()
            if tip != shelf.ledger.tips()[1]:
                remote.push(tip, shelf.ledger.branch)
            for branch, settlement in cleared:
                self._clear(branch, settlement)

    def _clear(self, branch: Branch, settlement: Settlement) -> None:
        shelf, pull = self._shelf, self._exchange.pulls.get(branch.name)
        if pull and settlement.outcome == "closed":
            return  # a person has opened it again
        local, fetched = shelf.base_tips()
        if shelf.trees.holds(local, settlement.commit) and not shelf.trees.holds(fetched, settlement.commit):
            return  # approved here, and the base is not pushed yet
        if pull and self._forge and not shelf.trees.holds(fetched, settlement.commit):
            self._forge.refuse(pull)
        if branch.fetched and self._remote:
            with suppress(WikimemError):  # the forge may have deleted it, or may not let us; it does no harm
                self._remote.delete(branch.name, branch.fetched)
        shelf.notebook.proposals.pop(branch.id, None)

    def _respect_review(self, branch: Branch) -> None:
        """Facts that joined offline do not slip into a pull request that has been reviewed or filled meanwhile."""
        shelf, heard, pull = self._shelf, self._shelf.notebook.of(branch.id), self._exchange.pulls.get(branch.name)
        if pull and self._forge and not heard.reviewed:
            heard.reviewed = self._forge.is_reviewed(pull)
        if branch.local == branch.fetched:
            return
        with shelf.wiki.locked():
            branch = shelf.again(branch)
            if not branch.local or shelf.trees.holds(branch.fetched, branch.local) or shelf.is_checked_out(branch):
                return
            ours, theirs = Reading(shelf, branch, branch.local), Reading(shelf, Branch(branch.name, "", branch.fetched))
            unsent = [c for c in ours.commits if c.id != heard.pushed and not shelf.trees.holds(branch.fetched, c.id)]
            if any(c.is_by_hand or c.is_refusal for c in unsent):
                return
            known = {fact.id for fact in (*theirs.facts, *theirs.deleted)}
            late = [fact for fact in ours.facts if fact.id not in known]
            if any(c.is_write for c in unsent) and len(late) > theirs.room:
                new = spin_off(ours, known)
                shelf.put(branch, theirs.current)
                self._exchange.notes += [f"{branch.id} takes no more, so later facts are in {new.id}."] if new else []

    def _join_older(self, branch: Branch) -> None:
        """Clones that write offline, or at the same instant, each start a proposal. The reviewer gets one."""
        shelf = self._shelf
        if branch.fetched and not (self._forge or self._exchange.kind == hosting.NONE):
            return  # it may have been reviewed
        with shelf.wiki.locked():
            team = [r for r in open_readings(shelf, lambda other: other.team == branch.team) if not r.is_repair]
            if not (ours := next((reading for reading in team if reading.branch.name == branch.name), None)):
                return
            older = [r for r in (team[: team.index(ours)] if branch.fetched else team) if r.branch.fetched]
            is_fixed = ours.is_reviewed or ours.clashes or shelf.is_checked_out(branch)
            was_deleted = shelf.notebook.of(branch.id).pushed and not branch.fetched
            if older and not (is_fixed or was_deleted) and (joined := fold(ours, older)):
                self._exchange.notes.append(f"Proposal {branch.id} has joined {joined.id}.")

    def _describe(self, reading: Reading) -> None:
        forge, shelf, name = self._forge, self._shelf, reading.branch.name
        if not forge:
            return
        proposal, prefix = reading.proposal(), shelf.trees.prefix
        title = title_of(proposal)
        body = body_of(
            proposal,
            lambda fact: forge.line_url(
                reading.since if fact.action == "remove" else reading.current, prefix + fact.path, fact.line
            ),
        )
        if not (pull := self._exchange.pulls.get(name)):
            pull = self._exchange.pulls[name] = forge.open(name, shelf.base, title, body)
            self._exchange.notes.append(f"Opened {pull.url} for proposal {proposal.id}.")
        shelf.notebook.of(proposal.id).url = pull.url
        forge.describe(pull, title, body)


def _might_join(ours: Reading, other: Reading) -> bool:
    """A quick test, which spares most proposals the lock and a second reading."""
    if other is ours or not other.branch.fetched or other.branch.team != ours.branch.team:
        return False
    sentences = {folded(fact.text) for fact in other.facts}
    return len(ours.facts) + len(other.facts) <= MOST_FACTS or any(folded(f.text) in sentences for f in ours.facts)
