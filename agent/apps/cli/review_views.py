"""Proposals, decisions and syncs as a person reads them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from . import views
from .terminal import note, show
from .views import counted

if TYPE_CHECKING:
    from .... import Decision, Fact, Proposal, ProposedFact, Sync


def proposals(found: Sequence[Proposal]) -> None:
    for each in found:
        _heading(each)
    if not found:
        note("No proposal waits for review.")


def proposal(shown: Proposal) -> None:
    _heading(shown)
    for path, facts in groupby(shown.facts, lambda fact: fact.path):
        show(f"\n{path}", fg="cyan")
        for fact in facts:
            _fact(fact)
    for clash in shown.clashes:
        show(f"\nClash in {clash}", fg="yellow")
    note(f"\n`wikimem review approve {shown.id}` takes all, or all but `--except FACT`. `reject` refuses all.")


def proposed(fact: Fact, waiting: Sequence[Proposal]) -> None:
    holder, shown = next(((each, one) for each in waiting for one in each.facts if one.id == fact.id), (None, None))
    show(fact.path, fg="cyan")
    if shown:
        _fact(shown)
    show(f"Proposed in {holder.id if holder else fact.proposal}. It is not in the wiki until a reviewer approves it.")


def decision(made: Decision) -> None:
    counts = [
        f"{counted(len(ids), 'fact')} {verb}"
        for verb, ids in (("approved", made.approved), ("refused", made.refused))
        if ids
    ]
    state = "is still open" if made.outcome == "open" else f"was {made.outcome}{f' by {made.by}' if made.by else ''}"
    show(f"Proposal {made.proposal} {state}{': ' * bool(counts)}{', '.join(counts)}.")


def sync(done: Sync) -> None:
    if done.remote:
        show(f"Received {counted(done.received, 'commit')} from {done.remote}, and sent {done.sent:,}.")
    else:
        show("There is no remote, so nothing was fetched or pushed. `git remote add origin URL` adds one.")
    for made in done.decisions:
        decision(made)
    for line in done.notes:
        show(line)
    for each in done.proposals:
        _heading(each)
    views.update(done.update)


def _heading(each: Proposal) -> None:
    states = [f"{each.created:%Y-%m-%d}", "clash" * bool(each.clashes), "reviewed" * each.reviewed]
    show(each.id, end="  ", fg="yellow")
    show(each.title, end="  ")
    show(f"({', '.join(filter(None, [*states, 'not pushed yet' * each.queued, each.url]))})", dim=True)


def _fact(fact: ProposedFact) -> None:
    show(f"  {fact.id}  {fact.action}{', in a clash' * bool(fact.clash)}", bold=True)
    for old in fact.old:
        show(f"    - {_flat(old.path if fact.action == 'move' else old.text)}", fg="red")
    sign, colour = ("-", "red") if fact.action in ("retire", "remove") else ("+", "green")
    show(f"    {'=' if fact.action == 'confirm' else sign} {_flat(fact.text)}", fg=colour)
    for source in fact.sources:
        said = [source.speaker, f"{source.time:%Y-%m-%d}" if source.time else "", f"{source.origin} ({source.message})"]
        show(f"      {', '.join(filter(None, said))}: “{_flat(source.quote)}”", dim=True)


def _flat(text: str) -> str:
    """On one line, so that no text can pass for another fact."""
    return " ".join(text.split())
