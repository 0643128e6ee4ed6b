"""What a reviewer can do: list, read, approve and reject."""

import logging
from collections.abc import Collection
from dataclasses import replace

from ..errors import WikimemError
from ..store import Wiki
from . import deciding, hosting
from .checkout import require_on
from .exchange import Exchange, exchanging
from .proposal import Decision, Proposal, ProposedFact
from .publishing import Publisher
from .reading import Reading, open_readings
from .settling import settle_merged, settle_refused
from .shelf import Shelf

_log = logging.getLogger("wikimem")


def proposals(wiki: Wiki) -> list[Proposal]:
    """As this clone last heard of them. Nothing is fetched."""
    if not wiki.repository.git("for-each-ref", "--count=1", "refs/heads/wikimem/", "refs/remotes/*/wikimem/**"):
        return []
    found = [reading.proposal() for reading in open_readings(Shelf(wiki))]
    return [_with_rivals(proposal, found) for proposal in found]


def proposal(wiki: Wiki, name: str) -> Proposal:
    return _with_rivals(deciding.find(Shelf(wiki), name).proposal(), proposals(wiki))


def approve(
    wiki: Wiki,
    name: str,
    by: str,
    only: Collection[str] | None,
    refuse: Collection[str],
    *,
    override: bool,
    shown: Collection[str] | None = None,
) -> Decision:
    with exchanging(wiki, whole=False) as exchange:
        shelf = exchange.shelf
        is_public = _catch_up(exchange, name, is_for_all=only is None)
        with wiki.locked():
            require_on(shelf.trees, shelf.base)
            reading = deciding.find(shelf, name)
            if shown is not None and any(fact.id not in shown for fact in reading.facts):
                raise WikimemError(f"Proposal {reading.branch.id} has gained facts since it was shown. Read it again.")
            pull = exchange.pulls.get(reading.branch.name)
            if (
                is_public
                and shelf.remote
                and not (exchange.remote and (exchange.kind == hosting.NONE or (pull and exchange.forge)))
            ):
                raise WikimemError(f"{exchange.trouble} Proposal {reading.branch.id} is kept.".strip())
            taken = reading.facts if only is None else deciding.named(reading, only)
            unwanted = deciding.named(reading, refuse)
            refused = [fact for fact in reading.facts if fact in unwanted or fact not in taken]
            rest = deciding.without(reading, refused, by)
            if rest.is_spent:
                raise WikimemError(f"That leaves nothing to approve. Run `wikimem review reject {reading.branch.id}`.")
            rest = Reading(shelf, reading.branch, deciding.mergeable(rest, override=override))
            message = deciding.approval(rest, by)
            if not pull:
                deciding.merge_here(rest, rest.tip, by)
            deciding.record_refusal(rest, refused, by)  # while the branch still shows what was refused
            rest.keep()
        if pull and exchange.forge:
            title, _, body = message.partition("\n\n")
            try:
                exchange.forge.merge(pull, Publisher(exchange).publish(rest.branch).current, title, body)
            except WikimemError as error:
                raise WikimemError(f"{pull.url} was not merged, and the proposal is kept. {error}") from error
        with wiki.locked():
            decision = settle_merged(rest, by)
            shelf.put(shelf.again(rest.branch), "")
    if is_public:
        pass_on(wiki, whole=True)
    return replace(decision, refused=(*decision.refused, *(fact.id for fact in refused)))


def reject(wiki: Wiki, name: str, by: str, only: Collection[str] | None) -> Decision:
    with exchanging(wiki, whole=False) as exchange:
        shelf = exchange.shelf
        is_public = _catch_up(exchange, name, is_for_all=only is None)
        with wiki.locked():
            reading = deciding.find(shelf, name)
            refused = reading.facts if only is None else deciding.named(reading, only)
            if only is None or (rest := deciding.without(reading, refused, by)).is_spent:
                decision = settle_refused(reading, "refused", by)
                if not shelf.is_checked_out(reading.branch):
                    shelf.put(shelf.again(reading.branch), "")
            else:
                deciding.record_refusal(rest, refused, by)
                rest.keep()
                decision = Decision(reading.branch.id, "open", by, refused=tuple(fact.id for fact in refused))
    if is_public:
        pass_on(wiki)
    return decision


def listen(wiki: Wiki) -> bool:
    """Before a write: hear what is pending, reviewed and refused. False if it is no use to try again after it."""
    return _exchange(wiki, whole=False, quiet_if_online=True)


def pass_on(wiki: Wiki, *, whole: bool = False) -> None:
    """Tell the remote what was done here. It is done either way, so a failure is only a warning."""
    _exchange(wiki, whole=whole, quiet_if_online=False)


def _exchange(wiki: Wiki, *, whole: bool, quiet_if_online: bool) -> bool:
    try:
        with exchanging(wiki, whole=whole) as exchange:
            exchange.run()
    except WikimemError as error:
        _log.warning("%s Nothing is lost.", error)
        return False
    for note in [*(f"Proposal {each.proposal} was {each.outcome}." for each in exchange.decisions), *exchange.notes]:
        _log.info("%s", note)
    if exchange.problems and not (quiet_if_online and exchange.remote):
        _log.warning("%s Nothing is lost: the proposal is kept here.", exchange.trouble)
    return bool(exchange.remote)


def _catch_up(exchange: Exchange, name: str, *, is_for_all: bool) -> bool:
    """Whether the proposal is on the remote, or meant for it. If so, the latest is fetched."""
    shelf, seen = exchange.shelf, None
    try:
        reading = deciding.find(shelf, name)
        if not shelf.is_public(reading.branch):
            return False
        seen = {fact.id for fact in reading.facts}
    except WikimemError:
        if "pr" not in shelf.wiki.settings.modes:
            raise
    exchange.run()
    reading = deciding.find(shelf, name)
    if is_for_all and seen is not None and any(fact.id not in seen for fact in reading.facts):
        proposal = reading.branch.id
        raise WikimemError(
            f"Proposal {proposal} has gained facts since this clone last saw it. Read `wikimem review show "
            f"{proposal}`, and then decide again."
        )
    return bool(shelf.remote)


def _with_rivals(one: Proposal, others: list[Proposal]) -> Proposal:
    """Two open proposals that replace one fact differently will clash once either is merged."""

    def warned(fact: ProposedFact) -> ProposedFact:
        olds = {old.id for old in fact.old if fact.action == "replace"}
        rivals = (
            f'Proposal {other.id} replaces "{old.text}" too, with "{rival.text}", and this one with "{fact.text}".'
            for other in others
            for rival in other.facts
            for old in rival.old
            if other.id != one.id and rival.action == "replace" and old.id in olds and rival.text != fact.text
        )
        return replace(fact, clash=fact.clash or next(rivals, ""))

    facts = tuple(map(warned, one.facts))
    new = (f"{fact.path}: {fact.clash}" for fact, was in zip(facts, one.facts, strict=True) if fact != was)
    return replace(one, facts=facts, clashes=(*one.clashes, *new))
