"""The outgoing half of an exchange: push the proposals and the decisions, and keep the pull requests true."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from ..errors import WikimemError
from . import hosting, mainline
from .ledger import Settlement
from .pulltext import body_of, title_of
from .reading import Reading, open_readings
from .settling import fold, spin_off, without_repeats
from .shelf import Branch

if TYPE_CHECKING:
    from .exchange import Exchange


class Publisher:
    def __init__(self, exchange: "Exchange") -> None:
        self._exchange, self._shelf = exchange, exchange.shelf
        self._remote, self._forge = exchange.remote, exchange.forge

    def sort_out(self) -> None:
        """Make what this clone has written fit what the others have done meanwhile."""
        shelf, step = self._shelf, self._exchange.step
        if self._remote:
            for branch in (branch for branch in shelf.unsettled() if branch.fetched):
                with step():
                    self._respect_review(branch)
            for branch in (branch for branch in shelf.unsettled() if shelf.is_public(branch) and not branch.fetched):
                with step():
                    self._join_published(branch)
            with step():
                self._drop_repeats()

    def publish_all(self) -> None:
        for branch in self._shelf.unsettled():
            with self._exchange.step():
                self.publish(branch)

    def publish(self, branch: Branch) -> Reading:
        shelf, remote = self._shelf, self._remote
        with shelf.wiki.locked():
            reading = Reading(shelf, shelf.again(branch))
            if reading.is_spent:
                return reading
            branch = reading.branch if shelf.is_checked_out(branch) else reading.keep()
        if not (remote and shelf.is_public(branch)):
            return reading
        if not shelf.base_tips()[1]:  # a new remote has nothing to open a pull request against
            mainline.send(shelf, remote)
        if not shelf.trees.holds(branch.fetched, branch.local):
            remote.push(branch.local, branch.name)
            if self._exchange.kind == hosting.NONE and not branch.fetched:
                self._exchange.notes.append(
                    f"Pushed {branch.name} to {remote.name}. Open a merge request from it into {shelf.base} there, "
                    f"or run `wikimem review approve {branch.id}`. Deleting the branch there refuses it."
                )
        shelf.notebook.of(branch.id).pushed = shelf.again(branch).fetched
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

    def _join_published(self, branch: Branch) -> None:
        shelf = self._shelf
        with shelf.wiki.locked():
            others = open_readings(shelf, lambda other: other.fetched and other.team == branch.team)
            if not others or shelf.is_checked_out(branch) or shelf.notebook.of(branch.id).pushed:
                return
            ours = Reading(shelf, shelf.again(branch))
            if not (ours.is_spent or ours.is_reviewed or ours.is_repair or ours.clashes) and (
                joined := fold(ours, others)
            ):
                shelf.notebook.joined[branch.id] = joined.id
                self._exchange.notes.append(f"Proposal {branch.id} has joined {joined.id}.")

    def _drop_repeats(self) -> None:
        """Two clones that push at the same instant may each open a pull request for one fact. The older keeps it."""
        shelf = self._shelf
        with shelf.wiki.locked():
            published = [r for r in open_readings(shelf, lambda branch: branch.fetched) if not r.is_repair]
            for at, ours in enumerate(published):
                older = [other for other in published[:at] if other.branch.team == ours.branch.team]
                if older and not (ours.is_reviewed or ours.clashes or shelf.is_checked_out(ours.branch)):
                    shelf.put(ours.branch, without_repeats(ours, older))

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
