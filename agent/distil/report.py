"""What a distilling run did."""

from dataclasses import dataclass, field, fields
from functools import reduce
from operator import add
from typing import Any

from ...wiki.facts import Fact


@dataclass(frozen=True)
class Report:
    messages: int = 0  # all that were read, seen before or not
    added: int = 0  # facts
    confirmed: int = 0  # facts that gained a source
    replaced: int = 0  # facts that went to History
    skipped: int = 0  # messages that were seen before, or held nothing to keep
    secrets_removed: int = 0
    pages: tuple[str, ...] = ()
    refused: tuple[str, ...] = ()  # a chat model's edits that failed the checks, each with the reason
    retired: int = 0  # facts that went to History because their line left its note
    conflicts: int = 0  # facts marked as possibly conflicting
    tokens_sent: int = 0  # to the chat model
    tokens_received: int = 0
    diff: str = ""  # of a dry run
    # Under review these are counted in place of added, confirmed, replaced, retired and pages.
    proposed: int = 0  # facts that wait for review
    proposals: tuple[str, ...] = ()  # where they wait
    refused_before: int = 0  # facts that were left out, since a reviewer has refused them
    # What the counts stand for: each fact that was written or proposed, and the commits, oldest first.
    facts: tuple[Fact, ...] = field(default=(), compare=False, repr=False)
    commits: tuple[str, ...] = field(default=(), compare=False, repr=False)


def total(*reports: Report) -> Report:
    sums: dict[str, Any] = {
        each.name: reduce(add, (getattr(report, each.name) for report in (Report(), *reports)))
        for each in fields(Report)
    }
    sums |= {name: tuple(sorted(set(sums[name]))) for name in ("pages", "proposals")}
    sums["facts"] = tuple({fact.id: fact for fact in sums["facts"]}.values())  # each as it was left
    return Report(**sums)
