"""A team's long-term memory. The names here, and the adapters', are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .agent.chat.answer import Answer, Prepared, Recall
    from .agent.chat.loop import Chat
    from .agent.chat.threads import ThreadInfo, ThreadTurn
    from .agent.distil.report import Report
    from .agent.entities.gathering import Card
    from .agent.memory import WikiMemory
    from .agent.sources.message import Message
    from .agent.status import Status
    from .agent.syncing import Sync
    from .indexer.hit import Hit
    from .indexer.reading import Update
    from .wiki.browsing import PageInfo, PageText, Team
    from .wiki.errors import WikimemError
    from .wiki.facts import Fact, Source
    from .wiki.history import Change
    from .wiki.review.proposal import Decision, Proposal, ProposedFact
    from .wiki.upkeep.commands import Repair
    from .wiki.upkeep.findings import Finding

__all__ = [
    "Answer",
    "Card",
    "Change",
    "Chat",
    "Decision",
    "Fact",
    "Finding",
    "Hit",
    "Message",
    "PageInfo",
    "PageText",
    "Prepared",
    "Proposal",
    "ProposedFact",
    "Recall",
    "Repair",
    "Report",
    "Source",
    "Status",
    "Sync",
    "Team",
    "ThreadInfo",
    "ThreadTurn",
    "Update",
    "WikiMemory",
    "WikimemError",
]

# Imported on use, so that `wikimem --help` pays for none of them.
_MODULES = {
    "Answer": ".agent.chat.answer",
    "Card": ".agent.entities.gathering",
    "Change": ".wiki.history",
    "Chat": ".agent.chat.loop",
    "Decision": ".wiki.review.proposal",
    "Fact": ".wiki.facts",
    "Finding": ".wiki.upkeep.findings",
    "Hit": ".indexer.hit",
    "Message": ".agent.sources.message",
    "PageInfo": ".wiki.browsing",
    "PageText": ".wiki.browsing",
    "Prepared": ".agent.chat.answer",
    "Proposal": ".wiki.review.proposal",
    "ProposedFact": ".wiki.review.proposal",
    "Recall": ".agent.chat.answer",
    "Repair": ".wiki.upkeep.commands",
    "Report": ".agent.distil.report",
    "Source": ".wiki.facts",
    "Status": ".agent.status",
    "Sync": ".agent.syncing",
    "Team": ".wiki.browsing",
    "ThreadInfo": ".agent.chat.threads",
    "ThreadTurn": ".agent.chat.threads",
    "Update": ".indexer.reading",
    "WikiMemory": ".agent.memory",
    "WikimemError": ".wiki.errors",
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name], __name__), name)
